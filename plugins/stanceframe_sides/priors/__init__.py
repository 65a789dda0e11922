"""Evidence about single speakers."""
