"""What a result remembers of the run that made it."""

import platform
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from stanceframe.config.composition import Composition
from stanceframe.config.recipes import RUN_FORMAT
from stanceframe.data.corpus import Corpus
from stanceframe.ingest.batch import Batch
from stanceframe.ingest.dataset import Dataset
from stanceframe.ingest.sampling import with_text
from stanceframe.io.hashing import hash_path
from stanceframe.plugin.context import Context
from stanceframe.plugin.registry import UNPACKAGED

_LIBRARIES = ("stanceframe", "numba", "numpy", "polars", "scikit-learn", "scipy")


def versions(composition: Composition) -> dict[str, str]:
    """The versions that a result depends on."""
    descriptors = [choice.descriptor for choice in composition.choices.values()]
    plugins = {each.distribution for each in descriptors} - {UNPACKAGED}
    names = sorted({*_LIBRARIES, *plugins})
    return {"python": platform.python_version()} | {name: version(name) for name in names}


def option_files(composition: Composition) -> list[dict[str, str]]:
    """The path and hash of each file that an option names."""
    files = [path for choice in composition.choices.values() for path in choice.files()]
    return [{"path": str(path.resolve()), "hash": hash_path(path)} for path in files]


@dataclass(frozen=True, eq=False)
class Run:
    dataset: Dataset
    composition: Composition
    batches: Sequence[Batch]
    repairs: dict[str, int]
    context: Context
    option_files: list[dict[str, str]]

    def record(self) -> dict[str, Any]:
        """The contents of run.toml."""
        return {
            "format_version": RUN_FORMAT,
            "recipe": self.composition.recipe,
            "seed": self.composition.seed,
            "read_by": self.dataset.reader,
            "settings": self.composition.record(),
            "inputs": self.dataset.fingerprints,
            "option_files": self.option_files,
            "versions": versions(self.composition),
            "repairs": self.repairs,
            "notes": dict(self.context.notes),
        }

    def corpus(
        self, conversation_ids: Iterable[str], post_ids: Iterable[str] | None = None
    ) -> Corpus:
        """Read these conversations again with their text: whole, or only these posts of them."""
        return with_text(self.batches, conversation_ids, post_ids).load()[0]
