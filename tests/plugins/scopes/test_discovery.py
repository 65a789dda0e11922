import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from stanceframe import Context, UsageError, compose, create, synthetic_debates
from stanceframe.ingest.units import survey_conversations
from stanceframe_scopes.discovery import naming, reading

FAST = {"recipe": "pooled", "solver": "greedy"}
FILLER = "the and you that not this have but are for with what think just like about".split()  # noqa: SIM905
SUBJECTS = {
    "bikes": ["bicycle", "lanes", "helmet", "traffic", "parking", "cyclists"],
    "wind": ["turbine", "noise", "energy", "birds", "blades", "ridge"],
    "school": ["uniform", "pupils", "teacher", "blazer", "homework", "exams"],
}
CHINESE = {
    "bikes": ["自行车", "头盔", "交通", "停放"],
    "wind": ["风力发电", "噪音", "能源", "鸟类"],
    "school": ["校服", "学生", "老师", "作业"],
}


def planted(subjects=SUBJECTS, threads=8, filler=FILLER, gap=" ", words=8):
    """Threads on each subject, all among the same speakers. `subject` is the truth."""
    rng, rows = np.random.default_rng(0), []
    for subject, own in subjects.items():
        for thread in (f"{subject}{number}" for number in range(threads)):
            for post in range(20):
                text = gap.join(rng.permutation([*rng.choice(filler, words), *rng.choice(own, 2)]))
                parent = f"{thread}.{rng.integers(post)}" if post else None
                speaker = f"s{rng.integers(40)}"
                rows.append((thread, f"{thread}.{post}", parent, speaker, text, subject))
    columns = ["conversation_id", "id", "reply_to", "speaker", "text", "subject"]
    return pl.DataFrame(rows, columns, orient="row")


def grouped(table, scope="topic", **options):
    posts = table.lazy()
    return create("scope", scope, **options).group(survey_conversations(posts), posts, Context())


def members(table, column="unit"):
    """The threads of each unit, by its name."""
    units = table.group_by(column).agg(pl.col("conversation_id").unique())
    return {unit: frozenset(threads) for unit, threads in units.rows()}


def groups(table, *scope, **options):
    return set(members(grouped(table, *scope, **options)).values())


def truth(table, column="subject"):
    return set(members(table, column).values())


def titles(result):
    """The title of each thread's unit."""
    return dict(result.select("conversation_id", "title").rows())


def test_words_find_the_debates_among_the_same_people_and_name_them():
    table = planted()
    result = grouped(table)
    assert set(members(result).values()) == truth(table)
    for subject, words in SUBJECTS.items():
        assert set(titles(result)[f"{subject}0"].split(", ")) <= set(words)
    for unit, title in result.select("unit", "title").rows():
        assert unit == "-".join(title.split(", ")[:2])


def test_a_script_without_spaces_gets_titles_of_whole_words():
    table = planted(CHINESE, filler=list("的了我你是不这就都也很还要在有说"), gap="")
    result = grouped(table)
    assert set(members(result).values()) == truth(table)
    assert set(titles(result)["wind0"].split(", ")) == set(CHINESE["wind"])


def test_chat_joins_no_debate_and_an_odd_thread_stands_alone():
    chat = planted({"chat": FILLER})
    odd = planted({"cake": ["recipe", "sponge", "icing", "oven"]}, threads=1)
    table = pl.concat([planted(), chat, odd])
    result = grouped(table)
    assert truth(planted()) < set(members(result).values())
    assert members(result)["cake0"] == {"cake0"}
    assert odd["text"][0].startswith(titles(result)["cake0"].removesuffix("…"))


@pytest.mark.parametrize("words", [0, 20])
@pytest.mark.parametrize(("threads", "topics"), [(2, 1), (3, 1), (30, 3)])
def test_speakers_find_the_debates_where_words_do_not(threads, topics, words):
    table = synthetic_debates(100 * threads, threads, topics=topics, words=words)
    assert groups(table.drop("topic")) == truth(table, "topic")


@pytest.mark.parametrize("threads", [2, 60])
def test_unrelated_threads_stand_alone_under_their_ids(threads):
    table = synthetic_debates(50 * threads, threads)
    assert members(grouped(table)) == {name: {name} for name in table["conversation_id"]}


def test_a_placeholder_for_deleted_accounts_joins_no_threads():
    table = synthetic_debates(200, 10, words=0)
    deleted = pl.when(pl.int_range(pl.len()) % 2 == 0).then(pl.lit("[deleted]"))
    table = table.with_columns(speaker=deleted.otherwise("speaker"))
    assert compose(table, **FAST).units.height == 10


def test_sub_forums_part_the_same_people_and_name_the_debates():
    table = planted().drop("text").rename({"subject": "subreddit"})
    found = members(grouped(table))
    assert set(found) == set(SUBJECTS)
    assert set(found.values()) == truth(table, "subreddit")
    assert groups(table, forum="none") != truth(table, "subreddit")
    renamed = table.rename({"subreddit": "room"})
    assert groups(renamed, forum="room") == truth(table, "subreddit")
    with pytest.raises(UsageError, match="'rom'; did you mean 'room'"):
        groups(renamed, forum="rom")


def test_a_general_sub_forum_does_not_merge_its_debates():
    table = planted().with_columns(forum=pl.lit("General"))
    assert groups(table) == truth(table)


def test_given_topics_are_kept_unless_the_scope_is_discovered():
    table = planted()
    clash = next(name for name, ids in members(grouped(table)).items() if "wind0" in ids)
    given = {"bikes0", "school0"}
    table = table.with_columns(
        topic=pl.when(pl.col("conversation_id").is_in(given)).then(pl.lit(clash))
    )
    found = members(grouped(table))
    assert found[clash] == given
    assert set(found.values()) == {frozenset(given), *(each - given for each in truth(table))}
    assert len(groups(table, discover=False)) == 23
    assert groups(table, "discovered") == truth(table)


def test_units_do_not_depend_on_row_order_batches_jobs_seed_or_spilling(monkeypatch):
    table = planted()
    expected = grouped(table)
    monkeypatch.setattr(reading, "_PART_POSTS", 100)
    shuffled = table.sample(fraction=1, shuffle=True, seed=1)
    result = compose(shuffled, **FAST, batch_size=100, jobs=2, seed=5)
    assert members(result.posts) == members(expected)
    assert titles(grouped(shuffled)) == titles(expected)


def test_threads_outside_the_sample_are_placed_too(monkeypatch):
    monkeypatch.setattr(reading, "SAMPLE_THREADS", 12)
    table = planted()
    assert groups(table) == truth(table)


@pytest.mark.parametrize("text", [None, "", "!"])
def test_threads_with_no_words_and_no_speakers_stand_alone(text):
    table = planted(threads=1).with_columns(
        text=pl.lit(text, pl.String), speaker=pl.when(subject="wind").then("speaker")
    )
    assert len(groups(table)) == 3


def test_anonymized_output_holds_no_word_of_a_title(tmp_path):
    table = planted().rename({"subject": "forum"})
    table.write_csv(tmp_path / "in.csv")
    command = "compose", "in.csv", "--anonymize", "--out", "run", "--recipe", "pooled"
    done = subprocess.run(
        [sys.executable, "-m", "stanceframe", *command],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    written = [path.read_text() for path in tmp_path.glob("run/*.[cht][sto][vm]*")]
    assert len(written) >= 4
    for word in ("bikes", *SUBJECTS["bikes"]):
        assert not any(word in text for text in (done.stdout, *written))


def test_a_debate_too_large_to_solve_at_once_is_cut_into_parts(monkeypatch):
    monkeypatch.setattr(naming, "_MOST_POSTS", 100)
    result = grouped(planted().drop("text").rename({"subject": "Sub-Forum"}))
    assert [len(members(result)[name]) for name in ("wind", "wind-2")] == [5, 3]
    assert (titles(result)["wind0"], titles(result)["wind7"]) == ("wind", "wind (part 2)")


def test_a_thread_that_stands_alone_keeps_its_own_title():
    table = synthetic_debates(100, 2).with_columns(thread_title="On " + pl.col("conversation_id"))
    assert titles(grouped(table)) == {"c0": "On c0", "c1": "On c1"}


def test_each_language_of_a_mixed_input_has_its_own_debates():
    letters = list("abcdefghijklmnopqrstuvwxyz")
    names = pl.col("conversation_id", "id", "reply_to", "subject")
    ciphered = pl.col("text").str.replace_many(letters, letters[::-1])
    table = planted(filler=FILLER + [word + "s" for word in FILLER], words=40)
    table = pl.concat([table, table.with_columns(names + "'", text=ciphered)])
    assert groups(table) == truth(table)
