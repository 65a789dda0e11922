"""What is to be scored against what, for `evaluate` and for each cell of a study."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import polars as pl

from stanceframe.config.settings import Settings
from stanceframe.errors import UsageError
from stanceframe.evaluation.breakdowns import take_settings, valences, with_core_sizes
from stanceframe.evaluation.outside import answers_by_file, with_predictions
from stanceframe.evaluation.stance_file import StanceFile, TableSource
from stanceframe.ingest.batch import Batch
from stanceframe.ingest.sampling import with_text
from stanceframe.plugin.context import Context

# Reads one of a run's tables.
Scan = Callable[[str], pl.LazyFrame]


@dataclass(frozen=True)
class Request:
    # In place of the input's `stance` column.
    gold: StanceFile | None = None
    by: str | None = None
    # Those of the breakdown.
    settings: Settings = field(default_factory=dict)
    # In place of the run's sides.
    predictions: StanceFile | None = None

    @classmethod
    def read(cls, gold: TableSource | None, by: str | None, options: dict[str, Any]) -> Self:
        """The breakdown's own settings are taken out of `options`."""
        settings = take_settings(by, options)
        return cls(None if gold is None else StanceFile.read(gold, "gold"), by, settings)

    def answers(self, scan: Scan, batches: Sequence[Batch], context: Context) -> pl.LazyFrame:
        """Predictions beside gold labels, with what `by` needs. A saved run has no `batches`."""
        if not batches and (self.gold is None or self.by == "valence"):
            lack = "text;" if self.gold else "gold labels; name them with --gold FILE, or"
            raise UsageError(f"a saved run holds no {lack} evaluate its input with its run.toml")
        if self.gold:
            topics = pl.concat(batch.conversations for batch in batches) if batches else None
            matched, lost = answers_by_file(self.gold, scan, topics)
            context.note("gold rows left out, as they fit no speaker or post of the input", lost)
            answers = matched.lazy()
        else:
            answers = scan("answers")
        if self.predictions:
            predicted = with_predictions(answers.collect(), self.predictions)
            lacking = predicted.filter(~pl.col("given"))["side"].null_count()
            context.note("labelled posts or speakers with no prediction, counted as wrong", lacking)
            answers = predicted.lazy()
        if self.by == "core-size":
            return with_core_sizes(answers, scan)
        return self._with_valences(answers, batches, context) if self.by == "valence" else answers

    def _with_valences(
        self, answers: pl.LazyFrame, batches: Sequence[Batch], context: Context
    ) -> pl.LazyFrame:
        scored = set(answers.select("conversation_id").unique().collect().to_series())

        def texts() -> Iterator[pl.DataFrame]:
            for batch in batches:
                if ids := scored.intersection(batch.conversations["conversation_id"].drop_nulls()):
                    yield with_text([batch], sorted(ids)).load()[0].posts

        if not scored:
            return answers
        found = valences(texts(), self.settings, context).lazy()
        return answers.join(found, on="conversation_id", how="left", maintain_order="left")
