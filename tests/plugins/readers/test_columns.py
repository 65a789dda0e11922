"""Which column of a table is which, and what its cells mean."""

from datetime import datetime

import pandas as pd
import polars as pl
import pytest

import stanceframe
from stanceframe import InputError, UsageError
from tests.debates import edges, stem
from tests.reading import read, repair, write

LONG_ID = "1542657904481796104"


@pytest.fixture
def csv(tmp_path):
    """`csv("id,user 1,ann")` is a file with a row for each word."""
    return lambda rows, name="posts.csv": write(tmp_path, name, rows.replace(" ", "\n"))


@pytest.mark.parametrize(
    "header",
    [
        "ID,Author,Parent ID,thread_id,body",
        "comment_id,user,parent_id,post_id,Comment",
        "tweet_id,screen_name,in_reply_to_status_id,conversation_id,full_text",
        "id,authorDisplayName,parentId,videoId,textOriginal",
    ],
)
def test_the_usual_names_are_understood(tmp_path, header):
    table = read(write(tmp_path, "posts.csv", f"{header},likes\n2,bob,1,t,No,5\n"))
    assert table.to_dicts() == [
        {"id": "2", "speaker": "bob", "reply_to": "1", "conversation_id": "t", "text": "No"}
        | {"likes": "5"}
    ]


def test_two_candidates_are_an_error_that_names_the_setting_that_decides(csv):
    path = csv("id,author,user,parent 1,ann,7,")
    with pytest.raises(InputError, match=r"'author' or 'user'.*reader.speaker="):
        read(path)
    assert read(path, speaker="user").select("speaker", "author").row(0) == ("7", "ann")


def test_parents_that_fit_the_post_numbers_are_not_taken_for_ids(csv):
    header = "id,thread,post_number,author,reply_to"
    path = csv(f"{header} 2,t,1,ann, 3,t,2,bob,1 4,t,3,cy,2 5,t,4,di,3")
    with pytest.raises(InputError, match=r"'id' or 'post_number'.*reader.id="):
        read(path)
    assert edges(stem(path, reader__id="post_number")) == edges(
        stem(csv(f"{header} 2,t,1,ann, 3,t,2,bob,2 4,t,3,cy,3 5,t,4,di,4", "by-id.csv"))
    )


def test_post_numbers_are_no_rival_to_ids_that_fit_as_well(csv):
    path = csv("id,thread,floor,author,reply_to 1,t,1,ann, 2,t,2,bob,1 7,u,1,cy, 8,u,2,di,9")
    assert read(path)["id"].to_list() == ["1", "2", "7", "8"]


def test_a_missing_column_is_named_beside_those_that_there_are(csv):
    path = csv("id,who,parent 1,ann,")
    with pytest.raises(InputError, match=r"no column for speaker.*'who'.*reader.speaker=COLUMN"):
        read(path)
    with pytest.raises(InputError, match="no column 'whom'"):
        read(path, speaker="whom")


@pytest.mark.parametrize("name", ["posts.csv", "posts.jsonl"])
def test_a_long_id_in_a_column_with_blanks_keeps_its_digits(tmp_path, name):
    table = pl.DataFrame({"id": [int(LONG_ID), 2], "user": ["a", "b"]})
    table = table.with_columns(parent=pl.col("id").shift())
    path = write(tmp_path, name, table.write_csv() if "csv" in name else table.write_ndjson())
    assert read(path)["reply_to"].to_list() == [None, LONG_ID]


@pytest.mark.parametrize(
    ("own", "parent"),
    [("12", "12.0"), ("100000", "1e+05"), ("7", "7\xa0"), ("101", "1.01E+02"), ("7", "\uff17")],
)
def test_an_id_matches_as_pandas_r_and_people_write_it(csv, own, parent):
    path = csv(f"id,user,parent {own},ann, 2,bob,{parent}")
    assert edges(stem(path)) == [("bob", "ann", "reply")]


@pytest.mark.parametrize("rounded", ["1.54E+18", "1.542657904481796e+18", "1.23457e+06"])
def test_a_rounded_id_is_an_error_that_names_row_and_column(csv, rounded):
    with pytest.raises(InputError, match=r"row 3, column 'parent'.*lost digits"):
        read(csv(f"id,user,parent {LONG_ID},ann, 2,bob,{rounded}"))


def test_a_long_id_stored_as_a_number_is_an_error(tmp_path):
    columns = {"id": [LONG_ID, "2"], "user": ["ann", "bob"], "parent": [None, float(LONG_ID)]}
    pl.DataFrame(columns).write_excel(tmp_path / "posts.xlsx")
    for data in (tmp_path / "posts.xlsx", pd.DataFrame(columns)):
        with pytest.raises(InputError, match="lost digits"):
            stem(data)


def test_ids_and_names_are_kept_as_typed(csv):
    table = read(csv("id,user,parent 007,NA, 1.0,null,007 1.1,None,1.0 2,=1+1,1.1"))
    assert table["id"].to_list() == ["007", "1.0", "1.1", "2"]
    assert table["speaker"].to_list() == ["NA", "null", "None", "=1+1"]


def test_na_is_no_topic(csv):
    assert read(csv("id,user,parent,topic 1,ann,,NA 2,bo,1,tax"))["topic"].to_list() == [
        None,
        "tax",
    ]


def test_lists_of_quotes_in_a_cell(tmp_path):
    text = 'id,user,parent,quotes,quoted_speakers\n1,a b,,NA,NA\n2,c,,1.0,a b\n3,d,,"[1, 2]",c d\n'
    table = read(write(tmp_path, "posts.csv", text))
    assert table["quotes"].to_list() == [None, ["1"], ["1", "2"]]
    assert table["quoted_speakers"].to_list() == [None, ["a b"], ["c", "d"]]


@pytest.mark.parametrize(
    "time",
    [
        "2024-01-31 14:05:00",
        "2024-01-31T15:05:00+01:00",
        "2024-01-31T14:05:00.000Z",
        "31/01/2024 14:05",
        "1/31/24 2:05 PM",
        "31.01.2024 14:05",
        "January 31, 2024 at 2:05 PM",
        "Wed Jan 31 14:05:00 +0000 2024",
        "1706709900",
        "1706709900000",
        "45322.586806",
    ],
)
def test_spellings_of_a_time(tmp_path, time):
    path = write(tmp_path, "posts.csv", f'id,user,parent,date\n1,a,,"{time}"\n2,b,1,NA\n')
    assert read(path)["timestamp"].to_list() == [datetime(2024, 1, 31, 14, 5), None]


def test_a_date_that_reads_two_ways_is_never_guessed(csv):
    path = csv("id,user,parent,date 1,a,,01/02/2024")
    with pytest.raises(InputError, match=r"row 2.*reader.date_format=day-first"):
        read(path)
    assert read(path, date_format="month-first")["timestamp"].item() == datetime(2024, 1, 2)
    assert read(path, date_format="%d/%m/%Y")["timestamp"].item() == datetime(2024, 2, 1)


def test_an_unreadable_time_is_an_error_unless_the_column_is_set_aside(csv):
    path = csv("id,user,parent,date 1,a,,teatime")
    with pytest.raises(InputError, match=r"'teatime'.*reader.timestamp=none"):
        read(path)
    assert "timestamp" not in read(path, timestamp="none").columns


def test_label_values_are_mapped(csv):
    path = csv("body_parent,body_child,label a,b,0 a,c,2.0 a,d,Disagree a,e,9")
    labels = {"0": "attack", "2": "support", "9": ""}
    assert read(path, labels=labels)["relation"].to_list() == ["attack", "support", "attack", None]
    with pytest.raises(UsageError, match="0=atack"):
        read(path, labels={"0": "atack"})


def test_a_folder_is_read_with_its_partitions_and_without_its_strays(csv, tmp_path):
    csv("id,user,parent 1,ann, 2,bob,1", "topic=guns/part.csv")
    csv("Post_ID,Author,Parent_ID 3,cy, 4,dee,3", "topic=tax/part.csv")
    csv("code,meaning 1,pro", "codebook.csv")
    result = stem(tmp_path, scope="topic")
    assert result.units.select("unit", "posts").rows() == [("guns", 2), ("tax", 2)]
    assert any("codebook.csv" in note for note in result.notes)
    csv("id,user,prent,topic 5,eve,,tax", "typo.csv")
    with pytest.raises(InputError, match=r"typo.csv has no column for reply_to"):
        read(tmp_path)


def test_a_run_saved_inside_the_folder_is_not_read_back(csv, tmp_path):
    csv("id,user,parent 1,ann, 2,bob,1")
    stem(tmp_path).save(tmp_path / "run", report=False)
    assert read(tmp_path).height == 2
    assert not stanceframe.compose(recipe=tmp_path / "run").notes


def test_a_thread_a_file(csv):
    paths = [csv(f"id,user,parent 1,{name}, 2,bob,1", f"{name}.csv") for name in ("ann", "cy")]
    with pytest.raises(InputError, match=r"set reader.conversation_id=file"):
        stem(paths)
    result = stem(paths, reader__conversation_id="file")
    assert result.units["unit"].to_list() == ["ann.csv", "cy.csv"]


def test_a_flat_forum_is_linked_by_its_quotes(csv):
    path = csv("thread,id,user,text t,1,ann,Yes t,2,bob,[quote=ann]Yes[/quote]No")
    with pytest.raises(InputError, match=r"reader.reply_to=none"):
        read(path)
    assert edges(stem(path, reader__reply_to="none")) == [("bob", "ann", "quote")]


def test_praw_tables_of_comments_and_submissions_are_joined(csv):
    comments = csv(
        "id,author,parent_id,link_id,body c1,bob,t3_s,t3_s,No c2,cy,t1_c1,t3_s,Yes "
        "c3,AutoModerator,t1_c2,t3_s,Hello c4,news-ModTeam,t1_c2,t3_s,Removed"
    )
    submissions = csv("id,author,title,selftext s,ann,Ban,Now", "submissions.csv")
    result = stem([submissions, comments])
    assert edges(result) == [("bob", "ann", "reply"), ("cy", "bob", "reply")]
    assert result.posts["id"].to_list() == ["s", "c1", "c2", "c3", "c4"]
    assert (result.units["unit"].item(), repair(result, "bots")) == ("s", 2)
    assert read(submissions)["text"].item() == "Ban\n\nNow"
