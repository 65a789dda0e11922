"""What a run lends to its components: seeds, threads, notes, timers, progress and a solver."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, SupportsInt, TypeVar

import numpy as np

from stanceframe.data.arrays import derive_seeds
from stanceframe.errors import ComponentError
from stanceframe.io.scratch import Scratch

if TYPE_CHECKING:
    from stanceframe.data.arrays import Ints, RandomSeeds
    from stanceframe.data.corpus import Corpus
    from stanceframe.data.interactions import Interactions
    from stanceframe.data.outcomes import Split

T = TypeVar("T")

# Called with a task's label, the work done, and the total if it is known.
Progress = Callable[[str, int, int | None], None]

_CHUNKS_PER_THREAD = 4


def silent(label: str, done: int, total: int | None) -> None:
    """Show no progress."""


@dataclass(frozen=True)
class Context:
    """In a method for one graph, `seed` is that graph's own; elsewhere it is the run's."""

    seed: int = 0
    threads: int = 1
    # How many units the whole input has, where that is known.
    units: int | None = None
    # The most sides that a unit may have.
    sides: int = 2
    # True inside `solve`, whose caller wants sides and has no use for a certificate.
    auxiliary: bool = False
    progress: Progress = silent
    splitter: Callable[[Interactions, Context], Split] | None = None
    builder: Callable[[Corpus, Context], Interactions] | None = None
    scratch: Scratch = field(default_factory=Scratch)
    notes: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def seeds_for(self, names: Iterable[str]) -> RandomSeeds:
        """A seed for each unit (or speaker, or thread) that depends on its name alone."""
        return derive_seeds(self.seed, names)

    def solve(self, interactions: Interactions) -> Split:
        """Split the speakers with the run's own reducer, solver, rounder and propagator."""
        if self.splitter is None:
            raise ComponentError("no solver is at hand here; declare needs=('solve',)")
        return self.splitter(interactions, replace(self.apart(), auxiliary=True))

    def build(self, corpus: Corpus) -> Interactions:
        """Weigh the links with the run's own builder. A later slot may, in `summarize`."""
        if self.builder is None:
            raise ComponentError("the builder is at hand only in a later slot's `summarize`")
        return self.builder(corpus, self.apart())

    def apart(self) -> Context:
        """A copy whose notes and times are its own."""
        return replace(self, notes=Counter(), seconds=defaultdict(float))

    def note(self, message: str, count: SupportsInt | None = None) -> None:
        """Tell the user something once, or how many things it applies to, if any.

        The counts of all batches add up. A note that counts nothing is kept with the count 0.
        """
        if count is None or int(count):
            self.notes[message] += int(count or 0)

    def absorb(self, notes: Mapping[str, int], seconds: Mapping[str, float]) -> None:
        """Add the notes and times of work that had a context of its own."""
        self.notes.update(notes)
        for stage, spent in seconds.items():
            self.seconds[stage] += spent

    def temporary_folder(self) -> Path:
        """A new folder that lasts as long as the run's result does."""
        return self.scratch.new_folder()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time a block under `name`, less the time of the stages inside it."""
        started, counted = time.perf_counter(), sum(self.seconds.values())
        try:
            yield
        finally:
            inner = sum(self.seconds.values()) - counted
            self.seconds[name] += time.perf_counter() - started - inner

    def track(self, label: str, items: Sequence[T]) -> Iterator[T]:
        """Iterate, showing progress."""
        for done, item in enumerate(items):
            self.progress(label, done, len(items))
            yield item
        self.progress(label, len(items), len(items))

    def in_chunks(self, work: Callable[[int, int], object], offsets: Ints) -> None:
        """Call `work(first, stop)` on runs of items, on this context's threads.

        Item i costs `offsets[i + 1] - offsets[i]`. Only work that frees the GIL gains.
        """
        items = len(offsets) - 1
        if self.threads == 1 or items < 2:
            work(0, items)
            return
        marks = np.linspace(offsets[0], offsets[-1], self.threads * _CHUNKS_PER_THREAD + 1)
        bounds = sorted({0, items, *np.searchsorted(offsets, marks[1:-1]).tolist()})
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(lambda chunk: work(*chunk), pairwise(bounds)))
