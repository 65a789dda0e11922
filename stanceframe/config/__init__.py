"""From settings and recipes to a component for each slot."""
