"""What `compose` prints, and whom it suggests as seeds."""

import shlex

import polars as pl
import pytest

import stanceframe
from tests.debates import posts, stem


def test_the_summary_names_the_reader_the_verdict_and_the_example(cli):
    printed = cli("compose").out
    for phrase in ("reader=table", "Two camps", "Side A", "Side B", "Label first", "bundled"):
        assert phrase in printed


def test_the_summary_says_plainly_when_there_are_no_camps(cli, tmp_path):
    chat = stanceframe.synthetic_debates(500, crossing=None, words=0)
    tiny = posts("ann bob>1 cyd>9", "tiny")
    pl.concat([chat.select(tiny.columns), tiny]).write_csv(tmp_path / "chat.csv")
    printed = cli("compose", tmp_path / "chat.csv", "--recipe", "pooled", "scope=conversation").out
    assert printed.startswith("No camps were found")
    assert "Label first" not in printed
    assert "1 conversation unclear (their sides may be noise)" in printed
    assert "1 too small to tell" in printed
    repairs = cli("compose", tmp_path / "chat.csv", "--json").json["repairs"]
    assert repairs
    assert all(f"{what}: {count}" in printed for what, count in repairs.items())


def test_json_python_and_the_folder_suggest_the_same_five(cli, tmp_path):
    found = cli("compose", "--out", tmp_path, "--json").json
    result = stanceframe.compose()
    assert found == result.summary().to_dict() | {
        key: found[key] for key in ("out", "files", "seconds")
    }
    assert found["out"] == str(tmp_path)
    assert min(found["seconds"][stage] for stage in ("read", "solve", "write")) > 0
    assert sorted(found["files"]) == sorted(each.name for each in tmp_path.iterdir())
    names = result.suggestions()["speaker"].to_list()
    assert names[:5] == found["details"][0]["label_first"]
    assert names == [row["speaker"] for row in found["suggestions"]]
    assert names == pl.read_csv(tmp_path / "seeds.csv")["speaker"].to_list()
    assert len(cli("compose", "--suggest", 2, "--json").json["details"][0]["label_first"]) == 2


def test_suggestions_come_from_both_sides_of_the_largest_group():
    result = stem(posts("xen yul>1 ann bob>3 cyd>4 ann>4 dee>3 eve"))
    assert result.suggestions(3).select("speaker", "side").rows() == [
        ("ann", "A"),
        ("bob", "B"),
        ("cyd", "A"),
    ]
    with pytest.raises(stanceframe.UsageError, match="0 or more"):
        result.suggestions(-1)


def test_the_filled_in_file_and_the_printed_command_name_the_sides(cli, tmp_path):
    table = stanceframe.synthetic_debates(400, 4, 12, topics=2, words=0).drop("quotes")
    table = table.with_columns(speaker="@" + pl.col("speaker"))
    table.drop("stance").write_csv(tmp_path / "posts.csv")
    truth = dict(table.select("speaker", "stance").rows())
    run = tmp_path / "my run"
    command = cli("compose", tmp_path / "posts.csv", "--out", run).out.splitlines()[-1]
    form = pl.read_csv(run / "seeds.csv")
    form.with_columns(stance=pl.col("speaker").str.slice(1).replace(truth)).write_csv(
        run / "seeds.csv"
    )
    filled = (run / "seeds.csv").read_bytes()

    for _ in range(2):
        printed = cli(*shlex.split(command)[1:]).out
        assert "(pro)" in printed
        assert "Label first" not in printed
        assert (run / "seeds.csv").read_bytes() == filled
    assert dict(stanceframe.load(run).speakers.select("speaker", "stance").rows()) == truth


def test_a_name_cannot_drive_the_terminal(cli, tmp_path):
    posts("ann \x1b[2J[bold]bob>1").write_csv(tmp_path / "posts.csv")
    printed = cli("compose", tmp_path / "posts.csv").out
    assert "[bold]bob" in printed
    assert "\x1b" not in printed


def test_threads_with_no_topic_can_be_pooled_under_a_name():
    threads = pl.concat([posts("ann bob>1", "x"), posts("bob cyd>1", "y")])
    (unit,) = stem(threads, scope="topic", reader__pool="parking").summary().details
    assert unit.unit == "parking"
    assert [sorted(side.central_speakers) for side in unit.sides] == [["ann", "cyd"], ["bob"]]


def test_a_thread_is_introduced_by_its_first_line_and_a_topic_by_its_name():
    table = posts("ann bob>1", text=["\nBan cars?\nI think so.", "No."])
    assert stem(table).summary().details[0].opening == "Ban cars?"
    pooled = stem(table, scope="topic", reader__pool="cars").summary()
    assert (pooled.unit_kind, pooled.details[0].opening) == ("topic", "")


def test_debates_are_listed_by_title_and_by_verdict_then_least_polarisation(study):
    assert [list(row.values()) for row in study.summary().unit_rows] == [
        ["Parking fees", "two camps", "0.50 [0.40, 0.60]", 4, "2 : 2"],
        ["New homes", "two camps", "0.70 [0.20, 0.90]", 2, "1 : 1"],
        ["parties", "three camps", "0.30 [0.10, 0.50]", 4, "1 : 1 : 2"],
        ["chat", "unclear", "0.90 [0.80, 1.00]", 2, "1 : 1"],
    ]


def test_the_summary_says_how_evidence_was_read_and_what_was_found(study):
    summary = study.summary()
    assert summary.evidence == [
        "Replies (4): read as opposition (learnt from the data) in 1 network; "
        "ignored (learnt from the data) in 1 network; weight 0.40.",
        "Reposts (1): read as support (by default); weight 1.50.",
        "Choice of words (prior=words): weight 0.01 (none).",
        "Sides in other debates (prior=history): weight 1.10 (strong).",
    ]
    pairs, strongest, time, labels = summary.findings
    assert "in 1 of 2 pairs" in pairs
    assert "“New homes” and “Parking fees”: agreement -0.90 [-1.00, -0.60]" in strongest
    assert "from 2024-05 to 2024-06, 1 speaker changed sides" in time
    assert "contradicts 1 of your labels, most of all for José" in labels


def test_suggestions_put_gain_before_activity_and_pass_over_noise(study):
    form = study.suggestions(2)
    assert form.filter(unit="parking")["speaker"].to_list() == ["cyd", "bob"]
    assert "chat" not in form["unit"]


def test_a_suggestion_comes_with_the_speakers_longest_posts():
    texts = ["Short.", "No.", "The longest\nof all.", "Never.", "Middling.", "Not at all.", "Hm."]
    form = stem(posts("ann bob>1 ann>2 bob>3 ann>4 bob>5 ann>6", text=texts)).suggestions(1)
    assert form.select("speaker", "post_1", "post_2", "post_3").rows() == [
        ("ann", "The longest of all.", "Middling.", "Short.")
    ]
