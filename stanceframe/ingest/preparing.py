"""The repairs that need to see the whole input, before it is cut into batches."""

from collections import Counter
from dataclasses import dataclass

import polars as pl

from stanceframe.data.source import GOLD_COLUMNS, POST_COLUMNS, REQUIRED_COLUMNS
from stanceframe.errors import InputError
from stanceframe.ingest.conversations import with_blanks_filled, with_conversations
from stanceframe.ingest.dataset import Dataset
from stanceframe.ingest.link_table import LinkTable, read_links
from stanceframe.ingest.parents import has_two_levels, mend_parents, probe_of, without_strangers
from stanceframe.ingest.speakers import Roster, make_roster
from stanceframe.ingest.units import survey_conversations
from stanceframe.plugin.context import Context


@dataclass(frozen=True, eq=False)
class Prepared:
    """Every post has its conversation, and every name is identified."""

    posts: pl.LazyFrame
    links: LinkTable | None
    # The posts' conversations, as `Scope.group` takes them.
    survey: pl.DataFrame
    roster: Roster
    two_levels: bool


def prepare(
    dataset: Dataset, every_kind: bool, repairs: Counter[str], context: Context
) -> Prepared:
    posts, source = _posts_table(dataset), dataset.source
    probe = probe_of(posts)
    if (mended := mend_parents(posts, probe, source.names, repairs)) is not None:
        posts, probe = mended, probe_of(mended)
    if source.names is None:
        posts = without_strangers(posts, probe, repairs)
    links = read_links(source, every_kind, repairs)
    if probe.is_empty() and (links is None or links.rows.is_empty()):
        raise InputError(f"{dataset.name} holds no {source.kind}")

    ends = pl.Series(dtype=pl.String) if links is None else links.ends
    roster = make_roster(posts, ends, dataset, repairs)
    if probe.height and not probe.select(roster.identify(pl.col("speaker")).count()).item():
        context.note(
            "no speaker is known: the authors were removed from the export, or their column is "
            "blank; export it with pseudonyms, or name another column with reader.speaker=COLUMN"
        )

    posts = with_conversations(roster.applied(posts))
    survey = survey_conversations(posts)
    if survey["conversation_id"].has_nulls():
        posts = with_blanks_filled(posts, repairs)
        survey = survey_conversations(posts)
    if "conversation_id" not in probe.columns or probe["conversation_id"].has_nulls():
        probe = probe_of(posts)
    links = links and links.identified(roster, repairs)
    return Prepared(posts, links, survey, roster, has_two_levels(probe))


def _posts_table(dataset: Dataset) -> pl.LazyFrame:
    if dataset.source.kind == "pairs":
        raise InputError(
            f"{dataset.name} holds pairs of texts; finding sides needs posts, with the columns "
            f"{', '.join(REQUIRED_COLUMNS)}"
        )
    if dataset.source.kind == "links":
        columns = ("conversation_id", *REQUIRED_COLUMNS)
        return pl.LazyFrame(schema=dict.fromkeys(columns, pl.String))
    table = dataset.source.table
    schema = table.collect_schema()
    if missing := [name for name in REQUIRED_COLUMNS if name not in schema]:
        raise InputError(f"reader {dataset.reader!r} gave no column {', '.join(missing)}")
    kinds = POST_COLUMNS | dict.fromkeys(GOLD_COLUMNS, pl.String())
    return table.cast({name: kind for name, kind in kinds.items() if name in schema})
