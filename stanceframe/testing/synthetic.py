"""Synthetic debates with planted sides, for tests and benchmarks."""

from itertools import product

import numpy as np
import polars as pl

from stanceframe.data.arrays import Ints, Mask, offsets_of
from stanceframe.errors import UsageError

_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdfgklmnprstv", "aeiou")]
_VOCABULARY = pl.Series(["".join(each) for each in product(_SYLLABLES, repeat=2)])
# Blocks of words that lean pro, lean con, mark an attack and mark support; the rest are neutral.
_BLOCK = 40
_TELLING_SHARE = 0.08
_QUOTE_SHARE = 0.3
_START_MICROSECONDS = 1_700_000_000_000_000


def synthetic_debates(
    posts: int = 500,
    threads: int = 1,
    speakers: int = 40,
    *,
    topics: int = 0,
    crossing: float | None = 0.85,
    words: int = 20,
    seed: int = 0,
) -> pl.DataFrame:
    """A posts table in random row order, with gold `stance` and `relation`.

    Each of the `topics` (with none, each thread) has `speakers` of its own, half pro and half
    con, whose activity is heavy-tailed. A share `crossing` of replies and quotes go to the other
    side; with None, they ignore sides. Each text has `words` made-up words, a few of which lean
    with the stance and the relation; with 0, there is no text.
    """
    if not 1 <= threads <= posts or speakers < 2:
        raise UsageError("a synthetic debate needs a post for each thread, and two speakers")
    rng = np.random.default_rng(seed)
    appeal = rng.lognormal(0, 0.75, threads)
    sizes = 1 + rng.multinomial(posts - threads, appeal / appeal.sum())
    thread = np.repeat(np.arange(threads), sizes)
    first = offsets_of(sizes)[thread]
    community = thread % topics if topics else thread

    member = _heavy_tailed(rng, speakers, posts)
    halves = np.tile(np.arange(speakers) % 2 == 0, (topics or threads, 1))
    pro = rng.permuted(halves, axis=1)[community, member]
    parent, quoted = (_earlier_post(rng, pro, first, crossing) for _ in range(2))
    quoted = np.where(rng.random(posts) < 0.8, parent, quoted)
    attacks = pro != pro[parent]
    is_reply = pl.Series(np.arange(posts) != first)

    def named(prefix: str, numbers: Ints) -> pl.Expr:
        return prefix + pl.lit(numbers).cast(pl.String)

    table = pl.select(
        conversation_id=named("c", thread),
        id=named("p", np.arange(posts)),
        reply_to=pl.when(is_reply).then(named("p", parent)),
        speaker=named("s", community * speakers + member),
        timestamp=pl.lit(_START_MICROSECONDS + np.arange(posts) * 10**6).cast(pl.Datetime("us")),
        quotes=pl.when(is_reply & pl.Series(rng.random(posts) < _QUOTE_SHARE)).then(
            pl.concat_list(named("p", quoted))
        ),
        stance=pl.Series(["con", "pro"]).gather(pro.astype(np.int8)),
        relation=pl.when(is_reply).then(
            pl.Series(["support", "attack"]).gather(attacks.astype(np.int8))
        ),
    )
    if topics:
        table = table.with_columns(topic=named("topic ", community))
    if words:
        table = table.with_columns(text=_texts(rng, pro, attacks, words))
    return table[rng.permutation(posts)]


def _heavy_tailed(rng: np.random.Generator, choices: int, size: int) -> Ints:
    """Draws whose chances fall with rank, as in Zipf's law."""
    chances = 1 / (np.arange(choices) + 2)
    return rng.choice(choices, size, p=chances / chances.sum())


def _earlier_post(rng: np.random.Generator, pro: Mask, first: Ints, crossing: float | None) -> Ints:
    """For each post, an earlier one of its thread; the opening post where none has the side."""
    position, draw = np.arange(len(pro)), rng.random(len(pro))
    if crossing is None:
        return first + (draw * (position - first)).astype(np.int64)
    wants_pro = pro != (rng.random(len(pro)) < crossing)
    chosen = first.copy()
    for side in (True, False):
        before = offsets_of((pro == side).astype(np.int64))
        earlier = before[position] - before[first]
        asking = (wants_pro == side) & (earlier > 0)
        ranks = before[first] + (draw * earlier).astype(np.int64)
        chosen[asking] = np.flatnonzero(pro == side)[ranks[asking]]
    return chosen


def _texts(rng: np.random.Generator, pro: Mask, attacks: Mask, words: int) -> pl.Series:
    columns = []
    for place in range(words):
        block = pro if place % 2 else 2 + attacks
        telling = block * _BLOCK + rng.integers(_BLOCK, size=len(pro))
        # Any word may turn up anywhere, so that none gives a side away.
        ordinary = len(_VOCABULARY) - 1 - _heavy_tailed(rng, len(_VOCABULARY), len(pro))
        columns.append(np.where(rng.random(len(pro)) < _TELLING_SHARE, telling, ordinary))
    drawn = [pl.lit(_VOCABULARY).gather(column) for column in columns]
    return pl.select(pl.concat_str(drawn, separator=" ")).to_series()
