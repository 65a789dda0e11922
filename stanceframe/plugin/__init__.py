"""What a plugin is made of: the slots, their context and options, and how it is found."""
