"""Small posts tables for tests."""

import numpy as np
import polars as pl
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import stanceframe

TABLES = ("speakers", "posts", "units", "interactions", "embeddings")


def posts(script, conversation="c", **columns):
    """`posts("ann bob>1 cy>2")`: posts 1, 2, 3 by these speakers; `>n` replies to post n."""
    parts = [word.partition(">") for word in script.split()]
    table = {
        "conversation_id": [conversation] * len(parts),
        "id": [str(number) for number in range(1, len(parts) + 1)],
        "speaker": [speaker or None for speaker, _, _ in parts],
        "reply_to": [parent or None for _, _, parent in parts],
    }
    return pl.DataFrame(table, dict.fromkeys(table, pl.String)).with_columns(
        **{
            name: pl.Series(value) if isinstance(value, list) else pl.lit(value)
            for name, value in columns.items()
        }
    )


def stem(data, **settings):
    """STEM with equal weights, a conversation at a time."""
    settings = {"builder": {"name": "reply-quote", "alpha": 1}, "jobs": 1} | settings
    return stanceframe.compose(data, recipe="stem-4forums", **settings)


def column(result, name="side"):
    return dict(result.speakers.select("speaker", name).rows())


def edges(result):
    return sorted(result.interactions.select("source", "target", "kind").rows())


def assert_same(one, other, tables=TABLES):
    for name in tables:
        assert_frame_equal(one.scan(name).collect(), other.scan(name).collect(), check_exact=True)


def assert_all_same(one, other):
    assert one.tables == other.tables
    assert_same(one, other, one.tables)


def forum(seed=0, posts=900):
    """Posts with enough text to learn from, and other links, on topics that share people."""
    rng = np.random.default_rng(seed)
    table = stanceframe.synthetic_debates(posts, 12, 40, topics=1, seed=seed)
    table = table.with_columns(
        topic="t" + (pl.col("conversation_id").str.slice(1).cast(int) % 4).cast(str)
    )
    one, other = (table.sample(posts, with_replacement=True, seed=seed + n) for n in (1, 2))
    kinds = pl.Series(rng.choice(["repost", "mention", "thanks"], posts))
    links = pl.DataFrame(
        {"source": one["speaker"], "target": other["speaker"], "topic": one["topic"], "kind": kinds}
    ).with_columns(weight=rng.integers(1, 4, posts))
    is_allied = one["stance"] == other["stance"]
    return table, links.filter(
        is_allied | (kinds == "mention") | pl.Series(rng.random(posts) < 0.1)
    )


def written(folder, *tables):
    """The paths of the tables as files."""
    paths = [folder / f"{number}.parquet" for number in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        table.write_parquet(path)
    return paths


@st.composite
def debates(draw):
    """Up to three tangled threads: ties in time, absent parents, cycles, unknown speakers."""
    threads = []
    for name in draw(st.lists(st.sampled_from("xyz"), min_size=1, unique=True)):
        size = draw(st.integers(1, 25))

        def each(values, size=size):
            return draw(st.lists(values, min_size=size, max_size=size))

        ids = st.integers(1, size + 1).map(str)
        speakers = each(st.sampled_from([*"abcdefghi", ""]))
        script = " ".join(map(">".join, zip(speakers, each(ids | st.just("")), strict=True)))
        threads.append(
            posts(script, name, topic="t", stance=each(st.sampled_from(["pro", "con"])))
            .with_columns(quotes=pl.Series(each(st.lists(ids, max_size=2)), dtype=pl.List(str)))
            .with_columns(timestamp=pl.from_epoch(pl.Series(each(st.integers(10**9, 10**9 + 3)))))
        )
    return pl.concat(threads)
