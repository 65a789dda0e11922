"""Stock phrases of assent, dissent and the like, which a few labelled pairs cannot teach."""

from functools import cache

import numpy as np
import polars as pl

from stanceframe import Context
from stanceframe.relations import UNDETERMINED, Extractor, Matrix, Pairs
from stanceframe.toolkit import Words
from stanceframe_relations.terms import listed, tokenised
from stanceframe_relations.words import LANGUAGES, phrases

KINDS = (
    *("assent", "dissent", "contrast", "addition", "reason", "praise"),
    *("scorn", "doubt", "asking", "self", "others"),
)
# A phrase this many bytes into the spaced text counts half. A reply's very first words tell most.
_FADES = {"text": (3, 120), "parent_text": (24,)}


class Cues(Extractor):
    """Counts each of the `KINDS`: at the reply's start, in all the reply, and in the parent."""

    def extract(self, pairs: Pairs, context: Context) -> Matrix:
        counts = np.zeros((len(pairs), sum(map(len, _FADES.values())) * len(KINDS)))
        if pairs.language in LANGUAGES:
            tokens = tokenised(pairs)
            counts = np.hstack([_count(tokens[side], pairs.language) for side in _FADES])
        elif pairs.language != UNDETERMINED:
            context.note(
                f"features 'cues' adds nothing in {pairs.language!r}: "
                f"it has phrases only for {', '.join(LANGUAGES)}"
            )
        return np.log1p(counts)


def _count(tokens: pl.Series, language: str) -> Matrix:
    kinds, texts = _kinds(language), _spaced(tokens)
    patterns = list(kinds)
    found = listed(texts.str.extract_many(patterns, leftmost=True))
    offsets = listed(texts.str.find_many(patterns, leftmost=True))["term"].to_numpy()
    columns = found["term"].replace_strict(kinds, return_dtype=pl.Int64).to_numpy()
    cells, size = found["row"].to_numpy() * len(KINDS) + columns, len(texts) * len(KINDS)
    sums = (np.bincount(cells, 1 / (1 + offsets / fade), size) for fade in _FADES[tokens.name])
    return np.hstack([each.reshape(-1, len(KINDS)) for each in sums])


@cache
def _kinds(language: str) -> dict[str, int]:
    """Each phrase's kind. The longest come first, so that "not true" hides "true"."""
    kinds: dict[str, int] = {}
    for column, kind in enumerate(KINDS):
        tokens = pl.select(Words.split(pl.lit(pl.Series(phrases(language, kind))))).to_series()
        kinds |= dict.fromkeys(_spaced(tokens), column)
    return dict(sorted(kinds.items(), key=lambda item: -len(item[0])))


def _spaced(tokens: pl.Series) -> pl.Series:
    """Each token has a space of its own on both sides, so that neighbours can both match."""
    return " " + tokens.list.join("  ") + " "
