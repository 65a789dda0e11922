"""The functions that users call: `compose`, `evaluate`, `inspect` and `cut`."""
