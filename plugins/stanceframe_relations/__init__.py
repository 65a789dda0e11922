"""Feature extractors and classifiers for support and attack, and the builder that uses them."""

from typing import Any

from stanceframe import Descriptor, hookimpl

_PAPER = "Basile, Basile, Cabrio and Villata 2016, Argument Mining on Italian News Blogs"


def _features(name: str, target: str, summary: str, **facts: Any) -> Descriptor:
    facts = {"needs": ("text",), "citation": _PAPER} | facts
    return Descriptor("features", name, f"{__name__}.features.{target}", summary, **facts)


def _classifier(name: str, target: str, summary: str, citation: str = _PAPER) -> Descriptor:
    target = f"{__name__}.classifiers.{target}"
    return Descriptor("classifier", name, target, summary, citation=citation)


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        _features("lexical", "lexical:Lexical", "Tokens, bigrams and each text's opening words."),
        _features(
            "syntactic",
            "syntactic:Syntactic",
            "Dependency triples, also with either word as its part of speech.",
            requires=("spacy",),
            extra="syntax",
        ),
        _features("info", "info:Info", "Length, capitals, negations, punctuation and citations."),
        _features("overlap", "overlap:Overlap", "The TF-IDF cosine of the two texts."),
        _features("embedding", "embedding:Embedding", "Each text's mean word vector."),
        _features("sentiment", "sentiment:Sentiment", "Each text's polarity and subjectivity."),
        _features("topic", "topic:Topic", "Each text's place in a latent topic space."),
        _features(
            "metadata",
            "metadata:Metadata",
            "The input's own columns, where you name them.",
            needs=("metadata",),
        ),
        _features(
            "cues",
            "cues:Cues",
            "Stock phrases of eleven kinds, such as assent, dissent, contrast and scorn.",
            citation="",
        ),
        _features(
            "thread",
            "thread:Thread",
            "Whether the parent is the root, the speaker's own or an answer to them; reply counts.",
            citation="",
        ),
        _features(
            "structure",
            "structure:Structure",
            "The two speakers in the reply graph: cosine, same side, confidence and meetings.",
            needs=("quotes", "solve"),
            citation="Korenblum Pick et al. 2022, STEM",
        ),
        _classifier("logistic", "linear:Logistic", "Class-balanced logistic regression.", ""),
        _classifier("svm-linear", "linear:LinearSvm", "A linear support vector machine."),
        _classifier("svm-poly", "kernels:PolynomialSvm", "An SVM with a polynomial kernel."),
        _classifier("svm-rbf", "kernels:RbfSvm", "An SVM with a radial basis kernel."),
        _classifier("random-forest", "forest:RandomForest", "A random forest."),
        _classifier("majority", "baselines:Majority", "Always the commonest relation."),
        _classifier(
            "sentiment-rule",
            "baselines:SentimentRule",
            "Neutral if both texts are; else support for like polarity and attack for unlike.",
        ),
        Descriptor(
            "builder",
            "signed",
            f"{__name__}.signed:Signed",
            "A trained relation model signs the edges, so that support pulls speakers together.",
            needs=("text", "quotes", "metadata"),
            gives=("signed-weights",),
        ),
    ]
