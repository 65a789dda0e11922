"""`evaluate`, which the command of the same name calls."""

from dataclasses import replace
from typing import Any

from stanceframe.api.sides import compose
from stanceframe.config.settings import SETTING_NAMES, flatten
from stanceframe.errors import UsageError
from stanceframe.evaluation.evaluation import Evaluation, evaluate_result
from stanceframe.evaluation.outside import read_predictions
from stanceframe.evaluation.request import Request
from stanceframe.evaluation.stance_file import TableSource
from stanceframe.ingest.dataset import Data
from stanceframe.result import Result

# Another system's predictions need only the speakers of the input, so little is computed.
_CHEAPEST: dict[str, Any] = {"recipe": "greedy-speaker", "builder": "reply", "solver": "random"}


def evaluate(
    data: Data | Result | None,
    *,
    gold: TableSource | None = None,
    predictions: TableSource | None = None,
    by: str | None = None,
    **options: Any,
) -> Evaluation:
    """Score a result against gold labels. For other `data`, call `compose` first, with `options`.

    - `data`: what `compose` takes, or a result, which may be a loaded one if `gold` is given.
    - `gold`: a table to use in place of the input's `stance` column: `stance`, with `speaker` or a
      post's `id`, and optionally `topic` or `conversation_id`.
    - `predictions`: a like table of another system's `score` (positive is pro) or `stance`, to
      score in place of the result's sides.
    - `by`: breaks the scores down by "topic", "cone", "core-size" or "valence".
    """
    request = Request.read(gold, by, options)
    if predictions is not None:
        request = replace(request, predictions=read_predictions(predictions))
    if isinstance(data, Result):
        if options:
            raise UsageError(
                f"{', '.join(options)} cannot change a finished result; pass its input"
            )
    else:
        # With `gold`, who is scored depends on the links that the recipe reads.
        is_outside = request.predictions and not request.gold and by != "core-size"
        is_cheap = is_outside and not _chooses_composition(options)
        data = compose(data, **options | (_CHEAPEST if is_cheap else {}))
    return evaluate_result(data, request)


def _chooses_composition(options: dict[str, Any]) -> bool:
    """Whether the user set more than how to read the input. Labels change who is scored."""
    heads = {key.partition(".")[0] for key in flatten(options)} - {"reader"}
    is_default = options.get("recipe", "default") == "default"
    return not is_default or bool(heads & {*SETTING_NAMES, "labels", "registry"})
