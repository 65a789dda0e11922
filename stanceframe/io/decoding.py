"""Tell the encoding of a text file."""

import math

# In order of preference. One-byte code pages cannot be told apart reliably, so only the commonest
# is a candidate, and UTF-16 needs its byte order mark, since almost any bytes are valid in it.
_CANDIDATES = ["utf_8", "utf_32", "utf_16", "cp1252"]


def encoding_of(data: bytes) -> str | None:
    """The first candidate in which `data` is valid. Tables need not look like prose."""
    if data.isascii():
        return "utf_8"
    import charset_normalizer

    matches = charset_normalizer.from_bytes(data, cp_isolation=_CANDIDATES, threshold=math.inf)
    valid = {name for match in matches for name in match.could_be_from_charset}
    return next((name for name in _CANDIDATES if name in valid), None)
