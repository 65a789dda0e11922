"""Components that run pretrained transformers."""

from functools import partial

from stanceframe import Descriptor, hookimpl

_neural = partial(Descriptor, needs=("text",), requires=("torch", "transformers"), extra="neural")


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        _neural(
            "features",
            "encoder",
            "stanceframe_neural.features:Encoder",
            "A sentence encoder's vectors of the parent and the reply, and how they compare.",
            citation="Reimers and Gurevych 2019, Sentence-BERT",
        ),
        _neural(
            "features",
            "nli",
            "stanceframe_neural.features:Nli",
            "What an NLI model makes of the statement that the reply disagrees.",
        ),
        _neural(
            "classifier",
            "transformer",
            "stanceframe_neural.classifier:Transformer",
            "Fine-tunes a cross-encoder on the text of the pairs.",
        ),
        # What it requires depends on where the model runs.
        Descriptor(
            "prior",
            "llm",
            "stanceframe_neural.llm:Llm",
            "A language model, local or on a server, reads each speaker's posts against a claim.",
            needs=("text",),
            extra="neural",
        ),
        _neural(
            "labeler",
            "zero-shot",
            "stanceframe_neural.zero_shot:ZeroShot",
            "An NLI model tells which side's sentences agree more with a claim.",
            citation="Korenblum Pick et al. 2022, STEM, second labelling heuristic",
        ),
    ]
