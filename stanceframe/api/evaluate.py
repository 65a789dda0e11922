"""`evaluate`, which the command of the same name calls."""

from typing import Any

from stanceframe.api.sides import compose
from stanceframe.errors import UsageError
from stanceframe.evaluation.breakdowns import take_settings
from stanceframe.evaluation.evaluation import Evaluation, check_breakdown, evaluate_result
from stanceframe.ingest.dataset import Data
from stanceframe.result import Result


def evaluate(data: Data | Result | None, *, by: str | None = None, **options: Any) -> Evaluation:
    """Score a result against its input's gold labels. For other `data`, call `compose` first.

    `by` breaks the scores down by "topic", "cone", "core-size" or "valence".
    """
    check_breakdown(by)
    own = take_settings(by, options)
    if isinstance(data, Result) and options:
        raise UsageError(f"{', '.join(options)} cannot change a finished result; pass its input")
    return evaluate_result(data if isinstance(data, Result) else compose(data, **options), by, own)
