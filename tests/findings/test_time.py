from datetime import datetime

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import stanceframe
from stanceframe import InputError
from stanceframe.findings.switches import find_switches
from tests.debates import column, posts
from tests.findings.planted import debate_over_time


def followed(table, every="quarter", **settings):
    result = stanceframe.compose(table, every=every, jobs=1, **settings)
    return result, result.scan("periods").collect(), result.scan("switches").collect()


@pytest.fixture(scope="module")
def planted():
    table, _, switches = debate_over_time(0)
    return table, switches, *followed(table)


def test_planted_switchers_are_found_with_their_period(planted):
    _, switches, _, _, found = planted
    true = found.filter(pl.col("speaker").is_in(list(switches)))
    assert true.height >= 0.8 * len(switches)
    assert true.height >= 0.9 * found.height
    assert (found["side"] != found["side_before"]).all()
    for speaker, period in true.select("speaker", "period").rows():
        day = switches[speaker]
        assert abs(int(period[:4]) * 4 + int(period[-1]) - day.year * 4 - (day.month + 2) // 3) <= 1


def test_nobody_is_flagged_where_nobody_switches():
    table, active, _ = debate_over_time(1, switching=0, crossing=0.75)
    assert followed(table, "month")[2].height < 0.01 * len(active)


def test_letters_are_the_same_in_every_period(planted):
    table, _, result, periods, found = planted
    assert periods["period"].to_list() == [f"{y}-Q{q}" for y in (2020, 2021) for q in (1, 2, 3, 4)]
    for period, ends, side in (
        (periods[0], "2020-03-31", "side_before"),
        (periods[-1], None, "side"),
    ):
        time = pl.col("timestamp")
        rows = table.filter(time < datetime(2020, 4, 1) if ends else time >= datetime(2021, 10, 1))
        sides = column(result) | dict(found.select("speaker", side).rows())
        letters = [sides[speaker] for speaker in rows["speaker"].unique()]
        sizes = len(letters), letters.count("A"), letters.count("B")
        assert period.select("speakers", "side_a", "side_b").row(0) == sizes


def test_polarisation_follows_the_links_and_not_how_busy_a_period_is():
    def year(number, crossing):
        table = debate_over_time(2, 0, crossing=crossing)[0]
        return table.filter(pl.col("timestamp").dt.year() == number)

    quiet = (pl.col("timestamp").dt.month() <= 6) | (pl.col("conversation_id") % 5 == 0)
    table = pl.concat([year(2020, 0.9).filter(quiet), year(2021, 0.5)])
    periods = followed(table)[1]
    assert periods["polarisation"][:4].min() > 0.55
    assert periods["polarisation"][4:].max() < 0.2
    widths = periods["polarisation_high"] - periods["polarisation_low"]
    assert widths[3] > widths[0]


def test_rows_batches_and_other_units_change_nothing(planted):
    table = planted[0]
    other = debate_over_time(3, posts=500)[0].with_columns(
        pl.col("conversation_id") + 10**6, speaker="x" + pl.col("speaker"), topic=pl.lit("other")
    )
    both = pl.concat([table, other]).sample(fraction=1, shuffle=True, seed=0)
    alone = followed(table, prior="none")[1:]
    for size in (400, None):
        beside = followed(both, prior="none", batch_size=size)[1:]
        for one, each in zip(alone, beside, strict=True):
            assert_frame_equal(one, each.filter(unit="planted"), abs_tol=1e-3)


def test_a_switch_between_two_of_three_sides_is_found():
    table, _, switches = debate_over_time(5, sides=3, crossing=0.1)
    camps = dict(table.select("speaker", "camp").rows())
    nodes = {speaker: node for node, speaker in enumerate(camps)}
    parents = table.select(reply_to=pl.col("id").cast(pl.String), target="speaker")
    links = table.join(parents, on="reply_to").filter(pl.col("speaker") != pl.col("target"))
    ends = pl.concat(
        links.select(
            "timestamp",
            node=pl.col(end).replace_strict(nodes),
            period=pl.col("timestamp").dt.year().cast(pl.Int64),
            thread="conversation_id",
            weight=-1.0,
        )
        for end in ("speaker", "target")
    )
    timeline = find_switches(ends, np.zeros(len(nodes), int), np.array([*camps.values()], np.int8))
    found = set(timeline.switchers)
    assert len(found & {nodes[each] for each in switches}) >= 0.8 * max(len(switches), len(found))
    assert ((timeline.after - timeline.before)[timeline.switchers] % 3 == 1).all()


def test_a_network_of_reposts_is_followed_too():
    table, _, switches = debate_over_time(4, crossing=0.1)
    parents = table.select(reply_to=pl.col("id").cast(pl.String), target="speaker")
    links = table.join(parents, on="reply_to").select(
        "target", "timestamp", source="speaker", kind=pl.lit("repost")
    )
    _, periods, found = followed(links, "year")
    assert periods["polarisation_low"].min() > 0.3
    assert len(set(found["speaker"]) & set(switches)) >= 0.6 * len(switches)
    assert len(set(found["speaker"]) - set(switches)) <= 1


@pytest.mark.parametrize(
    ("every", "names"),
    [
        ("day", ["2020-12-31", "2021-01-04"]),
        ("week", ["2020-W53", "2021-W01"]),
        ("month", ["2020-12", "2021-01"]),
        ("year", ["2020", "2021"]),
    ],
)
def test_periods_are_named_by_the_calendar(every, names):
    times = [datetime(2020, 12, 31)] * 2 + [datetime(2021, 1, 4), None]
    result, periods, found = followed(posts("ann bob>1 cyd>2 ann>3", timestamp=times), every)
    assert periods.select("period", "speakers").rows() == list(zip(names, (2, 1), strict=True))
    assert periods["polarisation"].is_null().all()
    assert found.is_empty()
    assert result.notes["links with no time, left out of the periods"] == 1


def test_input_without_times_is_refused_and_one_without_links_is_not():
    with pytest.raises(
        InputError, match=r"no timestamps; name their column with reader\.timestamp"
    ):
        followed(posts("ann bob>1"))
    assert followed(posts("ann bob", timestamp=datetime(2020, 1, 1)))[1]["speakers"].to_list() == [
        2
    ]


def test_anonymizing_hides_every_name_in_the_new_tables(planted, tmp_path):
    table = planted[0].with_columns(
        speaker="secret " + pl.col("speaker"),
        topic=pl.format("secret {}", pl.col("conversation_id") % 2),
    )
    result = followed(table)[0]
    hidden = result.anonymized()
    hidden.save(tmp_path)
    for name in ("periods", "switches", "alignment"):
        plain, saved = result.scan(name).collect(), stanceframe.load(tmp_path).scan(name).collect()
        assert plain.height
        names = pl.exclude("unit", "other_unit", "speaker")
        assert_frame_equal(plain.select(names), saved.select(names))
    assert hidden.scan("switches").collect()["speaker"][0] in hidden.speakers["speaker"]
    assert not [each.name for each in tmp_path.iterdir() if b"secret" in each.read_bytes()]
    assert "secret" not in str(hidden.features().rows())
