import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from stanceframe.text import tokens as module
from stanceframe.toolkit import Tokens, Words

TEXTS = st.lists(st.none() | st.text("aZé яЖ 中文กิ_1.,'\n\t😀𠀀", max_size=20), max_size=6)


def series(*texts):
    return pl.Series(texts, dtype=pl.String)


def spelt(*texts, **options):
    words = Words.of(series(*texts), **options)
    spans = zip(words.offsets, words.offsets[1:], strict=False)
    return [words.spellings.gather(words.numbers[start:stop]).to_list() for start, stop in spans]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(TEXTS)
def test_hashed_and_spelt_tokens_are_cut_at_the_same_places(texts):
    lists = pl.select(Words.split(pl.lit(series(*texts)).fill_null(""))).to_series().to_list()
    assert spelt(*texts) == lists
    assert np.diff(Tokens.of(series(*texts)).offsets).tolist() == [len(each) for each in lists]


def test_words_are_folded_and_marks_and_ideographs_stand_alone():
    assert spelt("Cafe\u0301 DON\u2019T!", None, "我不 ok") == [
        ["café", "don", "'", "t", "!"],
        [],
        ["我", "不", "ok"],
    ]


def test_readable_words_stay_whole_and_name_nobody():
    text = "Don\u2019t #Vote pro-life @ann https://example.org/a u/bob"
    assert spelt(text, readable=True) == [["don't", "#vote", "pro-life", ".", ".", "."]]
    words = Words.of(series("ok", "コーヒー"), readable=True)
    assert words.rows.tolist() == [0, 1, 1, 1, 1]
    assert words.unspaced[words.numbers].tolist() == [False, True, True, True, True]


def test_only_the_characters_in_use_are_described_and_the_hashes_do_not_depend_on_it(monkeypatch):
    texts, marks = series("Да, abc", "one 中文 two 😀", "ПРИВЕТ 𠀀"), (np.array([1]), np.array([4]))
    monkeypatch.setattr(module, "_CHARACTERS", np.zeros_like(module._CHARACTERS))
    cold, warm = Tokens.of(texts, *marks), Tokens.of(texts, *marks)
    assert np.count_nonzero(module._CHARACTERS) < 20_000
    assert cold.hashes.tolist() == warm.hashes.tolist()
    assert cold.offsets.tolist() == [0, 3, 8, 10]
    assert cold.marks.tolist() == [4]
