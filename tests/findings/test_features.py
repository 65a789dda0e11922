import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import stanceframe
from stanceframe.testing.synthetic import synthetic_debates
from tests.debates import posts

DEBATES = synthetic_debates(1200, 6, topics=2, words=0)


@pytest.mark.parametrize(
    "settings", [{}, {"solver": "greedy", "prior": "none", "assessor": "cone"}]
)
def test_every_speaker_gets_the_same_columns_with_side_a_positive(settings):
    result = stanceframe.compose(DEBATES, **settings)
    features = result.features()
    assert features.shape == (result.speakers.height, 13)
    assert np.isfinite(features.drop("unit", "speaker").to_numpy()).all()
    assert (features["side_sign"] > 0).equals(result.speakers["side"].eq_missing("A"))
    leaning = features.group_by("unit").agg(pl.corr("axis_1", "side_sign"))
    assert leaning["axis_1"].min() > 0.5


def test_the_first_axis_is_the_planted_stance_in_a_saved_run_too(tmp_path):
    result = stanceframe.compose(DEBATES)
    joined = result.join(DEBATES, features=True).unique("speaker")
    found = joined.group_by("unit").agg(pl.corr("axis_1", pl.col("stance") == "pro").abs())
    assert found["axis_1"].min() > 0.8
    result.save(tmp_path, report=False)
    assert_frame_equal(stanceframe.load(tmp_path).features(), result.features())


def test_speakers_with_no_link_get_zeros():
    features = stanceframe.compose(posts("ann bob")).features()
    assert not features.drop("unit", "speaker").to_numpy().any()
