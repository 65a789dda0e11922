"""What a reader gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

# A quote whose place is known: the quoted post or speaker (either may be null), and the
# number of characters of the speaker's own words that come before it.
QUOTE_SPAN = pl.Struct({"post": pl.String, "speaker": pl.String, "offset": pl.UInt32})

POST_COLUMNS: dict[str, pl.DataType] = {
    "conversation_id": pl.String(),
    "id": pl.String(),
    "speaker": pl.String(),
    "reply_to": pl.String(),
    "reply_to_speaker": pl.String(),
    "text": pl.String(),
    "timestamp": pl.Datetime("us"),
    "topic": pl.String(),
    "quotes": pl.List(pl.String),
    "quoted_speakers": pl.List(pl.String),
    "quote_spans": pl.List(QUOTE_SPAN),
    # Where the row came from, for error messages.
    "source_file": pl.String(),
    "source_row": pl.UInt32(),
}
LINK_COLUMNS: dict[str, pl.DataType] = {
    "source": pl.String(),
    "target": pl.String(),
    "kind": pl.String(),
    # How many such links there are. Where some are negative, the sign says friend or foe.
    "weight": pl.Float64(),
    "topic": pl.String(),
    "conversation_id": pl.String(),
    "timestamp": pl.Datetime("us"),
    # The ids of the post that holds the link, and of the post that it points to.
    "post": pl.String(),
    "target_post": pl.String(),
}
REQUIRED_COLUMNS = ("id", "speaker", "reply_to")
QUOTE_COLUMNS = ("quotes", "quoted_speakers", "quote_spans")
GOLD_COLUMNS = ("stance", "relation")


@dataclass(frozen=True)
class Rows:
    """The user's own table, and row by row the `keys` that a `Source` gives to what it holds.

    A post's keys are `id` and `conversation_id`. A link's are `source` and `target`, with any
    `conversation_id` and `topic`. A row that is neither has nulls.
    """

    table: pl.LazyFrame
    keys: pl.LazyFrame


@dataclass(frozen=True)
class Source:
    """A lazy table of posts (or of pairs) as the files have them, not yet repaired.

    Posts have the `POST_COLUMNS` that the format knows, with times in UTC; pairs have
    `parent_text` and `text`. The core takes the `GOLD_COLUMNS` out before any component sees
    the table. Other columns are metadata. Links have `source`, `target` and any of the other
    `LINK_COLUMNS`; they are the `table` where there are no posts, and `links` beside posts.
    """

    table: pl.LazyFrame
    kind: Literal["posts", "pairs", "links"] = "posts"
    # What the reader mended or left out, with counts. Anonymized output keeps these, so their
    # wording holds no name, id or path from the input.
    repairs: Mapping[str, int] = field(default_factory=dict)
    # The platform's known bots, whose posts stay in the tree but make no edge.
    bots: tuple[str, ...] = ()
    # What evaluation treats as one discussion.
    discussion: Literal["conversation", "tree"] = "conversation"
    # Set by a reader that handed the work to another.
    reader: str = ""
    # Set by a reader that has itself made the column that `reader.topic` names the `topic`.
    topic_applied: bool = False
    # How the text marks quotes: "common", "markdown", "tags", or a plugin's own markup.
    markup: str = "common"
    links: pl.LazyFrame | None = None
    # `speaker` and `name`: the handle to show for each speaker who is known by an id.
    names: pl.LazyFrame | None = None
