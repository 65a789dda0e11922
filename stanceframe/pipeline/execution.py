"""Where batches run: on threads here, or on a Dask cluster. The work itself is the same."""

import logging
import os
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from threadpoolctl import threadpool_limits

from stanceframe.errors import StanceframeError, UsageError
from stanceframe.ingest.partition import BATCH_SIZE
from stanceframe.io.scratch import Scratch
from stanceframe.plugin.context import Context, Progress, silent
from stanceframe.plugin.descriptor import require

Item = TypeVar("Item")
Done = TypeVar("Done")

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Execution:
    """How a run uses machines. None of this changes its result."""

    jobs: int | None = None
    scheduler: str | None = None
    scratch: str | Path | None = None
    batch_size: int | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        for name, value in (("jobs", self.jobs), ("batch size", self.batch_size)):
            if value is not None and value < 1:
                raise UsageError(f"{name} must be at least 1, not {value}")
        if self.scheduler:
            require("a scheduler", "distributed", extra="cluster")
        if self.scratch is not None and not Path(self.scratch).is_dir():
            raise UsageError(f"the scratch folder {self.scratch} does not exist")

    @property
    def posts_per_batch(self) -> int:
        return self.batch_size or BATCH_SIZE

    def context(self, seed: int = 0) -> Context:
        """The context of the work that is not spread over batches."""
        return Context(
            seed,
            threads=self.jobs or usable_cores(),
            progress=self.progress or silent,
            scratch=Scratch(None if self.scratch is None else Path(self.scratch)),
        )

    def map(
        self,
        work: Callable[[Item, Context], Done],
        items: Sequence[Item],
        context: Context,
        label: str = "Batches",
    ) -> list[Done]:
        """Call `work(item, a context of its own)` for each item, and answer in their order."""
        if len(items) == 1 and not self.scheduler:
            # On the caller's thread, an interrupt stops the work at once.
            answers = [_perform(work, items[0], context)]
        else:
            spread = (
                _on_cluster(self.scheduler, context)
                if self.scheduler
                else _on_threads(len(items), context)
            )
            with spread as (executor, lent):
                futures = [executor.submit(_perform, work, item, lent) for item in items]
                context.progress(label, 0, len(items))
                for count, future in enumerate(as_completed(futures), start=1):
                    future.result()
                    context.progress(label, count, len(items))
                answers = [future.result() for future in futures]
        for _, notes, seconds in answers:
            context.absorb(notes, seconds)
        return [answer for answer, _, _ in answers]


@contextmanager
def _on_threads(items: int, context: Context) -> Iterator[tuple[Executor, Context]]:
    workers = max(1, min(context.threads, items))
    leaving = threading.Event()

    def stop_if_leaving(label: str, done: int, total: int | None) -> None:
        if leaving.is_set():
            raise CancelledError

    pool = ThreadPoolExecutor(workers)
    with single_threaded_blas():
        try:
            yield (
                pool,
                replace(context, threads=context.threads // workers, progress=stop_if_leaving),
            )
        finally:
            leaving.set()
            pool.shutdown(cancel_futures=True)


@contextmanager
def _on_cluster(scheduler: str, context: Context) -> Iterator[tuple[Executor, Context]]:
    from distributed import Client, KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    # Workers must find the scratch folder, not each make one of their own.
    context.scratch.reserve()
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StanceframeError(f"no Dask scheduler at {scheduler}: {error}") from error
    # The client logs a traceback for each failure that is reported below.
    log = logging.getLogger("distributed.client")
    log.addFilter(_has_no_traceback)
    try:
        with client:
            yield client.get_executor(pure=False), replace(context, threads=1, progress=silent)
    except KilledWorker as error:
        raise StanceframeError(
            "one batch killed several workers; give them more memory, or lower --batch-size"
        ) from error
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise StanceframeError(
            f"lost the Dask scheduler at {scheduler}; start it again, and repeat the run"
        ) from error
    except FileNotFoundError as error:
        raise StanceframeError(
            f"a worker cannot open a file ({error}); set --scratch to a folder that all share"
        ) from error
    finally:
        log.removeFilter(_has_no_traceback)


def _has_no_traceback(record: logging.LogRecord) -> bool:
    return not record.exc_info


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Threads of BLAS's own would oversubscribe the cores and make sums depend on their number."""
    with threadpool_limits(1, user_api="blas"):
        yield


def _perform(
    work: Callable[[Item, Context], Done], item: Item, lent: Context
) -> tuple[Done, Counter[str], dict[str, float]]:
    own = replace(lent, notes=Counter(), seconds=defaultdict(float))
    with single_threaded_blas():
        return work(item, own), own.notes, own.seconds
