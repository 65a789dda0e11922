"""Tell the encoding of a text file."""

import math
import re

# In order of preference. One-byte code pages cannot be told apart reliably, so only the commonest
# is a candidate, and UTF-16 needs its byte order mark, since almost any bytes are valid in it.
_CANDIDATES = ["utf_8", "utf_32", "utf_16", "cp1252"]
# Accented letters in UTF-8, or whole words of another script.
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{3,}|[\xc2-\xdf][\x80-\xbf]")
_ASCII = bytes(range(128))


def encoding_of(data: bytes) -> str | None:
    """The encoding in which `data` is text, or None where reading it would garble it."""
    if data.isascii():
        return "utf_8"
    import charset_normalizer

    # Tables need not look like prose, so nothing is ruled out for looking odd.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_CANDIDATES, threshold=math.inf)
    valid = {name for match in matches for name in match.could_be_from_charset}
    encoding = next((name for name in _CANDIDATES if name in valid), None)
    return None if encoding == "cp1252" and _would_be_garbled(data) else encoding


def _would_be_garbled(data: bytes) -> bool:
    """Damaged UTF-8 and other scripts' code pages are mostly valid Windows-1252 too."""
    return 2 * sum(map(len, _NOT_WESTERN.findall(data))) > len(data.translate(None, _ASCII))
