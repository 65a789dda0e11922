"""The baseline without structure, and input that has no structure to use."""

import numpy as np
import polars as pl
import pytest

import stanceframe

SPEAKERS = 30
WORDS = ("freedom rights choice liberty", "safety children risk harm")


def debate(parents_seed):
    """Speakers' words follow their side. Whom they answer is chance."""
    words, parents = np.random.default_rng(0), np.random.default_rng(parents_seed)
    return pl.DataFrame(
        {
            "id": post,
            "reply_to": int(parents.integers(post)) if post else None,
            "speaker": f"user{post % SPEAKERS}",
            "text": " ".join(words.choice(f"{WORDS[post % 2]} the a is not".split(), 8)),
        }
        for post in range(5 * SPEAKERS)
    )


def by_speaker(result, column):
    return dict(result.speakers.select("speaker", column).rows())


def test_the_words_give_the_sides_whoever_answers_whom():
    one, other = (stanceframe.compose(debate(seed), recipe="text-only") for seed in (1, 2))
    sides = by_speaker(one, "side")
    assert sides == by_speaker(other, "side")
    assert sides["user0"] != sides["user1"]
    assert all(sides[f"user{each}"] == sides[f"user{each % 2}"] for each in range(SPEAKERS))


@pytest.mark.parametrize("prior", ["seeds", "scores"])
def test_a_few_labels_or_scores_spread_through_the_words(prior, tmp_path):
    known = tmp_path / "known.csv"
    pl.DataFrame(
        {"speaker": [f"user{each}" for each in range(10)], "stance": ["pro", "con"] * 5}
    ).write_csv(known)
    settings = {"prior": f"+{prior}", f"prior__{prior}__file": known}
    stances = by_speaker(stanceframe.compose(debate(1), recipe="text-only", **settings), "stance")
    assert [stances[f"user{each}"] for each in range(SPEAKERS)] == ["pro", "con"] * 15
