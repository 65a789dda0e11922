"""What a study needs beyond the sides: alignment, time, features, the joined table, methods."""
