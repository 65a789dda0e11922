from dataclasses import dataclass
from typing import Annotated

from stanceframe import Context, Graph, Mask, Reducer


@dataclass
class EarlyReducer(Reducer):
    """Speakers with enough partners."""

    partners: Annotated[int, "The fewest partners with which a speaker is solved."] = 2

    def reduce(self, graph: Graph, context: Context) -> Mask:
        return graph.degrees >= self.partners
