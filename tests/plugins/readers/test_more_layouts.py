"""One thread, as more platforms and exporters write it."""

import json

import polars as pl
import pytest

import stanceframe

NAMES = ["ann", "bo", "cy", "di", "ann", "bo"]
ACCOUNTS = [101 + NAMES.index(name) for name in NAMES]
START = 1709287200


def slack(n):
    mention = f"<@U{ACCOUNTS[n - 1]}> " * (n > 1)
    return {
        "user": f"U{ACCOUNTS[n]}",
        "user_profile": {"display_name": NAMES[n]},
        "text": f"{mention}words {n}",
        "ts": f"{START + n}.000100",
        "thread_ts": f"{START}.000100",
    } | ({"parent_user_id": "U101"} if n else {})


def lemmy(n):
    path = ".".join(map(str, range(n + 2)))
    return {
        "comment": {"id": n + 1, "post_id": 9, "content": f"words {n}", "path": path},
        "creator": {"id": ACCOUNTS[n], "name": NAMES[n]},
        "post": {"id": 9, "name": "Cars", "creator_id": 999, "body": "Close the square?"},
    }


def bilibili(n):
    return {
        "rpid": n + 1,
        "oid": 7,
        "mid": ACCOUNTS[n],
        "parent": n,
        "ctime": START + n,
        "member": {"uname": NAMES[n]},
        "content": {"message": f"words {n}"},
    }


def hacker_news(n):
    return {
        "objectID": str(n + 1),
        "author": NAMES[n],
        "comment_text": f"<p>words {n}</p>",
        "parent_id": n or 99,
        "story_id": 99,
    }


def wordpress(n):
    return {
        "id": n + 1,
        "post": 3,
        "parent": n,
        "author": 0,
        "author_name": NAMES[n],
        "content": {"rendered": f"<p>words {n}</p>"},
    }


def bluesky_table(n):
    address = "at://did:plc:x/app.bsky.feed.post/3k{}".format
    return {
        "uri": address(n),
        "cid": f"bafy{n}",
        "author_handle": NAMES[n],
        "text": f"words {n}",
        "reply_parent_uri": address(n - 1) if n else None,
    }


def discourse_table(n):
    return {
        "id": n + 2,
        "topic_id": 4,
        "post_number": n + 1,
        "reply_to_post_number": n or None,
        "username": NAMES[n],
        "raw": f"words {n}",
    }


def plain(n, **changes):
    return {"id": n + 1, "parent_id": n, "author": NAMES[n], "text": f"words {n}"} | changes


def owners_id_beside_nicknames(n):
    return {"id": n + 1, "parent_id": n, "user_id": 9, "nickname": NAMES[n], "text": f"words {n}"}


def owner_beside_repliers(n):
    return plain(n, author="op", reply_author=NAMES[n])


def addressee_in_a_column(n):
    return plain(n, parent_id=min(n, 1), to_user=NAMES[n - 1] if n else None)


def padded_ids(n):
    return plain(n, id=f"{n + 1:04}")


def parents_in_capitals(n):
    return plain(n, id=f"a{n}f", parent_id=f"A{n - 1}F" if n else None)


def top_comment_as_its_own_parent(n):
    return plain(n, parent_id=1, text=f"@{NAMES[n - 1]} " * (n > 1) + f"words {n}")


@pytest.mark.parametrize("lead", ["'@", "\N{FULLWIDTH COMMERCIAL AT}", "<p>@", "+"])
def test_other_ways_to_name_the_speaker_answered(lead, tmp_path):
    def record(n):
        return plain(n, parent_id=min(n, 1), text=f"{lead}{NAMES[n - 1]} " * (n > 1) + f"words {n}")

    test_each_post_answers_the_one_before(record, tmp_path)


def test_words_may_run_on_from_a_youtube_handle():
    rows = [("@opener", "words"), ("@second", "words"), ("@third_1", "@@secondthat is false")]
    table = pl.DataFrame(rows, ["author", "text"], orient="row").with_columns(
        id=pl.Series(["top", "top.a", "top.b"])
    )
    links = stanceframe.compose(table, recipe="pooled").scan("interactions").collect()
    assert links["target"].to_list() == ["@opener", "@second"]


def test_a_runs_folder_is_named_as_such(tmp_path):
    stanceframe.compose(recipe="greedy-speaker").save(tmp_path, report=False)
    with pytest.raises(stanceframe.InputError, match=r"holds a run's output.*--recipe"):
        stanceframe.compose(tmp_path)


@pytest.mark.parametrize(
    "record",
    [
        *(slack, lemmy, bilibili, hacker_news, wordpress, bluesky_table, discourse_table),
        *(owners_id_beside_nicknames, owner_beside_repliers, addressee_in_a_column),
        *(padded_ids, parents_in_capitals, top_comment_as_its_own_parent),
    ],
)
def test_each_post_answers_the_one_before(record, tmp_path):
    path = tmp_path / "export.json"
    path.write_text(json.dumps([record(n) for n in range(6)]))
    result = stanceframe.compose(path, recipe="pooled", assessor="cone")
    names = {key: name or key for key, name in result.speakers.select("speaker", "name").rows()}
    links = result.scan("interactions").select("source", "target").collect().rows()
    assert [(names[a], names[b]) for a, b in links] == list(zip(NAMES[1:], NAMES, strict=False))
    assert result.summary().details[0].opening == "words 0"
