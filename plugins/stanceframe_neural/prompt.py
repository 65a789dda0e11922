"""Word a parent and its reply as the two texts that a cross-encoder reads."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from annotated_types import Ge, Interval, MinLen

from stanceframe import UsageError
from stanceframe_neural.item import Item
from stanceframe_neural.pretrained import BASE_NLI, ModelName, Pretrained

if TYPE_CHECKING:
    from stanceframe.relations import Pairs
    from stanceframe_neural.network import Network

_REPLY = "{reply}"
_FIELD = re.compile(r"\{(\w*)\}")


@dataclass(kw_only=True)
class Prompted(Pretrained):
    """A component that puts each pair to its model as a premise and a hypothesis.

    An NLI model's top layers boil its reading down to entailment or not. Below them, the states
    of the hypothesis and of the reply's opening also tell a neutral reply from a supporting one.
    """

    model: ModelName = BASE_NLI
    depth: Annotated[
        float, Interval(gt=0, le=1), "The share of the model's layers that lead to the states."
    ] = 0.75
    premise: Annotated[str, MinLen(1), "The first text; {parent} and {reply} are filled in."] = (
        'Comment: "{parent}" Reply: "{reply}"'
    )
    hypothesis: Annotated[str, MinLen(1), "The second text, filled in likewise."] = (
        "The reply disagrees with the comment."
    )

    def __post_init__(self) -> None:
        fields = {*_FIELD.findall(self.premise), *_FIELD.findall(self.hypothesis)}
        if "reply" not in fields or fields - {"parent", "reply"}:
            raise UsageError(
                f"premise={self.premise!r} and hypothesis={self.hypothesis!r} must hold {{reply}} "
                "between them, may hold {parent}, and can hold no other field"
            )

    def worded(self, pairs: Pairs, network: Network) -> list[Item]:
        parents = network.clip(pairs.parents.to_list(), self.max_tokens)
        replies = network.clip(pairs.replies.to_list(), self.max_tokens)
        return [self._fill(parent=p, reply=r) for p, r in zip(parents, replies, strict=True)]

    def _fill(self, **texts: str) -> Item:
        def filled(template: str) -> str:
            return _FIELD.sub(lambda field: texts[field[1]], template)

        templates, side = (self.premise, self.hypothesis), int(_REPLY not in self.premise)
        opening = len(filled(templates[side].partition(_REPLY)[0]))
        return Item(tuple(map(filled, templates)), (side, opening))


@dataclass(kw_only=True)
class Tuning(Prompted):
    """A component that fine-tunes its model on the pairs so worded."""

    layers: Annotated[int, Ge(1), "How many of the top layers within `depth` are tuned."] = 3
    epochs: Annotated[int, Ge(1), "Passes over the training pairs."] = 2
    learning_rate: Annotated[float, Interval(gt=0, lt=1), "The layers' peak rate."] = 1e-4
    batch_size: Annotated[int, Ge(1), "Pairs in a training step."] = 16
