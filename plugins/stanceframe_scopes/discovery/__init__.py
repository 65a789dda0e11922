"""Find which threads debate one question."""

# Fewer posts than this cannot show that their threads belong together.
FEWEST_POSTS = 10
