"""The batches of one input, for the passes that a run makes over them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self, TypeVar

import polars as pl

from stanceframe.config.composition import Composition
from stanceframe.data.corpus import Corpus
from stanceframe.findings.periods import require_times
from stanceframe.ingest.batch import Batch
from stanceframe.ingest.dataset import Dataset
from stanceframe.ingest.partition import partition
from stanceframe.ingest.sampling import sample
from stanceframe.pipeline.execution import Execution
from stanceframe.pipeline.stage_cache import SharedStages
from stanceframe.plugin.context import Context

T = TypeVar("T")

# An input of up to this many posts stays in memory between passes, as a single batch does.
_MOST_KEPT = 500_000


@dataclass(frozen=True, eq=False)
class Loaded:
    """A batch's corpus, its gold labels, and the stages that earlier passes have run on it."""

    corpus: Corpus
    gold: pl.DataFrame
    stages: SharedStages = field(default_factory=SharedStages)


@dataclass(eq=False)
class _Loader:
    batch: Batch
    keeps: bool
    kept: Loaded | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"kept": None}

    def load(self, context: Context) -> Loaded:
        if self.kept:
            return self.kept
        with context.stage("read"):
            loaded = Loaded(*self.batch.load())
        self.kept = loaded if self.keeps else None
        return loaded


@dataclass(frozen=True, eq=False)
class Batches:
    _loaders: Sequence[_Loader]
    execution: Execution
    # What evaluation treats as one discussion: a conversation or a tree.
    discussion: str

    @classmethod
    def cut(
        cls, dataset: Dataset, composition: Composition, execution: Execution, context: Context
    ) -> Self:
        """The units are the same for every seed."""
        if composition.every:
            require_times(dataset, composition.every)
        scope, size = composition["scope"], execution.posts_per_batch
        batches = partition(dataset, scope, composition.needs, replace(context, seed=0), size)
        fits = sum(each.size for each in batches) <= _MOST_KEPT and not execution.scheduler
        loaders = [_Loader(each, keeps=fits or len(batches) == 1) for each in batches]
        return cls(loaders, execution, dataset.source.discussion)

    @property
    def batches(self) -> list[Batch]:
        return [each.batch for each in self._loaders]

    @property
    def are_kept(self) -> bool:
        """Whether a later pass finds the batches loaded, and the stages that have run on them."""
        return self._loaders[0].keeps

    @property
    def _units(self) -> int | None:
        if self.batches[0].by_tree:
            return None
        return sum(each.conversations["pool"].n_unique() for each in self.batches)

    def map(self, work: Callable[[Loaded, Context], T], context: Context, label: str) -> list[T]:
        """Call `work` on each batch, and answer in order of unit."""
        context = replace(context, units=self._units)
        return self.execution.map(partial(_load_for, work), self._loaders, context, label)

    def sample(self, context: Context) -> Corpus:
        """Whole conversations to learn from. A small input is its own sample."""
        with context.stage("read"):
            picked, first = sample(self.batches), self._loaders[0]
            return first.load(context).corpus if picked is first.batch else picked.load()[0]

    def for_one_task(self, context: Context) -> Self:
        """A copy of a single batch, to use on one thread or worker. Threads share its corpus."""
        [loader] = self._loaders
        if not self.execution.scheduler:
            loader = replace(loader, kept=replace(loader.load(context), stages=SharedStages()))
        return replace(self, _loaders=[loader], execution=Execution())

    def forget_stages(self) -> None:
        for loader in self._loaders:
            if loader.kept:
                loader.kept.stages.clear()


def _load_for(work: Callable[[Loaded, Context], T], loader: _Loader, context: Context) -> T:
    return work(loader.load(context), context)
