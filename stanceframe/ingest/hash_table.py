"""A compiled hash table. It numbers 20 million keys several times faster than Polars does."""

import numpy as np
from numpy.typing import NDArray

from stanceframe.data.kernels import kernel

Keys = NDArray[np.uint64]
Codes = NDArray[np.uint32]

_GOLDEN_RATIO = 0x9E3779B97F4A7C15
# The table starts at no more than this power of two, and is never over a quarter full.
_FIRST_BITS = 20
_SLOTS_A_KEY = 4


@kernel()
def _fill(
    keys: Keys, codes: Codes, seen: Keys, firsts: Codes, table: Codes, bits: int, count: int
) -> tuple[int, int]:
    """Code keys until the table is full enough. Return the rows done, and the count of codes.

    `table` holds codes plus one, and starts empty. `count` keys have been `seen` before.
    """
    shift, mask = np.uint64(64 - bits), np.uint64(len(table) - 1)
    for code in range(count):
        slot = (seen[code] * np.uint64(_GOLDEN_RATIO)) >> shift
        while table[slot]:
            slot = (slot + np.uint64(1)) & mask
        table[slot] = code + 1
    for row in range(firsts[count - 1] if count else 0, len(keys)):
        key = keys[row]
        slot = (key * np.uint64(_GOLDEN_RATIO)) >> shift
        while table[slot] and seen[table[slot] - np.uint32(1)] != key:
            slot = (slot + np.uint64(1)) & mask
        if not table[slot]:
            if _SLOTS_A_KEY * count >= len(table):
                return row, count
            seen[count], firsts[count] = key, row
            count += 1
            table[slot] = count
        codes[row] = table[slot] - 1
    return len(keys), count


def first_seen(keys: Keys) -> tuple[Codes, Codes]:
    """A code for each key, counting up as new keys appear, and the first row of each code."""
    # NumPy's arrays, unlike Numba's, lie in huge pages, where scattered reads are faster.
    codes, firsts = np.empty(len(keys), np.uint32), np.empty(len(keys), np.uint32)
    seen = np.empty(len(keys), np.uint64)
    done, count, bits = 0, 0, min(_FIRST_BITS, (_SLOTS_A_KEY * len(keys)).bit_length())
    while done < len(keys):
        done, count = _fill(keys, codes, seen, firsts, np.zeros(1 << bits, np.uint32), bits, count)
        bits += 2
    return codes, firsts[:count]
