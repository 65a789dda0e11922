"""The phrases that the terminal, the notebook, the figures and the report share."""

from collections.abc import Callable, Mapping
from itertools import starmap

import polars as pl

TERMS_CAUTION = (
    "A side often names its opponents more than itself, so read a term in its posts before you "
    "name the side by it."
)
POLARISATION = (
    "Polarisation is how far the links follow the sides beyond chance: 0 is chance, and the "
    "interval shows its uncertainty."
)
# For each verdict: its name, what it says of one unit, and what it says after a count of units.
_VERDICTS = {
    "clear": (
        "{sides} camps",
        "{sides} camps: the divide is clearer than chance would make it.",
        "with clear camps",
    ),
    "several": (
        "maybe more camps",
        "More than two camps may fit better: try sides=auto, or choose a divide with --labels.",
        "that may have more than two camps",
    ),
    "untested": (
        "not tested",
        "Not tested for camps (assessor=calibrated does that); any graph can be cut in two.",
        "not tested",
    ),
    "unclear": (
        "unclear",
        "Unclear: there is too little evidence of camps, so these sides may be noise.",
        "unclear (their sides may be noise)",
    ),
    "too-small": (
        "too small",
        "Too small to tell whether there are camps, so the sides are a guess.",
        "too small to tell",
    ),
    "no-sides": (
        "no sides",
        "No sides: nobody here could be placed, for want of links between known speakers.",
        "with no sides",
    ),
}
# The clearest first.
VERDICTS = tuple(_VERDICTS)
WITH_CAMPS = ("clear", "several")
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine")
_COUNTED_AS = {"positive": "positive link", "negative": "negative link"}
_PRIORS = {
    "history": "sides in other debates",
    "words": "choice of words",
    "majority": "the larger side",
    "seeds": "your labels",
    "scores": "another system's scores",
    "llm": "a language model's reading",
}
# No side is certain, so no confidence is shown as 1.
SUREST_SHOWN = 0.99


def counted(count: int, noun: str) -> str:
    """As in "1 reply" and "1,200 replies"."""
    return f"{count:,} {_COUNTED_AS.get(noun, noun) if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    noun = _COUNTED_AS.get(noun, noun)
    if noun.endswith("ly"):
        return f"{noun[:-1]}ies"
    return noun if noun.endswith("s") else f"{noun}s"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def side_name(side: str, stance: str | None) -> str:
    return f"Side {side} ({stance})" if stance else f"Side {side}"


def prior_name(prior: str) -> str:
    return _PRIORS.get(prior, prior)


def verdict_name(verdict: str, sides: int) -> str:
    return _VERDICTS[verdict][0].format(sides=_spelt(sides))


def verdict_sentence(verdict: str, sides: int) -> str:
    return sentence_case(_VERDICTS[verdict][1].format(sides=_spelt(sides)))


def overall_verdict(counts: Mapping[str, int], noun: str) -> str:
    """What was found, from the number of units with each verdict. Bad news comes first."""
    sizes = [f"{n:,}" if at else counted(n, noun) for at, n in enumerate(counts.values())]
    listed = "; ".join(f"{n} {_VERDICTS[name][2]}" for n, name in zip(sizes, counts, strict=True))
    if counts.keys() & WITH_CAMPS:
        return f"Found {listed}."
    if "untested" in counts:
        return verdict_sentence("untested", 2)
    return f"No camps were found: {listed}."


def interval(value: float | None, low: float | None, high: float | None) -> str:
    """As in "0.42 [0.35, 0.50]"."""
    if value is None:
        return ""
    return f"{value:z.2f}" + ("" if low is None or high is None else f" [{low:z.2f}, {high:z.2f}]")


def worded(phrase: Callable[..., str | None], *columns: str | pl.Expr) -> pl.Expr:
    """`phrase` of each row of the columns. It is called once for each distinct row."""

    def apply(rows: pl.Series) -> pl.Series:
        table = rows.struct.unnest()
        distinct = table.unique()
        phrases = pl.Series("phrase", starmap(phrase, distinct.iter_rows()), pl.String)
        return table.join(
            distinct.with_columns(phrases), table.columns, nulls_equal=True, maintain_order="left"
        )["phrase"]

    return pl.struct(*columns).map_batches(apply, pl.String)


def _spelt(sides: int) -> str:
    return _NUMBERS[max(0, sides - 2)] if sides - 2 < len(_NUMBERS) else str(sides)
