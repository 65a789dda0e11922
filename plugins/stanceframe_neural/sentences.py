"""Choose the sentences most likely to say where their speaker stands on a claim.

Texts are matched to a claim by pieces of its words, which needs no stemmer or stop list.
"""

import re

import numpy as np
import polars as pl

from stanceframe import Floats

_STOPS = r".!?\n\u3002\uff01\uff1f\u061f\u0964"
_SENTENCE = rf"[^{_STOPS}]+[{_STOPS}]*"
# Questions are too often rhetorical, and quotations the words of the other side.
_NOT_ASSERTED = r'[?\uff1f\u061f"\u201c\u201d\u201e\u00ab\u00bb\u300c]'
# In bytes, which say about as much in Chinese as in English.
_SHORTEST, _LONGEST = 20, 250
_PIECE, _IDEOGRAPH_PIECE = 4, 2
_IDEOGRAPH = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")
_PER_SPEAKER = 3
_LINK = r"https?://\S+"
_MOST_BYTES_A_CHARACTER = 4
# A sentence's worth is divided by this power of its length.
_LENGTH_PENALTY = 0.25
# In bytes. A shorter sentence gains nothing more from being short.
_FRAGMENT = 60
# People tend to state their view at the start of their first post in a thread.
_OPENING_WORTH = 0.3
_UNASSERTED_WORTH = 0.3


def sentences_of(posts: pl.DataFrame) -> pl.DataFrame:
    """Each speaker's distinct statements, in `text`."""
    text = pl.col("text")
    return (
        posts.with_columns(text.str.extract_all(_SENTENCE))
        .explode("text")
        .with_columns(text.str.strip_chars())
        .filter(text.str.len_bytes().is_between(_SHORTEST, _LONGEST))
        .filter(~text.str.contains(_NOT_ASSERTED))
        .unique(["node", "text"])
    )


def telling(sentences: pl.DataFrame, claim: str, per_side: int) -> pl.DataFrame:
    """Each side's sentences nearest the claim: from its surer speakers, a few from each."""
    texts, words = sentences["text"], words_of(claim)
    # Long words count most. Rare ones would mislead: in a debate, its subject is the common word.
    matched = words_used(texts, words) @ np.array([len(word) for word in words])
    nearness = matched / texts.str.len_bytes().to_numpy() ** _LENGTH_PENALTY
    rank = pl.int_range(pl.len())
    return (
        sentences.with_columns(worth=(pl.Series(nearness) * sentences["trust"]).round(9))
        .filter(pl.col("worth") > 0)
        .sort("worth", "text", "node", descending=[True, False, False])
        .filter(rank.over("node") < _PER_SPEAKER)
        .filter(rank.over("side") < per_side)
    )


def has_words(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(_LINK, "").str.contains(r"\w")


def excerpts(posts: pl.DataFrame, claim: str, size: int) -> pl.DataFrame:
    """Up to `size` bytes of each speaker's sentences as `text`, in the order they were written.

    `relevance` is the largest share of the claim that one of them repeats.
    """
    text, rank = pl.col("text"), pl.int_range(pl.len())
    sentences = (
        posts.drop_nulls("node")
        .unique(["node", "text"], keep="first", maintain_order=True)
        .select(
            "post",
            "node",
            (text.str.replace_all(_LINK, "") + "\n").str.extract_all(_SENTENCE),
            turn=rank.over("node", "thread"),
        )
        .explode("text")
        .filter(text.str.contains(r"\w"))
        .with_columns(text.str.head(size // _MOST_BYTES_A_CHARACTER), place=rank.over("post"))
    )
    words = words_of(claim)
    lengths = np.array([len(word) for word in words])
    relevance = words_used(sentences["text"], words) @ lengths / lengths.sum()
    opening = _OPENING_WORTH / (1 + pl.col("place")) / (1 + pl.col("turn"))
    asserted = pl.when(text.str.contains(_NOT_ASSERTED)).then(_UNASSERTED_WORTH).otherwise(1)
    length = text.str.len_bytes().clip(_FRAGMENT) ** _LENGTH_PENALTY
    worth = ((pl.col("relevance") + opening) * asserted / length).round(9)
    return (
        sentences.with_columns(relevance=relevance)
        .sort(-worth, "post", "place")
        .filter(text.str.len_bytes().cum_sum().over("node") <= size)
        .sort("node", "post", "place")
        .group_by("node", maintain_order=True)
        .agg(text.str.join("").str.strip_chars(), pl.max("relevance"))
    )


def words_of(claim: str) -> list[str]:
    return sorted(set(pl.Series([claim]).str.to_lowercase().str.extract_all(r"\w+")[0]))


def words_used(texts: pl.Series, words: list[str]) -> Floats:
    """For each text and each word, the share of the word's pieces in the text."""
    shares = np.zeros((len(texts), len(words)))
    if not words:
        return shares
    plain = " " + texts.str.to_lowercase().str.replace_all(r"\W+", " ")
    for column, word in enumerate(words):
        pieces = _pieces(word)
        for piece in pieces:
            shares[:, column] += plain.str.contains(piece, literal=True).to_numpy() / len(pieces)
    # An ending such as "tion" is not the word.
    return np.where(shares.round(9) >= 0.5, shares, 0)


def _pieces(word: str) -> list[str]:
    """The leading space lets "gun" match "guns" but not "begun"."""
    word, size = (word, _IDEOGRAPH_PIECE) if _IDEOGRAPH.match(word) else (f" {word}", _PIECE)
    return [word[at : at + size] for at in range(len(word) - size + 1)]
