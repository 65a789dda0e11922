"""A compiled hash table. It numbers 20 million keys several times faster than Polars does."""

import numpy as np
from numpy.typing import NDArray

from stanceframe.data.kernels import kernel

Keys = NDArray[np.uint64]
Codes = NDArray[np.uint32]

_GOLDEN_RATIO = 0x9E3779B97F4A7C15
_FIRST_BITS = 10


@kernel(inline="always")
def _slot_of(key: np.uint64, table: Keys, bits: int) -> int:
    """The row that holds the key, or else the empty one where it belongs."""
    slot = np.int64((key * np.uint64(_GOLDEN_RATIO)) >> np.uint64(64 - bits))
    while table[slot, 1] and table[slot, 0] != key:
        slot = (slot + 1) & (len(table) - 1)
    return int(slot)


@kernel()
def first_seen(keys: Keys) -> tuple[Codes, Codes]:
    """A code for each key, counting up as new keys appear, and the first row of each code."""
    codes, firsts = np.empty(len(keys), np.uint32), np.empty(len(keys), np.uint32)
    row, count, bits = 0, 0, _FIRST_BITS
    while row < len(keys):
        # Each row is a key and its code plus one. A table half full gives way to a larger one.
        table = np.zeros((1 << bits, 2), np.uint64)
        for code in range(count):
            key = keys[firsts[code]]
            slot = _slot_of(key, table, bits)
            table[slot, 0], table[slot, 1] = key, code + 1
        while row < len(keys) and 2 * count < len(table):
            slot = _slot_of(keys[row], table, bits)
            if not table[slot, 1]:
                firsts[count] = row
                count += 1
                table[slot, 0], table[slot, 1] = keys[row], count
            codes[row] = table[slot, 1] - np.uint64(1)
            row += 1
        bits += 2
    return codes, firsts[:count].copy()
