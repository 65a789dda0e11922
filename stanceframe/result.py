"""What `compose` returns. Whatever shows a result is imported on first use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from stanceframe.errors import UsageError, unknown
from stanceframe.pipeline.evidence import digest
from stanceframe.pipeline.record import Run

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure

    from stanceframe.findings.methods import Methods
    from stanceframe.report.reasons import Reasons
    from stanceframe.report.summary import Summary

# How many speakers of each unit are suggested for labelling.
SUGGESTED = 5


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The tables of a run. Each is read into memory on first use; `scan` reads none."""

    _tables: Mapping[str, pl.LazyFrame]
    # The run itself or, for a result that was loaded or anonymized, its record.
    _origin: Run | dict[str, Any]
    # The result that this one anonymizes, which can still be scored.
    original: Result | None = None

    def scan(self, table: str) -> pl.LazyFrame:
        """One of the `tables`, lazily."""
        if table not in self._tables:
            raise unknown("table", table, self._tables)
        return self._tables[table]

    @property
    def tables(self) -> list[str]:
        """The names that `scan` takes."""
        return [name for name in self._tables if name != "answers"]

    @cached_property
    def speakers(self) -> pl.DataFrame:
        """A row for each speaker in each unit, with their side and confidence."""
        return self.scan("speakers").collect()

    @cached_property
    def posts(self) -> pl.DataFrame:
        """A row for each post, with its speaker's side."""
        return self.scan("posts").collect()

    @cached_property
    def units(self) -> pl.DataFrame:
        """A row for each unit, with its verdict and polarisation."""
        return self.scan("units").collect()

    @cached_property
    def embeddings(self) -> pl.DataFrame:
        """A vector for each core speaker, if the solver gives vectors."""
        return self.scan("embeddings").collect()

    @cached_property
    def interactions(self) -> pl.DataFrame:
        """A row for each link, with its weight. Positive is opposition."""
        return self.scan("interactions").collect()

    @property
    def run(self) -> Run | None:
        """The input and components, unless the result was loaded or anonymized."""
        return self._origin if isinstance(self._origin, Run) else None

    @cached_property
    def record(self) -> dict[str, Any]:
        """Every setting, the seed, versions, input hashes, repairs and notes: run.toml."""
        if not isinstance(self._origin, Run):
            return self._origin
        return self._origin.record() | {"evidence": digest(self.scan("evidence"))}

    @property
    def repairs(self) -> dict[str, int]:
        """What was mended in the input or left out, with counts."""
        return dict(self.run.repairs if self.run else self.record["repairs"])

    @property
    def notes(self) -> dict[str, int]:
        """What the run assumed or fell short of, with counts."""
        return dict(self.run.context.notes if self.run else self.record["notes"])

    @property
    def seconds(self) -> dict[str, float]:
        """The time of each stage, summed over batches."""
        return dict(self.run.context.seconds) if self.run else {}

    @property
    def is_anonymized(self) -> bool:
        return self.run is None and bool(self.record.get("anonymized"))

    def anonymized(self, key_file: str | Path | None = None) -> Result:
        """A copy with pseudonyms for names and ids, in the same row order, and with no text.

        One `key_file`, made if it is not there, gives the same pseudonyms in every run. With
        none, the key is random and is thrown away.
        """
        from stanceframe.output.anonymizing import anonymize

        return Result(*anonymize(self, key_file), original=self)

    def summary(self, suggest: int = SUGGESTED) -> Summary:
        """Sizes, verdicts, and for the clearest units each side's terms, speakers and posts."""
        from stanceframe.report.summary import summarize

        return summarize(self, suggest)

    def suggestions(self, count: int = SUGGESTED) -> pl.DataFrame:
        """Whom to label first, with posts to read. With `stance` filled in, it is `labels=`."""
        from stanceframe.report.suggestions import labelling_form

        return labelling_form(self, count)

    def explain(self, speaker: str, unit: str | None = None, *, limit: int = 5) -> list[Reasons]:
        """Why a speaker (an id or a name) is on their side, in `unit` or in `limit` units."""
        from stanceframe.report.reasons import explain

        return explain(self, str(speaker), unit, limit)

    def join(self, data: Any = None, *, features: bool = False) -> Any:
        """Your own table, by default the run's input, with the results as more columns.

        A pandas frame gives a pandas frame; a Polars frame or paths give a Polars frame.
        """
        from stanceframe.findings.joining import Joiner

        if self.is_anonymized:
            raise UsageError(
                "this run is anonymized, and joining it to its input would name its speakers; "
                "join a run that is not"
            )
        reader = self.run.composition.choices["reader"] if self.run else None
        vectors = self.features() if features else None
        return Joiner(self._tables, self.record, reader, vectors).join(data)

    def features(self) -> pl.DataFrame:
        """For each speaker of each unit, a vector of one length and meaning under any recipe."""
        from stanceframe.findings.features import speaker_features

        return speaker_features(self._tables, self.record["seed"])

    def methods(self) -> Methods:
        """A paragraph for a paper, from the run's settings and decisions, with its BibTeX."""
        from stanceframe.findings.methods import describe_run

        choices = self.run.composition.choices.values() if self.run else ()
        return describe_run(self._tables, self.record, [each.descriptor for each in choices])

    def plot(self, unit: str | None = None, *, kind: str = "both") -> Figure:
        """Draw the "graph", the "embedding" or "both" of `unit`, by default the clearest."""
        from stanceframe.report.figures import plot_unit

        return plot_unit(self, unit, kind)

    def to_networkx(self, unit: str | None = None) -> nx.Graph[tuple[str, str]]:
        """The speaker graph of one unit, or of all. Nodes are (unit, speaker)."""
        from stanceframe.output.graphml import speaker_graph

        return speaker_graph(self, [] if unit is None else [unit])

    def export(
        self, file: str | Path, units: str | Sequence[str] = (), *, force: bool = False
    ) -> None:
        """Write a graph (.graphml), a figure (.svg, .pdf, .png) or a report (.html)."""
        from stanceframe.output.exporting import export

        export(
            self, Path(file).expanduser(), [units] if isinstance(units, str) else list(units), force
        )

    def save(
        self,
        folder: str | Path,
        *,
        format: str = "csv",
        report: bool = True,
        suggest: int = SUGGESTED,
    ) -> list[str]:
        """Write the run folder, all at once or not at all, and name the files written."""
        from stanceframe.output.run_folder import write_run

        return write_run(self, Path(folder).expanduser(), format, report, suggest)

    def __repr__(self) -> str:
        posts, units = int(self.units["posts"].sum()), self.units.height
        return f"<Result: posts={posts:,}, units={units:,}; see .summary() and .speakers>"

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()
