"""Add a run's results to the user's own table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from stanceframe.config.composition import Choice, choose
from stanceframe.data.source import Rows, Source
from stanceframe.errors import InputError, UsageError
from stanceframe.ingest.dataset import Data, Dataset, as_frame, as_paths, open_dataset, reading
from stanceframe.ingest.speakers import make_roster
from stanceframe.io.scratch import Scratch
from stanceframe.plugin.context import Context
from stanceframe.plugin.options import options_of
from stanceframe.plugin.registry import installed

_PLACEMENT = ("group", "side", "stance", "confidence")
_ENDS = ("source", "target")
_KEYS = ("conversation_id", "id", *_ENDS, "topic")
# Added to the name of a result's column where the user's table has one of that name.
_CLASH = "_inferred"


@dataclass(frozen=True, eq=False)
class Joiner:
    """`reader` is the one that a run was given, if the run is still at hand."""

    tables: Mapping[str, pl.LazyFrame]
    record: Mapping[str, Any]
    reader: Choice | None = None
    features: pl.DataFrame | None = None

    def join(self, data: Data | None) -> Any:
        """A pandas frame for a pandas frame, and a Polars one for anything else."""
        context = Context()
        frame = None if data is None else as_frame(data)
        if frame is not None:
            with reading("the data frame"):
                # Once, since a query need not give its rows in the same order twice.
                table = frame.collect()
                rows = self._rows(table.lazy(), context)
                added = self._results(rows.keys, "the data frame")
            if not isinstance(data, pl.DataFrame | pl.LazyFrame):
                return _with_pandas_columns(data, added)
            return _beside(table, added)
        paths = as_paths(self.inputs() if data is None else data)
        with reading(name := ", ".join(map(str, paths))):
            rows = self._rows(paths, context)
            return _beside(rows.table.collect(), self._results(rows.keys, name))

    def inputs(self) -> list[Path]:
        paths = [Path(each["path"]) for each in self.record["inputs"] if "path" in each]
        if not paths:
            raise UsageError("the run read a data frame, and kept no copy; name the table to join")
        for gone in (path for path in paths if not path.exists()):
            raise InputError(f"the run's input {gone} is no longer there; name the table to join")
        return paths

    def _rows(self, data: Sequence[Path] | pl.LazyFrame, context: Context) -> Rows:
        reader = self._reader(self.record["read_by"])
        if rows := reader.component.read_rows(data, context):
            return rows  # type: ignore[no-any-return]
        inputs = {each.get("path") for each in self.record["inputs"]}
        if isinstance(data, pl.LazyFrame) or not all(
            str(path.resolve()) in inputs or reader.component.recognises(path) for path in data
        ):
            return self._reader("table").component.read_rows(data, context)  # type: ignore[no-any-return]
        source = open_dataset(list(data), reader, context).source
        table = source.table.drop("source_row", strict=False).collect().lazy()
        return Rows(table, table.drop("id" if source.kind == "links" else _ENDS, strict=False))

    def _reader(self, name: str) -> Choice:
        """That reader, with those of the run's options that it has."""
        if self.reader and self.reader.name == name:
            return self.reader
        known = options_of(installed().find("reader", name).load())
        given = self.record["settings"]["reader"].items()
        options = {key: value for key, value in given if key in known and value != ""}
        return choose("reader", name, options)

    def _results(self, keys: pl.LazyFrame, name: str) -> pl.DataFrame:
        schema = keys.collect_schema()
        present = keys.select(cs.by_name(_KEYS, require_all=False).cast(pl.String)).collect()
        rows = present.with_columns(
            pl.lit(None, pl.String).alias(key) for key in _KEYS if key not in schema
        )
        if self.record["settings"]["reader"].get("pool"):
            rows = rows.with_columns(topic=pl.lit(None, pl.String))
        found = self._posts(rows) if "id" in schema else None
        if found is None:
            found = self._links(rows)
            prefixes = {end: f"{end}_" for end in _ENDS}
        else:
            if rows["source"].count():
                reposters = self._links(rows).select("unit", speaker="source")
                is_post = found["unit"].is_not_null()
                found = pl.DataFrame(
                    [each.zip_with(is_post, reposters[each.name]) for each in found]
                )
            prefixes = {"speaker": ""}
        if rows.height and not found["unit"].count():
            raise InputError(f"no row of {name} is in this run; name the table that the run read")
        return found.select("unit").hstack(list(self._of_speakers(found, prefixes)))

    def _of_speakers(self, found: pl.DataFrame, prefixes: Mapping[str, str]) -> Iterator[pl.Series]:
        """The results of the speakers in each of these columns, named with its prefix."""
        speakers = self.tables["speakers"].select("unit", "speaker", *_PLACEMENT).collect()
        if self.features is not None:
            speakers = speakers.hstack(self.features.drop("unit", "speaker"))
        for column, prefix in prefixes.items():
            placed = _looked_up(found.select("unit", speaker=column), speakers)
            yield from placed.select(pl.all().name.prefix(prefix))

    def _posts(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Each row's `unit` and `speaker`. An id alone will do if only one post has it."""
        posts = self.tables["posts"].select("conversation_id", "id", "unit", "speaker").collect()
        if rows["conversation_id"].has_nulls():
            alone = posts.unique("id", keep="none").select("id", "conversation_id")
            named = _looked_up(rows.select("id"), alone).to_series()
            rows = rows.with_columns(pl.col("conversation_id").fill_null(named))
        return _looked_up(rows.select("conversation_id", "id"), posts)

    def _links(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Each row's ends as the run names them, and its `unit`, if only one fits best."""
        rows = self._identified(rows.drop("id"))
        units = self.tables["units"].select("unit", unit_topic="topic").collect()
        speakers = self.tables["speakers"].select("unit", "speaker").collect()
        if units.height == 1 and rows["topic"].null_count() == rows.height:
            is_known = pl.col(_ENDS).is_in(speakers["speaker"].implode())
            return rows.with_columns(unit=pl.when(pl.any_horizontal(is_known)).then(units["unit"]))
        named = pl.concat(
            self.tables[name].select("unit", "conversation_id").unique()
            for name in ("posts", "interactions")
        )
        threads = named.drop_nulls().unique().collect()
        distinct = rows.unique().with_row_index("link")
        thread = pl.col("conversation_id")
        fitting = (
            pl.concat(distinct.join(speakers, left_on=end, right_on="speaker") for end in _ENDS)
            .join(units, on="unit")
            .join(threads.with_columns(held=True), on=threads.columns, how="left")
            .filter(
                (pl.col("topic") == pl.col("unit_topic")).fill_null(True),
                pl.col("held")
                | ~thread.is_in(threads["conversation_id"].implode()).fill_null(False),
            )
            .group_by("link", "unit")
            .len()
            .filter(pl.col("len") == pl.col("len").max().over("link"))
            .unique("link", keep="none")
        )
        placed = distinct.join(fitting, on="link").drop("link", "len")
        return rows.hstack(_looked_up(rows, placed))

    def _identified(self, rows: pl.DataFrame) -> pl.DataFrame:
        """With the run's spelling for each end, by the rules that the run followed."""
        speakers = self.tables["speakers"]
        known = speakers.select(written=pl.col("speaker").unique()).collect()
        written = pl.concat([rows[end].unique() for end in _ENDS]).unique().drop_nulls()
        strange = written.to_frame("written").join(known, on="written", how="anti")
        if strange.is_empty():
            return rows
        names = speakers.select("speaker", "name") if "name" in speakers.collect_schema() else None
        # As if each of the run's speakers had a post, so that their spellings prevail.
        posts = known.lazy().select(speaker="written")
        dataset = Dataset(Source(posts, names=names), "", (), (), Scratch())
        changes = make_roster(posts, strange["written"], dataset, Counter()).changes
        changes = changes.join(strange, on="written", how="semi")
        return rows.with_columns(pl.col(_ENDS).replace(changes["written"], changes["speaker"]))


def _looked_up(keys: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
    """The other columns of `table`, which has each key once, for each row of `keys`."""
    found = keys.join(table, on=keys.columns, how="left", maintain_order="left", nulls_equal=True)
    return found.drop(keys.columns)


def _free_name(name: str, taken: Sequence[Any]) -> str:
    while name in taken:
        name += _CLASH
    return name


def _beside(table: pl.DataFrame, added: pl.DataFrame) -> pl.DataFrame:
    return table.hstack([each.alias(_free_name(each.name, table.columns)) for each in added])


def _with_pandas_columns(table: Any, added: pl.DataFrame) -> Any:
    """By position, so that the frame keeps its index and its types."""
    taken = list(table.columns)
    return table.assign(**{_free_name(each.name, taken): each.to_numpy() for each in added})
