"""`builder=self-trained`: learn what each kind of link means, and what each reply does."""
