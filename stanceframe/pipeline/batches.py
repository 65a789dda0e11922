"""The batches of one input, for the passes that a run makes over them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

import polars as pl

from stanceframe.data.corpus import Corpus
from stanceframe.ingest.batch import Batch
from stanceframe.ingest.partition import SAMPLE_SIZE, sample
from stanceframe.pipeline.execution import Execution
from stanceframe.pipeline.stage_cache import UNSHARED, SharedStages, Stages
from stanceframe.plugin.context import Context

T = TypeVar("T")

# An input of up to this many posts stays in memory between passes, as a single batch does.
_MOST_KEPT = 500_000


@dataclass(frozen=True, eq=False)
class Loaded:
    """A batch's corpus, its gold labels, and the stages that earlier passes have run on it."""

    corpus: Corpus
    gold: pl.DataFrame
    stages: Stages


@dataclass(eq=False)
class _Loader:
    batch: Batch
    keeps: bool
    kept: Loaded | None = field(default=None, init=False)

    def __getstate__(self) -> dict[str, Any]:
        return {"batch": self.batch, "keeps": False, "kept": None}

    def load(self, context: Context) -> Loaded:
        if self.kept:
            return self.kept
        with context.stage("read"):
            loaded = Loaded(*self.batch.load(), SharedStages() if self.keeps else UNSHARED)
        self.kept = loaded if self.keeps else None
        return loaded


@dataclass(frozen=True, eq=False)
class Batches:
    batches: Sequence[Batch]
    execution: Execution

    @cached_property
    def _loaders(self) -> list[_Loader]:
        keeps = len(self.batches) == 1 or sum(each.size for each in self.batches) <= _MOST_KEPT
        return [_Loader(each, keeps) for each in self.batches]

    def map(self, work: Callable[[Loaded, Context], T], context: Context, label: str) -> list[T]:
        """Call `work` on each batch, and answer in order of unit."""
        return self.execution.map(partial(_load_for, work), self._loaders, context, label)

    def sample(self, context: Context) -> Corpus:
        """Whole conversations to learn from. A small input is its own sample."""
        if len(self.batches) == 1 and self.batches[0].size <= SAMPLE_SIZE:
            return self._loaders[0].load(context).corpus
        with context.stage("read"):
            return sample(self.batches).load()[0]


def _load_for(work: Callable[[Loaded, Context], T], loader: _Loader, context: Context) -> T:
    return work(loader.load(context), context)
