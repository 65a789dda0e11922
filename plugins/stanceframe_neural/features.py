"""Features from models that stay as they were trained."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from sklearn.preprocessing import normalize

from stanceframe import Context
from stanceframe.relations import Extractor, Matrix, Pairs
from stanceframe_neural.item import Item
from stanceframe_neural.pretrained import MULTILINGUAL_ENCODER, ModelName, Pretrained
from stanceframe_neural.prompt import Prompted


class _Frozen(Pretrained, Extractor):
    prefix: ClassVar[str]

    def read(self, pairs: Pairs, context: Context) -> Matrix:
        raise NotImplementedError

    def extract(self, pairs: Pairs, context: Context) -> Matrix:
        self.check_language(pairs.language, self.prefix)
        if not len(pairs):
            # Only the model knows how many columns there are.
            return self.read(Pairs.of([("a", "a")], pairs.language), Context())[:0]
        return self.read(pairs, context)


@dataclass(kw_only=True)
class Encoder(_Frozen):
    """The unit vectors u of the parent and v of the reply, then |u - v|, u * v and the cosine."""

    prefix: ClassVar[str] = "features.encoder"

    model: ModelName = MULTILINGUAL_ENCODER

    def read(self, pairs: Pairs, context: Context) -> Matrix:
        from stanceframe_neural.loading import frozen
        from stanceframe_neural.network import mean_states

        network = frozen(self, "none")
        texts, parents, replies = pairs.distinct_texts()
        items = [Item((text,)) for text in network.clip(texts.to_list(), self.max_tokens)]
        vectors = normalize(network.run(items, mean_states, "Encoding texts", context), copy=False)
        u, v = vectors[parents], vectors[replies]
        return np.hstack([u, v, np.abs(u - v), u * v, (u * v).sum(axis=1, keepdims=True)])


@dataclass(kw_only=True)
class Nli(Prompted, _Frozen):
    """An NLI model's reading of a hypothesis about the pair."""

    prefix: ClassVar[str] = "features.nli"

    output: Annotated[
        Literal["states", "probabilities"],
        "The mean states of the hypothesis and of the reply's opening, or the model's own verdict.",
    ] = "states"

    def read(self, pairs: Pairs, context: Context) -> Matrix:
        from stanceframe_neural.entailment import judge
        from stanceframe_neural.loading import frozen
        from stanceframe_neural.network import mean_states

        if self.output == "probabilities":
            network = frozen(self, "nli")
            return np.exp(judge(network, self.worded(pairs, network), "Reading pairs", context))
        network = frozen(self, "none", self.depth)
        return network.run(self.worded(pairs, network), mean_states, "Reading pairs", context)
