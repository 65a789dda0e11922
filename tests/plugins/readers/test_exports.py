"""Real tools' exports, as synthetic files, give the right graph with no setting."""

import gzip
import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from stanceframe import InputError
from tests.debates import stem
from tests.reading import read, repair, source, write

CASES = Path(__file__).parents[2] / "cases"
PEOPLE = ["ann", "bo", "cy", "di", "ann", "bo"]
THREAD = [("ann", "di"), ("bo", "ann"), ("bo", "ann"), ("cy", "bo"), ("di", "cy")]
# Each post's number, its author, the author's account, and the number of its parent.
POSTS = [(n, who, str(101 + PEOPLE.index(who)), n - 1) for n, who in enumerate(PEOPLE, 1)]


def graph(data, **options):
    return stem(data, **{f"reader__{name}": value for name, value in options.items()})


def counts(result):
    authors = set(result.posts["speaker"]) & set(result.speakers["speaker"])
    return result.posts.height, len(authors), result.interactions.height


def named_links(result):
    """By the names that users see, without what sets platforms apart."""
    names = result.run.dataset.source.names
    shown = pl.col("source", "target").replace(
        {} if names is None else dict(names.collect().rows())
    )
    return sorted(
        result.interactions.select(shown.str.to_lowercase().str.extract("([a-z]+)")).rows()
    )


@pytest.mark.parametrize(
    "case",
    [
        "4cat-bluesky.csv",
        "4cat-telegram.csv",
        "discord.json",
        "disqus.xml",
        "github-issue.json",
        "list.mbox",
        "mail-table.csv",
        "nested-own-parent.json",
        "parent-is-a-name.csv",
        "reddit-posts-body",
        "redditextractor.csv",
        "relative-times.csv",
        "some-thread-ids.csv",
        "speaker-only-target.csv",
        "twarc-csv.csv",
        "vosonsml-reddit.csv",
        "youtube-comment-downloader.json",
        "youtube-mentions.csv",
        "yt-dlp.info.json",
    ],
)
def test_the_thread_is_read_with_no_setting(case):
    result = graph(CASES / case)
    assert (counts(result), named_links(result)) == ((6, 4, 5), THREAD)


@pytest.mark.parametrize(
    ("case", "options", "right"),
    [
        ("post-author-beside-comment-author.csv", {}, (5, 4, 4)),
        ("reddit-u-prefix.csv", {}, (7, 3, 1)),
        ("reddit-none.csv", {}, (7, 3, 1)),
        ("telegram-same-name.json", {}, (6, 4, 5)),
        ("telegram-two-chats", {}, (6, 4, 4)),
        ("4cat-redacted.csv", {}, (6, 0, 0)),
        ("mediacrawler.csv", {}, (6, 4, 5)),
        ("mastodon-context.json", {}, (5, 3, 4)),
        ("reddit-posts-body/comments.csv reddit-posts-body/posts.csv", {}, (6, 4, 5)),
        ("4cat-telegram.csv", {"speaker": "author"}, (6, 4, 5)),
        ("redditextractor.csv", {"reply_to": "none", "conversation_id": "url"}, (6, 4, 5)),
        ("cut-off-last-line.jsonl", {"partial": True}, (6, 4, 5)),
    ],
)
def test_posts_speakers_and_links(case, options, right):
    assert counts(graph([CASES / name for name in case.split()], **options)) == right


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("parent-rounded.csv", "row 3, column 'in_reply_to_status_id'.*lost digits"),
        ("speakers-rounded.csv", "row 2, column 'speaker'.*lost digits"),
        ("parent-is-text.csv", "no parent matches an id"),
        ("one-stray-byte.csv", "line 109 is not text in UTF-8"),
        ("cut-off-last-line.jsonl", "line 7 is cut short.*reader.partial=true"),
    ],
)
def test_what_would_give_a_wrong_graph_is_refused(case, cause):
    with pytest.raises(InputError, match=cause):
        graph(CASES / case)


@pytest.mark.parametrize(
    ("case", "name"), [("anonymous.csv", "Anonymous"), ("speaker-error-cell.csv", "#NAME?")]
)
def test_a_placeholder_is_nobody_unless_it_is_kept(case, name):
    assert name not in graph(CASES / case).speakers["speaker"]
    assert name in graph(CASES / case, keep=name).speakers["speaker"]


def test_letter_case_makes_no_second_speaker():
    assert counts(graph(CASES / "letter-case.csv"))[1] == 19


def test_an_opening_post_gives_its_comments_their_topic(tmp_path):
    path = write(tmp_path, "a.json", json.dumps(DOCUMENTS["opener-holds-comments"]))
    result = stem(path, scope="topic", reader__topic="title")
    assert result.units.select("topic", "posts").rows() == [("Close the square?", 6)]


def test_a_row_of_totals_is_left_out_and_counted():
    found = source(CASES / "totals-row.csv")
    assert (found.table.collect().height, repair(found, "totals")) == (75, 1)


def test_an_error_cell_is_empty():
    assert read(CASES / "error-cell.xlsx")["text"].to_list() == ["hi", None, "x"]


def test_relative_times_are_noted():
    assert any("days ago" in note for note in graph(CASES / "relative-times.csv").notes)


def test_formatted_text_is_plain():
    assert read(CASES / "telegram-same-name.json")["text"][3] == "That town has a tram."
    assert read(CASES / "mastodon-context.json")["text"][2] == "That town has a tram."


def youtube_comment(n, who, account, parent):
    words = f"@{PEOPLE[parent - 1]} No." if parent > 1 else "Yes."
    snippet = {"authorDisplayName": f"@{who}", "authorChannelId": {"value": f"UC{account}"}}
    snippet |= {"textDisplay": words, "publishedAt": f"2025-03-01T10:0{n}:00Z"}
    return {
        "id": f"Ug.{n}" if parent else "Ug",
        "snippet": snippet | {"parentId": "Ug"} if parent else snippet,
    }


def youtube_page():
    top, *replies = (youtube_comment(*post) for post in POSTS)
    snippet = {"videoId": "v", "topLevelComment": top}
    thread = {"id": "Ug", "snippet": snippet, "replies": {"comments": replies}}
    return {"kind": "youtube#commentThreadListResponse", "pageInfo": {}, "items": [thread]}


def tiktok_page():
    top, *replies = (
        {"cid": str(n), "aweme_id": "77", "text": "No", "user": {"uid": account, "unique_id": who}}
        | {"reply_id": "1" if parent else "0", "reply_to_reply_id": str(parent * (parent > 1))}
        for n, who, account, parent in POSTS
    )
    return {"comments": [top | {"reply_comment": replies}], "cursor": 20}


def comments(first=1, **more):
    return [
        {
            "comment_id": n,
            "user": {"id": account, "name": who},
            "body": "No",
            "parent_id": parent if n > first else None,
        }
        | more
        for n, who, account, parent in POSTS[first - 1 :]
    ]


def telegram(number, posts):
    messages = [
        {"id": n, "type": "message", "from": who, "from_id": f"user{account}", "text": "No"}
        | ({"reply_to_message_id": parent} if parent else {})
        for n, who, account, parent in posts
    ]
    joined = {"id": 99, "type": "service", "actor": "ed", "text": ""}
    return {"name": "Town", "id": number, "messages": [joined, *messages]}


OPENER = {"id": 3, "author": "ann", "title": "Close the square?"}
USERS = [{"id": account, "username": who} for _, who, account, _ in POSTS]
DOCUMENTS = {
    "youtube-api": youtube_page(),
    "youtube-pages": [youtube_page(), youtube_page()],
    "tiktok": tiktok_page(),
    "opener-holds-comments": OPENER | {"comments": comments(2)},
    "opener-beside-comments": {"post": OPENER, "comments": comments(2)},
    "opener-beside-replies": {"post": OPENER, "replies": comments(2)},
    "two-lists": {"posts": [OPENER], "comments": comments(2, post_id=3)},
    "several-lists": {"users": USERS * 2, "data": {"list": comments()}},
    "telegram-account": {"about": "", "chats": {"list": [telegram(5, POSTS)]}},
    "by-id": {f"c{each['comment_id']}": each for each in comments()},
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_nested_json(tmp_path, name):
    result = graph(write(tmp_path, "a.json", json.dumps(DOCUMENTS[name], indent=1)))
    assert (counts(result), named_links(result)) == ((6, 4, 5), THREAD)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "id,authorName,authorChannelId,isReplyTo,isReplyToName",
            "{n},{who},UC{account},{parent},x",
        ),
        ("CommentID,AuthorDisplayName,AuthorChannelID,ParentID", "{n},{who},UC{account},{parent}"),
        ("cid,uniqueId,uid,repliesToId,videoWebUrl", "{n},{who},{account},{parent},v"),
        ("id,author,author_name,parent", "{n},{who},X,{parent}"),
        ("id,id_str,user.id,user.screen_name,reply_to_id_str", "9,{n},{account},{who},{parent}"),
        ("id,post_id,author,user,parent", "{n},p,op,{who},{parent}"),
        ("id,message_id,user,parent", "x{n},{n},{who},{parent}"),
        ("id,author_id,author.id,author,parent", "{n},{account},{account},{who},{parent}"),
        ("comment_id,user,parent,date,time", "{n},{who},{parent},2025-03-01,10:0{n}"),
        ("id,uid,author,parent", "{n},{n},{who},{parent}"),
        ("id,user,reply_user,user_comment,parent", "{n},{who},x{n},No {n},{parent}"),
        ("id,user,parent", "{n},\"{{'id': {account}, 'login': '{who}', 'n': {n}}}\",{parent}"),
        ("thread,id,user", "t,1{path},{who}"),
    ],
)
def test_columns_side_by_side(tmp_path, header, row):
    rows = (
        row.format(n=n, who=who, account=account, parent=parent or "", path=".1" * parent)
        for n, who, account, parent in POSTS
    )
    result = graph(write(tmp_path, "a.csv", "\n".join([header, *rows])))
    assert (counts(result), named_links(result)) == ((6, 4, 5), THREAD)


def test_a_thread_with_no_comments_keeps_its_opening_post(tmp_path):
    threads = [OPENER | {"id": 8, "comments": []}, OPENER | {"comments": comments(2)}]
    write(tmp_path, "a.json", json.dumps(threads))
    write(tmp_path, "b.json", json.dumps(OPENER | {"id": 9, "comments": []}))
    assert counts(graph(tmp_path)) == (8, 4, 5)


def test_guests_who_share_an_id_go_by_their_names(tmp_path):
    rows = "id,user_id,author,parent\n1,7,ann,\n2,0,bo,1\n3,0,cy,2\n4,,di,3\n"
    assert read(write(tmp_path, "a.csv", rows))["speaker"].to_list() == ["7", "bo", "cy", "di"]


@pytest.mark.parametrize(
    ("openers", "replies"),
    [
        (
            "url,author,title,text,comments\nu,ann,Close?,Now,2\n",
            "url,author,score,comment,comment_id\nu,bo,1,No,1\nu,cy,1,Yes,1_1\n",
        ),
        (
            "note_id,creator_hash,content\n7,ann,Close?\n",
            "comment_id,note_id,parent_comment_id,creator_hash,content\n8,7,8,bo,No\n9,7,8,cy,Yes\n",
        ),
        (
            "id,author,title,selftext\nabc,ann,Close?,Now\n",
            "id,link_id,parent_id,author\nabc,t3_abc,t3_abc,bo\nd,t3_abc,t1_abc,cy\n",
        ),
    ],
    ids=["redditextractor", "mediacrawler", "one-number-for-both"],
)
def test_opening_posts_in_a_table_of_their_own(tmp_path, openers, replies):
    write(tmp_path, "threads.csv", openers)
    write(tmp_path, "comments.csv", replies)
    write(tmp_path, "users.csv", "id,username\n7,zed\n")
    assert named_links(graph(tmp_path)) == [("bo", "ann"), ("cy", "bo")]


@pytest.mark.parametrize(
    "content",
    [
        "id,author_id,referenced_tweets.replied_to.id,referenced_tweets.retweeted.id,text\n"
        "1,ann,,,Yes\n2,bo,,1,Yes\n",
        "tweet_id,user_id,screen_name,reply_to,text\n1,ann,A,,Yes\n2,bo,B,,RT @A: Yes\n",
        [
            {"id": n, "account": {"id": who}, "content": "Yes", "reblog": reblog}
            | {"in_reply_to_id": None, "in_reply_to_account_id": None}
            for n, who, reblog in [(1, "ann", None), (2, "bo", {"id": 1, "account": {"id": "ann"}})]
        ],
    ],
    ids=["twarc-csv", "rt", "mastodon"],
)
def test_a_repost_is_a_link_and_nobodys_words(tmp_path, content):
    found = source(write(tmp_path, "export", content))
    assert found.table.select("speaker").collect().rows() == [("ann",)]
    assert found.links.select("source", "target", "kind").collect().rows() == [
        ("bo", "ann", "repost")
    ]


def test_a_reply_to_another_chat_has_no_parent_here(tmp_path):
    chat = telegram(5, POSTS)
    chat["messages"][-1]["reply_to_peer_id"] = "channel9"
    assert counts(graph(write(tmp_path, "a.json", json.dumps(chat)))) == (6, 4, 4)


def test_discords_bots_notices_and_deleted_accounts_make_no_link(tmp_path):
    export = json.loads((CASES / "discord.json").read_text())
    _, second, _, fourth, _, last = export["messages"]
    second["author"]["isBot"] = True
    fourth["author"]["name"] = "Deleted User"
    last["type"] = "ChannelPinnedMessage"
    assert counts(graph(write(tmp_path, "a.json", json.dumps(export)))) == (5, 2, 0)


def test_mail_as_archives_write_it(tmp_path):
    text = (CASES / "list.mbox").read_text()
    text = text.replace("Bo <bo@example.org>", "bo at example.org (=?utf-8?q?B=C3=B6?=)")
    text = text.replace("In-Reply-To: <m2@", "References: <m1@example.org>\n <m2@")
    for who in ("cy", "di"):
        text = text.replace(f" <{who}@example.org>", " via Town <town@example.org>")
    result = graph(write(tmp_path, "2025-March.txt.gz", gzip.compress(text.encode())))
    assert counts(result) == (6, 4, 5)
    assert ("bo@example.org", "Bö") in result.run.dataset.source.names.collect().rows()


def test_nested_records_in_a_data_frame():
    records = json.loads((CASES / "discord.json").read_text())["messages"]
    for frame in (pd.DataFrame(records), pd.json_normalize(records), pl.DataFrame(records)):
        assert named_links(graph(frame)) == THREAD


def test_all_unclear_columns_are_in_one_message(tmp_path):
    path = write(tmp_path, "a.csv", "n,author,user,body,content\n1,a,b,c,d\n")
    with pytest.raises(
        InputError, match=r"id, reply_to.*'author' or 'user'.*'body' or 'content'"
    ) as error:
        read(path)
    assert "=none" not in str(error.value) and "=author" not in str(error.value)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "Dear all,\nthe square is closed.\nAnn\n", "unknown format"),
        ("a.json", '{"a": 1, "b": [2]}', "unknown layout"),
        ("a.xml", "<plan><step>1</step></plan>", "XML in an unknown format"),
        ("a.xls", "<!DOCTYPE html><html><table>", "web pages are not read"),
        ("a.pdf", "%PDF-1.7", "PDF files are not read"),
        ("a.csv", "id,user,parent\n1,Иван,\n".encode("cp1251"), "line 2.*reader.encoding"),
    ],
)
def test_an_unknown_format_is_named_so(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(write(tmp_path, name, content))
