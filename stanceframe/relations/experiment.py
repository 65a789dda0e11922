"""The work on labelled pairs that training, evaluation and ablation share."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from stanceframe.errors import UsageError
from stanceframe.ingest.dataset import Data, open_dataset
from stanceframe.pipeline.execution import Execution
from stanceframe.plugin.context import Context
from stanceframe.relations.folds import clusters_of, make_folds
from stanceframe.relations.labelled import Labelled, refuse_one_relation
from stanceframe.relations.pairs import TEXT_COLUMNS
from stanceframe.relations.reading import PairReader
from stanceframe.relations.scores import Ablation, Evaluation
from stanceframe.relations.setup import Setup
from stanceframe.relations.trials import Part, System, Trial
from stanceframe.text.language import warn_of_mismatch

Report = TypeVar("Report", Evaluation, Ablation)


@dataclass(frozen=True, eq=False)
class Experiment:
    setup: Setup
    execution: Execution
    repairs: Counter[str] = field(default_factory=Counter)

    @cached_property
    def context(self) -> Context:
        return self.setup.lend(self.execution.context())

    def read_training(self, data: Data, with_metadata: bool = False) -> Labelled:
        labelled = self._read(data, self.setup.language, with_metadata)
        refuse_one_relation(labelled.relations, labelled.name)
        return labelled

    def extract(self, labelled: Labelled) -> Part:
        extracted = labelled.extract(self.setup, self.execution, self.context)
        return Part(labelled.pairs, extracted, labelled.relations)

    def score(
        self,
        report: type[Report],
        systems: Mapping[str, System],
        data: Data,
        test: Data | None,
        folds: int | None,
        fold_by: str | None,
    ) -> Report:
        if test is not None and (folds, fold_by) != (None, None):
            raise UsageError("with --test there are no folds; leave out --folds and --fold-by")
        if folds is not None and folds < 2:
            raise UsageError(f"cross-validation needs at least 2 folds, not {folds}")
        labelled = self.read_training(data, with_metadata=fold_by is not None)
        protocol: dict[str, Any] = {"folds": None, "fold_by": None, "seed": self.context.seed}
        if test is None:
            made = make_folds(labelled, folds, fold_by, self.context)
            protocol |= {"folds": len(made.splits), "fold_by": made.by}
            part = self.extract(labelled)
            trial = Trial(self.setup.extractors, part, part, made.splits, made.clusters)
        else:
            trial = self._held_out_trial(labelled, test)
        protocol |= {"pairs": len(trial.test.pairs), "training_pairs": len(labelled.pairs)}
        scores = trial.run(systems, self.execution, self.context)
        settings = replace(self.setup, language=labelled.pairs.language).record()
        warn_of_mismatch(self.context.notes)
        return report(scores, protocol, settings, dict(+self.repairs), dict(self.context.notes))

    def _held_out_trial(self, labelled: Labelled, test: Data) -> Trial:
        unseen = self._read(test, labelled.pairs.language)
        shared = unseen.pairs.table.join(labelled.pairs.table, on=TEXT_COLUMNS, how="semi")
        self.context.note("test pairs that are among the training pairs too", shared.height)
        everything = [(slice(None), slice(None))]
        parts = self.extract(labelled), self.extract(unseen)
        return Trial(self.setup.extractors, *parts, everything, clusters_of(unseen.pairs))

    def _read(self, data: Data, language: str, with_metadata: bool = False) -> Labelled:
        dataset = open_dataset(data, self.setup.reader, self.context)
        needs = self.setup.needs | ({"metadata"} if with_metadata else set())
        reader = PairReader(dataset, needs, self.setup.graph.scope)
        labelled = Labelled.read(reader, language, self.context)
        self.repairs.update(reader.repairs)
        return labelled
