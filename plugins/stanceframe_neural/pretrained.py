"""The options that every neural component shares. Importable without the `neural` extra."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Ge, MinLen
from pydantic import BeforeValidator

from stanceframe import UsageError


def located(name: object) -> object:
    """A folder's full path, so that a saved model or a run's record finds it from anywhere."""
    if isinstance(name, str | Path) and name and Path(name).expanduser().is_dir():
        return str(Path(name).expanduser().resolve())
    return str(name) if isinstance(name, Path) else name


ModelName = Annotated[
    str,
    MinLen(1),
    BeforeValidator(located),
    "A model's name on the Hugging Face Hub, or its folder. Safetensors only.",
]
Precision = Annotated[
    Literal["auto", "float32", "bfloat16"],
    # Models and runs stored by 0.1.0 may name these two.
    BeforeValidator(lambda name: "auto" if name in ("int8", "fastest") else name),
    "auto is bfloat16 where the hardware has it.",
]

SMALL_NLI = "cross-encoder/nli-deberta-v3-small"
BASE_NLI = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
LARGE_NLI = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"
MULTILINGUAL_NLI = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
LANGUAGE_MODEL = "google/flan-t5-large"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_ENGLISH_ONLY = (SMALL_NLI, BASE_NLI, LARGE_NLI, LANGUAGE_MODEL)


@dataclass(kw_only=True)
class Pretrained:
    """A component that runs the model named in its `model` option."""

    model: ModelName
    max_tokens: Annotated[int, Ge(4), "How much of the start of each text is read."] = 128
    device: Annotated[str, "cpu, cuda, cuda:1, mps and so on; auto takes a GPU if any."] = "auto"
    precision: Precision = "auto"

    def check_language(self, language: str, prefix: str) -> None:
        """Keep the English models that defaults and recipes name away from other text."""
        if self.model in _ENGLISH_ONLY and language not in ("en", "und"):
            raise UsageError(
                f"{self.model} reads English only, but the text is in {language!r}; "
                f"set {prefix}.model={MULTILINGUAL_NLI} or another model for that language"
            )
