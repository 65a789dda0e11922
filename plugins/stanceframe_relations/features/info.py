"""The shape of each message: its size, capitals, negations, punctuation and citations."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from stanceframe import Context
from stanceframe.relations import TEXT_COLUMNS, UNDETERMINED, Extractor, Matrix, Pairs
from stanceframe.toolkit import Words
from stanceframe_relations.words import LANGUAGES, phrases

_QUESTION_MARK = r"[?\u{FF1F}\u{061F}]"
_EXCLAMATION_MARK = r"[!\u{FF01}]"
_FIRST_SENTENCE = r"(?s)^.*?(?:[.!?\u{061F}]\s|[\u{3002}\u{FF01}\u{FF1F}]|$)"
_QUOTATION_MARKS = r'"\u{201C}-\u{201E}\u{AB}\u{BB}\u{300C}\u{300D}'
# Words between quotation marks, or a line that starts with ">".
_QUOTATION = rf"(?m)[{_QUOTATION_MARKS}][^{_QUOTATION_MARKS}]+[{_QUOTATION_MARKS}]|^(?:>|&gt;).+"
_OPENING_CHARACTERS = 40
# Basile et al. have the first four counts of each text, and the citations.
_PUBLISHED_COUNTS = 4


@dataclass(kw_only=True)
class Info(Extractor):
    negations: Annotated[
        tuple[str, ...], f"Negation words, in place of the built-in ones ({', '.join(LANGUAGES)})."
    ] = ()
    extras: Annotated[
        bool, "Add questions, forms of address and the first sentence to the paper's nine counts."
    ] = True

    def extract(self, pairs: Pairs, context: Context) -> Matrix:
        negations, addresses = (phrases(pairs.language, kind) for kind in ("negation", "address"))
        negations = [word.lower() for word in self.negations] or negations
        if not negations and pairs.language != UNDETERMINED:
            context.note(
                f"pairs have no count of negations, as none are known for {pairs.language!r}; "
                "list them with features.info.negations=...",
                len(pairs),
            )
        sides = [_shape(pairs.table[side], negations, addresses) for side in TEXT_COLUMNS]
        if not self.extras:
            sides = [each[:, :_PUBLISHED_COUNTS] for each in sides]
        return np.log1p(np.column_stack([*sides, _citations(pairs)]))


def _shape(texts: pl.Series, negations: list[str], addresses: list[str]) -> Matrix:
    text, lower, first = pl.col("text"), pl.col("lower"), pl.col("first")
    ends_in_question = rf"{_QUESTION_MARK}\s*$"
    counts = {
        "size": text.str.len_chars(),
        "capitals": text.str.extract_all(r"\w*\p{Lu}{2}\w*")
        .list.eval(~pl.element().str.contains(r"\p{Ll}"))
        .list.sum(),
        "negations": _count(lower, negations),
        "punctuation_runs": text.str.count_matches(r"\p{P}{2,}"),
        "questions": text.str.count_matches(_QUESTION_MARK),
        "exclamations": text.str.count_matches(_EXCLAMATION_MARK),
        "quotation_marks": text.str.count_matches(f"[{_QUOTATION_MARKS}]"),
        "addresses": _count(lower, addresses),
        "ends_in_question": text.str.contains(ends_in_question),
        "first_size": first.str.len_chars(),
        "first_is_question": first.str.contains(ends_in_question),
        "first_is_negated": _count(first, negations) > 0,
        "opening_is_negated": _count(lower.str.head(_OPENING_CHARACTERS), negations) > 0,
    }
    table = texts.to_frame("text").with_columns(lower=Words.fold(text))
    table = table.with_columns(first=lower.str.extract(_FIRST_SENTENCE, 0))
    return table.select(**counts).cast(pl.Float64).to_numpy()


def _count(texts: pl.Expr, words: list[str]) -> pl.Expr:
    if not words:
        return pl.repeat(0, pl.len())
    return texts.str.count_matches(rf"\b(?:{'|'.join(map(pl.escape_regex, words))})\b")


def _citations(pairs: Pairs) -> Matrix:
    """How many of the reply's quotations are found, word for word, in its parent."""

    def words(texts: pl.Expr) -> pl.Expr:
        tokens = Words.split(texts, punctuation=False)
        return pl.format(" {} ", tokens.list.join(" "))

    quoted = pl.col("quoted")
    found = (
        pairs.table.select("parent_text", quoted=pl.col("text").str.extract_all(_QUOTATION))
        .with_row_index("row")
        .filter(quoted.list.len() > 0)
        .with_columns(parent_text=words(pl.col("parent_text")))
        .explode("quoted")
        .with_columns(quoted=words(quoted.str.strip_prefix("&gt;")))
        .filter(quoted != "  ", pl.col("parent_text").str.contains(quoted, literal=True))
    )
    traced = pairs.table.get_column("quotes_of_parent", default=pl.zeros(len(pairs), eager=True))
    return (
        np.bincount(found["row"].to_numpy(), minlength=len(pairs)) + traced.cast(float).to_numpy()
    )
