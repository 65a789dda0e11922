"""What extractors and classifiers are given. None of it holds a gold label."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from xxhash import xxh3_64_intdigest

from stanceframe.data.source import GOLD_COLUMNS
from stanceframe.errors import InputError
from stanceframe.ingest.dataset import as_frame
from stanceframe.text.language import UNDETERMINED, detect_language

if TYPE_CHECKING:
    from stanceframe.data.arrays import Ints, RandomSeeds
    from stanceframe.data.corpus import Corpus

# A relation's code is its place here, and so is its column among probabilities.
RELATIONS = ("attack", "neutral", "support")
TEXT_COLUMNS = ("parent_text", "text")
# What only the whole thread tells of a pair. `answers_back`: the parent answered this speaker.
THREAD_COLUMNS = ("parent_is_root", "answers_back", "replies_to_parent", "replies_to_reply")
_CORPUS_COLUMNS = ("post", "unit", "thread", "tree", "parent", "orphan", "node")

# A row for each pair: a 2-D NumPy array or a SciPy CSR array.
Matrix: TypeAlias = NDArray[Any] | sparse.csr_array


@dataclass(frozen=True, eq=False)
class Pairs:
    """Replies beside their parents.

    - `table`: `parent_text` and `text`, never null; where the input has them, `conversation_id`,
      `id`, `reply_to`, `topic`, `speaker`, `parent_speaker` and metadata columns. Pairs made from
      posts have the `THREAD_COLUMNS`, and `quotes_of_parent`, since their quotes are no longer in
      their text.
    - `language`: an ISO 639 code, set by the user or detected; "und" if there is no text.
    - `corpus`: for an extractor that needs "solve", the posts. The table then has `post`, the
      reply's row in them.
    """

    table: pl.DataFrame
    language: str
    corpus: Corpus | None = None

    @classmethod
    def of(cls, frame: Any, language: str | None = None) -> Pairs:
        """Wrap a frame, a dict of columns or rows of two texts, leaving gold labels out."""
        if isinstance(frame, Pairs):
            return frame
        table = _as_table(frame)
        if missing := [name for name in TEXT_COLUMNS if name not in table.columns]:
            raise InputError(f"the pairs have no column {' or '.join(missing)}")
        texts = pl.col(TEXT_COLUMNS).cast(pl.String).fill_null("")
        table = table.drop(GOLD_COLUMNS, strict=False).with_columns(texts)
        return cls(table, language or cls(table, UNDETERMINED).detected_language())

    @classmethod
    def between(cls, corpus: Corpus, posts: pl.Series, parents: pl.Series, language: str) -> Self:
        """Pair rows of `corpus.posts`. A parent's metadata column NAME becomes `parent_NAME`."""
        own = corpus.posts.drop(_CORPUS_COLUMNS)
        above = own.drop("conversation_id", "topic").select(pl.all().gather(parents))
        above = above.rename(lambda name: "reply_to" if name == "id" else f"parent_{name}")
        table = own[posts].with_columns(*above, *_thread_facts(corpus, posts, parents), post=posts)

        quotes = corpus.links.filter(kind="quote").group_by("post", "target_post").len()
        ends = pl.DataFrame({"post": posts, "target_post": parents})
        counts = ends.join(quotes, on=ends.columns, how="left", maintain_order="left")["len"]
        texts = pl.col(TEXT_COLUMNS).fill_null("")
        return cls(
            table.with_columns(texts, quotes_of_parent=counts.fill_null(0)), language, corpus
        )

    def __len__(self) -> int:
        return self.table.height

    @property
    def parents(self) -> pl.Series:
        return self.table["parent_text"]

    @property
    def replies(self) -> pl.Series:
        return self.table["text"]

    def detected_language(self, expected: str | None = None) -> str:
        return detect_language(pl.concat([self.parents.alias("text"), self.replies]), expected)

    def distinct_texts(self) -> tuple[pl.Series, Ints, Ints]:
        """Each text once, then each parent's and each reply's place among them."""
        both = pl.concat([self.parents.alias("text"), self.replies])
        places = both.rank("dense").to_numpy().astype(np.int64) - 1
        return both.unique().sort(), places[: len(self)], places[len(self) :]

    def fingerprints(self) -> RandomSeeds:
        """A hash of each pair's two texts, the same in every version."""
        parents, replies = (side.str.strip_chars() for side in (self.parents, self.replies))
        both = (
            f"{parent}\0{reply}".encode() for parent, reply in zip(parents, replies, strict=True)
        )
        return np.fromiter(map(xxh3_64_intdigest, both), np.uint64, len(self))

    def take(self, rows: Ints | slice) -> Self:
        return replace(self, table=self.table[rows])


@dataclass(frozen=True, eq=False)
class Examples:
    """Pairs with their features: a matrix under the name of each extractor."""

    pairs: Pairs
    features: Mapping[str, Matrix] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.pairs)

    def stacked(self) -> Matrix:
        """All the features side by side; sparse if any of them is."""
        blocks = list(self.features.values())
        if any(map(sparse.issparse, blocks)):
            return sparse.hstack(list(map(_as_sparse, blocks)), format="csr")
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks)


def _as_sparse(block: Matrix) -> Matrix:
    """SciPy's own conversion of a dense block takes several times its room."""
    if sparse.issparse(block) or 2 * np.count_nonzero(block) <= block.size:
        return sparse.csr_array(block)
    rows, width = block.shape
    index = sparse.get_index_dtype(maxval=block.size)
    columns = np.tile(np.arange(width, dtype=index), rows)
    starts = np.arange(rows + 1, dtype=index) * width
    return sparse.csr_array((block.ravel(), columns, starts), shape=block.shape)


def _thread_facts(corpus: Corpus, posts: pl.Series, parents: pl.Series) -> pl.DataFrame:
    above, speakers = corpus.posts["parent"], corpus.posts["speaker"]
    replies = pl.Series(np.bincount(above.drop_nulls().to_numpy(), minlength=len(above)))
    answers_back = speakers[posts] == speakers.gather(above.gather(parents))
    facts = (
        (above.is_null() & ~corpus.posts["orphan"]).gather(parents),
        answers_back.fill_null(False),
        replies.gather(parents),
        replies[posts],
    )
    return pl.DataFrame(dict(zip(THREAD_COLUMNS, facts, strict=True)))


def _as_table(given: Any) -> pl.DataFrame:
    if (frame := as_frame(given)) is not None:
        return frame.collect()
    if isinstance(given, Mapping) or all(isinstance(row, Mapping) for row in given):
        return pl.DataFrame(given)
    if any(isinstance(row, str) or len(row) != len(TEXT_COLUMNS) for row in given):
        raise InputError("each pair must be two texts: the parent's, then the reply's")
    return pl.DataFrame(list(map(tuple, given)), dict.fromkeys(TEXT_COLUMNS, str), orient="row")
