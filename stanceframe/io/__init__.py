"""Files: decoding, hashing, tables, scratch space and safe writing."""
