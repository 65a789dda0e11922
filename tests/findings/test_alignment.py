import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import stanceframe
from stanceframe import Context
from stanceframe.findings.alignment import MOST_UNITS, alignment_table
from tests.debates import posts
from tests.findings.planted import debate_over_time


def aligned(*camps, context=None):
    """The table for units in which the same speakers are in these camps."""
    sides = pl.concat(
        pl.DataFrame({"unit": f"u{unit:03}", "camp": np.array(each, np.int8)}).with_columns(
            speaker=pl.row_index().cast(pl.String)
        )
        for unit, each in enumerate(camps)
    )
    units = sides.group_by("unit").len("speakers")
    return alignment_table(sides.lazy(), units.lazy(), context or Context())


def test_two_sides_give_their_correlation_with_a_sign():
    one, other = [0] * 12 + [1] * 8, [1] * 10 + [0] * 9 + [1]
    [row] = aligned(one, other).to_dicts()
    assert row["agreement"] == pytest.approx(np.corrcoef(one, other)[0, 1], abs=1e-4)
    assert -1 <= row["agreement_low"] < row["agreement"] < row["agreement_high"] < 0
    assert (row["shared_speakers"], row["pairing"]) == (20, "A=B B=A")
    assert aligned(one, [0] * 20).row(0)[3:] == (None,) * 4


@pytest.mark.parametrize("sides", [2, 3])
@pytest.mark.parametrize("kept", [0, 0.6])
def test_the_interval_covers_the_truth(sides, kept):
    # Each unit keeps some of a common split, so that two of them share `kept` of it.
    rng = np.random.default_rng(0)
    tables = []
    for common in rng.integers(sides, size=(10, 60)):
        noise = rng.integers(sides, size=(12, 60))
        tables.append(aligned(*np.where(rng.random((12, 60)) < kept**0.5, common, noise)))
    table = pl.concat(tables)
    assert ((table["agreement_low"] <= kept) & (kept <= table["agreement_high"])).mean() >= 0.88
    assert (table["agreement_high"] - table["agreement_low"]).mean() < 0.55


def test_three_sides_are_paired_whatever_their_letters():
    camps = np.arange(60) % 3
    [row] = aligned(camps, (camps + 1) % 3).to_dicts()
    assert row["pairing"] == "A=B B=C C=A"
    assert row["agreement_low"] > 0.7


def test_three_camps_line_up_across_two_halves_of_a_debate():
    table = debate_over_time(5, 0, sides=3, crossing=0.1)[0]
    table = table.with_columns(topic=pl.col("conversation_id") % 2)
    result = stanceframe.compose(table, sides=3, builder__kinds="reply=support")
    [row] = result.scan("alignment").collect().to_dicts()
    assert row["agreement_low"] > 0.75
    assert len(row["pairing"].split()) == 3


def test_only_the_largest_units_are_compared():
    context = Context()
    table = aligned([0, 1] * 3, *[[0, 1] * 4] * MOST_UNITS, context=context)
    assert table.height == MOST_UNITS * (MOST_UNITS - 1) // 2
    assert "u000" not in table["unit"]
    assert list(context.notes) == [
        f"alignment compares the {MOST_UNITS} units with the most speakers"
    ]


def test_what_history_lends_is_not_counted_as_alignment():
    """The small unit's sides owe much to the large one's, though its links show the same camps."""
    table = debate_over_time(0, 0)[0]
    topic = pl.when(pl.col("conversation_id") < 12).then(pl.lit("small")).otherwise(pl.lit("large"))
    table = table.with_columns(topic=topic)
    result, alone = (stanceframe.compose(table, prior=each) for each in ("history", "none"))
    [row] = result.scan("alignment").collect().to_dicts()
    sides = result.speakers.pivot("unit", index="speaker", values="side").drop_nulls()
    borrowed = np.corrcoef(sides["small"] == "A", sides["large"] == "A")[0, 1]
    assert 0 < row["agreement_low"] < row["agreement"] < borrowed - 0.1
    assert row["agreement_low"] < abs(alone.scan("alignment").collect()["agreement"][0])
    batched = stanceframe.compose(table, prior="history", batch_size=500)
    assert_frame_equal(batched.scan("alignment"), result.scan("alignment"))


def test_units_that_share_nobody_have_no_table():
    table = pl.concat([posts("a b>1 c>2 d>3 e>4", "one"), posts("f g>1 h>2 i>3 j>4", "two")])
    assert (
        stanceframe.compose(table, scope="conversation").tables
        == stanceframe.compose(table[:5]).tables
    )
