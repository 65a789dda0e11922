"""One batch of raw rows, and how it becomes a Corpus with its gold labels set aside."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from stanceframe.data.corpus import Corpus
from stanceframe.data.source import GOLD_COLUMNS, POST_COLUMNS, QUOTE_COLUMNS
from stanceframe.ingest.addressees import with_addressees
from stanceframe.ingest.arranging import arrange
from stanceframe.ingest.link_nodes import in_link_order, locate
from stanceframe.ingest.link_table import ENDS, LinkTable
from stanceframe.ingest.linking import link
from stanceframe.ingest.quotes import trace_quotes
from stanceframe.ingest.repeats import drop_repeats, refuse_blank

_ALWAYS_PRESENT = ("reply_to_speaker", "timestamp", "source_file", "source_row")
# The names that a Corpus gives its own columns. Metadata so named gets a prefix.
_RESERVED = ("post", "unit", "thread", "tree", "parent", "orphan", "node", "addressee")
_SPENT = ("reply_to", "addressee", "reply_to_speaker", "source_file", "source_row", *QUOTE_COLUMNS)


@dataclass(frozen=True, eq=False)
class Batch:
    """Whole units, in memory or in a folder of Parquet files. It is cheap to send to a worker."""

    rows: pl.DataFrame | Path
    conversations: pl.DataFrame
    links: LinkTable | None
    _: KW_ONLY
    by_tree: bool
    needs: frozenset[str]
    bots: pl.Series
    # `speaker` and `name`, for each handle of each speaker. The first is shown.
    handles: pl.DataFrame
    markup: str
    two_levels: bool
    whole_input: pl.LazyFrame
    # What was mended before the input was cut. The first batch carries it.
    repairs: Mapping[str, int] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, Any]:
        # The whole input may be a data frame. A worker only looks up text that the rows lack.
        lacks_text = "text" not in self.needs and "text" in self.whole_input.collect_schema()
        return vars(self) | ({} if lacks_text else {"whole_input": pl.LazyFrame()})

    @property
    def size(self) -> int:
        """The number of posts and links, where a long post counts as several."""
        return int(self.conversations["size"].sum())

    def scan(self) -> pl.LazyFrame:
        if isinstance(self.rows, Path):
            return pl.scan_parquet(sorted(self.rows.iterdir()), glob=False, hive_partitioning=False)
        return self.rows.lazy()

    def load(self) -> tuple[Corpus, pl.DataFrame]:
        """The corpus, and row for row its `stance`, `relation`, `source_file` and `source_row`."""
        repairs = Counter(self.repairs)
        # Rows are gathered four times as fast from one chunk.
        raw = self.scan().collect().rechunk()
        refuse_blank(raw, "id")
        rows = drop_repeats(raw, self.whole_input)
        repairs["repeated posts counted once"] += raw.height - rows.height
        threads = self.conversations.with_row_index("thread").with_columns(
            unit=pl.col("pool").rle_id()
        )
        posts, units = arrange(_completed(rows), threads, self.by_tree, repairs)
        if self.two_levels:
            posts = with_addressees(posts, self.handles, repairs)
        posts = self._with_own_words(posts, repairs)
        nodes, speakers, links = self._linked(posts, threads, repairs)
        beside = posts.select(*GOLD_COLUMNS, "source_file", "source_row")
        posts = posts.drop(*GOLD_COLUMNS, *_SPENT, strict=False).with_columns(nodes)
        if self.handles.is_empty():
            speakers = speakers.with_columns(name=pl.lit(None, pl.String))
        else:
            speakers = speakers.join(
                self.handles.unique("speaker", keep="first"),
                on="speaker",
                how="left",
                maintain_order="left",
            )
        ids = threads["conversation_id"]
        return Corpus(posts, speakers, units, links, dict(+repairs), ids), beside

    def _linked(
        self, posts: pl.DataFrame, threads: pl.DataFrame, repairs: Counter[str]
    ) -> tuple[pl.Series, pl.DataFrame, pl.DataFrame]:
        """Each post's node, the speakers, and the posts' links joined by the reader's."""
        nobody = posts.clear()
        if self.links is None:
            return link(posts, self.bots, nobody, repairs)
        given, ends = locate(self.links, posts, threads, self.by_tree, repairs)
        if posts.is_empty():
            nodes, _, own = link(posts, self.bots, nobody, repairs)
            speakers = ends.with_row_index("node").with_columns(posts=pl.lit(0, pl.UInt32))
        else:
            nodes, speakers, own = link(posts, self.bots, ends, repairs)
            of_ends = nodes[posts.height :]
            given = given.with_columns(of_ends.gather(given[end]).alias(end) for end in ENDS)
        own = own.with_columns(pl.col("kind").cast(pl.String).cast(given.schema["kind"]))
        given = in_link_order(given, repairs)
        absent = {name: kind for name, kind in own.schema.items() if name not in given.columns}
        given = given.with_columns(pl.lit(None, kind).alias(name) for name, kind in absent.items())
        links = given.select(own.columns)
        if posts.height:
            links = pl.concat([own, links]).sort("post", nulls_last=True, maintain_order=True)
        return nodes[: posts.height], speakers, links

    def _with_own_words(self, posts: pl.DataFrame, repairs: Counter[str]) -> pl.DataFrame:
        if "text" not in posts.columns:
            blank = {"text": pl.lit(None, pl.String)} if "text" in self.needs else {}
            return posts.with_columns(**blank)
        if "quote_spans" not in posts.columns and self.needs & {"text", "quotes"}:
            traced, counts = trace_quotes(
                posts.select("post", "thread", "parent", "id", "speaker", "text"), self.markup
            )
            posts = posts.with_columns(traced["text"])
            # Columns of quotes, where the input has them, are the whole truth about them.
            if not set(QUOTE_COLUMNS) & set(posts.columns):
                posts = posts.with_columns(traced["quote_spans"])
                repairs.update(counts)
        return posts if "text" in self.needs else posts.drop("text")


def _completed(rows: pl.DataFrame) -> pl.DataFrame:
    kinds = {name: POST_COLUMNS[name] for name in _ALWAYS_PRESENT}
    kinds |= dict.fromkeys(GOLD_COLUMNS, pl.String())
    absent = {name: pl.lit(None, kind) for name, kind in kinds.items() if name not in rows.columns}
    rows = rows.rename({name: f"metadata_{name}" for name in _RESERVED}, strict=False)
    return rows.drop("topic", strict=False).with_columns(**absent)
