"""What the exports of Reddit, Discourse and ConvoKit mean, and real exports of every platform."""

import json
from datetime import datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import stanceframe
from stanceframe import InputError
from stanceframe_readers.files import zstd
from tests.debates import assert_same, edges, stem
from tests.plugins.readers.loading import corpus_of, links_of
from tests.reading import read, repair, source, write

CASES = Path(__file__).parents[2] / "cases"
SUBMISSION = {"id": "abc", "author": "op", "title": "Ban", "selftext": "Cars", "created_utc": 1}


def comment(own, author, parent, **fields):
    known = {"id": own, "author": author, "parent_id": parent, "link_id": "t3_abc", "body": "No"}
    return known | fields


def test_reddit_joins_comments_to_submissions_that_have_the_same_number(tmp_path):
    write(tmp_path, "RS_2022-01", [SUBMISSION])
    write(tmp_path, "RC_2022-01", [comment("abc", "ann", "t3_abc"), comment("d", "bob", "t1_abc")])
    assert edges(stem(tmp_path)) == [("ann", "op", "reply"), ("bob", "ann", "reply")]


@pytest.mark.parametrize(
    ("parent", "meant"),
    [(int("12z", 36), "t1_12z"), (None, "t3_abc"), ("123", "t1_123"), (int("abc", 36), "t3_abc")],
)
def test_reddit_parents_without_a_kind(tmp_path, parent, meant):
    path = write(tmp_path, "dump.ndjson", [comment("d", "ann", parent), comment("e", "b", "t1_d")])
    assert read(path)["reply_to"].to_list() == [meant, "t1_d"]


def test_reddit_times_as_strings_and_escaped_quotes(tmp_path):
    quoting = comment("e", "bob", "t3_abc", body="&gt; Buses &amp; trams are slower\n\nUntrue")
    quoted = comment("d", "ann", "t3_abc", body="Buses &amp; trams are slower.", created_utc="60")
    path = write(tmp_path, "dump.ndjson", [quoted, quoting])
    assert read(path)["timestamp"][0] == datetime(1970, 1, 1, 0, 1)
    assert edges(stem(path)) == [("bob", "ann", "quote")]


def test_reddit_bots_and_deleted_accounts_make_no_edge(tmp_path):
    names = ["AutoModerator", "DeltaBot", "news-ModTeam", "mine", "[deleted]", "ann"]
    things = [SUBMISSION, *(comment(str(n), name, "t3_abc") for n, name in enumerate(names))]
    result = stem(write(tmp_path, "dump.ndjson", things), reader__bots="mine")
    assert edges(result) == [("ann", "op", "reply")]
    assert (result.posts.height, repair(result, "bots")) == (7, 4)


def test_reddit_more_stubs_are_no_posts(tmp_path):
    def listing(*things):
        children = [{"kind": kind, "data": data} for kind, data in things]
        return {"kind": "Listing", "data": {"after": None, "children": children}}

    more = ("more", {"id": "f", "parent_id": "t1_d", "children": ["f", "g"]})
    replies = listing(("t1", comment("e", "bob", "t1_d", replies="")), more)
    top = listing(("t1", comment("d", "ann", "t3_abc", replies=replies)))
    result = stem(write(tmp_path, "thread.json", json.dumps([listing(("t3", SUBMISSION)), top])))
    assert sorted(result.posts["id"]) == ["t1_d", "t1_e", "t3_abc"]
    assert repair(result, "incomplete") == 1


@pytest.mark.parametrize("step", [1, -1])
def test_of_two_copies_the_one_from_before_the_deletion_is_kept(tmp_path, step):
    copies = [comment("d", "ann", None), comment("d", "[deleted]", None, body="[deleted]")]
    table = read(write(tmp_path, "dump.ndjson", copies[::step]))
    assert table.select("speaker", "text").rows() == [("ann", "No")]


def test_reddit_half_an_emoji_and_a_choice_of_subreddits(tmp_path):
    things = [comment(name, "ann", None, subreddit=name, body="a \ud83d") for name in ("A", "B")]
    table = read(write(tmp_path, "dump.ndjson", things), reader="reddit", subreddits=["r/b"])
    assert table.select("id", "text").rows() == [("t1_B", "a \ufffd")]
    with pytest.raises(InputError, match=r"no posts in .* that match reader\.subreddits"):
        read(tmp_path / "dump.ndjson", reader="reddit", subreddits=["c"])


def test_a_dump_with_a_2_gib_window_streams_and_one_cut_short_is_an_error(tmp_path):
    path = tmp_path / "RC_2022-01.zst"
    for frame in range(2):
        with zstd.open(path, "at", options={zstd.CompressionParameter.window_log: 31}) as dump:
            for number in range(500):
                print(json.dumps(comment(f"{frame}x{number}", "ann", None)), file=dump, flush=True)
    with pytest.raises(zstd.ZstdError):
        zstd.decompress(path.read_bytes())
    assert read(path).height == 1000
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="cut short"):
        read(path)


def test_reddit_a_tree_under_its_submission_needs_no_ids_of_parents(tmp_path):
    answer = {"id": "e", "author": "bob", "body": "Yes"}
    tree = [{"id": "d", "author": "ann", "body": "No", "replies": [answer]}]
    path = write(tmp_path, "post.json", [SUBMISSION | {"subreddit": "town", "comments": tree}])
    assert read(path).select("conversation_id", "id", "reply_to", "subreddit").rows() == [
        ("t3_abc", "t3_abc", None, "town"),
        ("t3_abc", "t1_d", "t3_abc", "town"),
        ("t3_abc", "t1_e", "t1_d", "town"),
    ]


def test_reddit_never_drops_nested_comments_that_it_cannot_place(tmp_path):
    path = write(tmp_path, "a.json", [SUBMISSION | {"comments": [{"author": "ann", "body": "No"}]}])
    with pytest.raises(InputError, match="nested comment has no id"):
        read(path)


def test_reddit_markdown_and_placeholders(tmp_path):
    posts = corpus_of(CASES / "reddit-markdown.ndjson").posts
    assert posts["text"].to_list()[1:] == [
        "No they will not.",
        None,
        "one\n\n\n\ntwo",
        "\\> Cars ruin the old town.\n\nNonsense.",
    ]


def test_a_reddit_dump_as_a_data_frame_reads_as_the_file_does():
    path = CASES / "reddit-markdown.ndjson"
    expected = stem(path)
    for frame in (pl.read_ndjson(path), pd.read_json(path, lines=True)):
        assert_same(stem(frame), expected)


def discourse_post(number, name, cooked="<p>Yes</p>", **fields):
    return {"topic_id": 5, "post_number": number, "username": name, "cooked": cooked} | fields


def test_discourse_pages_that_overlap_give_each_post_once(tmp_path):
    posts = [
        discourse_post(1, "ann"),
        discourse_post(2, "bob"),
        discourse_post(3, "cy", reply_to_post_number=2),
        discourse_post(4, "ann", post_type=3),
    ]
    for start in (0, 1):
        page = {"post_stream": {"posts": posts[start : start + 3], "stream": [*range(9)]}}
        write(tmp_path, f"page-{start}.json", [page])
    result = stem(tmp_path)
    assert edges(result) == [("bob", "ann", "reply"), ("cy", "bob", "reply")]
    assert [repair(result, each) for each in ("repeated", "notices", "incomplete")] == [2, 1, 1]


def test_discourse_link_previews_are_neither_words_nor_quotes(tmp_path):
    preview = '<aside class="onebox"><h3>News</h3><blockquote>Big</blockquote></aside>'
    path = write(tmp_path, "a.json", [discourse_post(1, "ann", f"{preview}<p>See &lt;b&gt;</p>")])
    assert read(path)["text"].item() == "See <b>"


def test_discourse_markup():
    corpus = corpus_of(CASES / "discourse-markup")
    assert [link for link in links_of(corpus) if link[2] == "quote"] == [("dan", "bob", "quote")]
    assert corpus.posts["text"].to_list() == [
        "Close the bridge?\n\nThe bridge should be closed to all cars",
        "Shops on the far bank would lose their trade",
        "see this link",
        None,
        None,
        ":-1:",
        "> mean(x)\n[1] 3",
        "A title\n\nA second topic about the bridge",
        "Wrong.",
    ]


@pytest.mark.parametrize("case", ["two-forums", "two-corpora"])
def test_sites_with_the_same_ids_stay_apart(case):
    corpus = corpus_of(CASES / case)
    assert corpus.posts.height == 6
    assert [link[:2] for link in links_of(corpus)] == [
        ("ann", "bob"),
        ("bob", "ann"),
        ("yan", "xia"),
        ("zed", "yan"),
    ]


def test_a_later_page_joins_its_own_site_and_namesakes_are_two_people(tmp_path):
    pages = {
        "1.json": [(1, "ann"), (2, "admin")],
        "2.json": [(1, "xia"), (2, "yan"), (3, "admin"), (4, "system")],
        "0.json": [(5, "yan"), (6, "xia")],
        "3.json": [(3, "ann"), (4, "system")],
    }
    for name, posts in pages.items():
        write(tmp_path, name, [discourse_post(*each) for each in posts])
    assert [link[:2] for link in links_of(corpus_of(tmp_path))] == [
        ("admin (site 1)", "ann"),
        ("admin (site 2)", "xia"),
        ("yan", "xia"),
        ("yan", "xia"),
    ]


def test_avatars_tell_discourse_sites_apart_and_a_renamed_user_does_not(tmp_path):
    for name in ("ann", "anna"):
        write(tmp_path / "one", f"{name}.json", [discourse_post(1, name, user_id=7)])
    assert read(tmp_path / "one").height == 1
    for number, host in enumerate(["a.example", "b.example"], 1):
        post = discourse_post(number, "ann", avatar_template=f"/user_avatar/{host}/ann/1.png")
        write(tmp_path / "two", f"{host}.json", [post])
    assert read(tmp_path / "two")["conversation_id"].to_list() == ["5 (site 1)", "5 (site 2)"]


def test_convokit_missing_speakers_join_no_threads():
    corpus = corpus_of(CASES / "convokit-missing")
    assert (corpus.posts.height, corpus.speakers.height, corpus.links.height) == (6, 4, 0)


@pytest.mark.parametrize(
    ("case", "options", "incomplete"),
    [
        ("post-with-comments.json", {}, 0),
        ("twitter-v1.jsonl", {}, 0),
        ("academictwitter.json", {}, 0),
        ("cut-off-last-line.jsonl", {"partial": True}, 0),
        ("bluesky-snake-case.json", {}, 1),
        ("bluesky-thread-v2.json", {}, 0),
    ],
)
def test_one_thread_in_each_layout(case, options, incomplete):
    corpus = corpus_of(CASES / case, **options)
    assert (corpus.posts.height, corpus.speakers.height, corpus.links.height) == (6, 4, 5)
    assert repair(source(CASES / case, **options), "incomplete") == incomplete
    assert options or not corpus.posts["timestamp"].has_nulls()


def test_convokit_older_names_titles_topics_and_labels(tmp_path):
    utterances = [
        {"id": own, "root": 1, "user": name, "reply-to": parent, "text": "Yes", "meta": meta}
        for own, name, parent, meta in [(1, "ann", None, {}), (2, "bob", 1, {"Stance": "Con"})]
    ]
    write(tmp_path, "utterances.jsonl", utterances)
    side_file = write(tmp_path, "conversations.json", [{"1": {"title": "Ban", "topic": "cars"}}])
    assert source(side_file).reader == "convokit"
    assert read(tmp_path).select("speaker", "reply_to", "text", "topic", "stance").rows() == [
        ("ann", None, "Ban\n\nYes", "cars", None),
        ("bob", "1", "Yes", "cars", "con"),
    ]


# Counted in the files: lines, distinct ids, or as the data's README says.
@pytest.mark.parametrize(
    ("sample", "posts"),
    [
        ("reddit/thread.json", 477),
        ("reddit/dump-2009.ndjson", 10),
        ("reddit", 477 + 10 + 100 + 10),
        ("convokit", 1519),
        # 100 lines, less 47 reposts, and the 30 posts that these repeat.
        ("x/pages.jsonl", 83),
        ("x/flat.jsonl", 83),
        ("bluesky/thread.json", 171),
        ("discourse", 29),
    ],
)
def test_compose_needs_no_setting_for_a_real_export(cli, real_data, tmp_path, sample, posts):
    ran = cli("compose", real_data / "exports" / sample, "--out", tmp_path / "run")
    assert ran.code == 0, ran.err
    assert f"reader={sample.partition('/')[0]}" in ran.out
    assert stanceframe.load(tmp_path / "run").posts.height == posts


def test_x_pages_and_flattened_posts_agree(real_data):
    pages, flat = (stem(real_data / "exports/x" / name) for name in ("pages.jsonl", "flat.jsonl"))
    assert edges(pages) == edges(flat) != []
