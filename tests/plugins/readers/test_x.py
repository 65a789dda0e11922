"""What X's exports mean."""

from datetime import datetime
from pathlib import Path

import pytest

from stanceframe import InputError
from tests.debates import edges, stem
from tests.plugins.readers.loading import corpus_of, links_of
from tests.reading import read, repair, source, write

CASES = Path(__file__).parents[2] / "cases"


def tweet(own, author, text="Yes", **references):
    return {"id": own, "author_id": author, "conversation_id": "1", "text": text} | {
        "referenced_tweets": [{"type": kind, "id": other} for kind, other in references.items()]
    }


def test_a_repost_is_a_link_and_absent_posts_name_their_authors(tmp_path):
    tweets = [
        tweet("1", "10"),
        tweet("2", "20", retweeted="1", quoted="8") | {"in_reply_to_user_id": "10"},
        tweet("3", "30", "@ann @bob Fish &amp; chips", replied_to="9"),
        tweet("4", "40", quoted="8") | {"note_tweet": {"text": "All of a long post"}},
    ]
    page = {"data": tweets, "includes": {"tweets": [tweet("8", "80"), tweet("9", "90")]}}
    path = write(tmp_path, "pages.jsonl", [page])
    result = stem(path)
    assert edges(result) == [("30", "90", "reply"), ("40", "80", "quote")]
    assert ("20", "10", "repost") in links_of(corpus_of(path))
    assert read(path)["text"].to_list() == ["Yes", "Fish & chips", "All of a long post"]


def test_without_authors_says_what_to_export(tmp_path):
    path = write(tmp_path, "a.json", [{"data": [{"id": "1", "edit_history_tweet_ids": ["1"]}]}])
    with pytest.raises(InputError, match=r"tweet.fields=author_id"):
        read(path)


def links(path, *columns):
    found = source(path)
    table = found.table if found.kind == "links" else found.links
    return sorted(table.select("source", "target", "kind", *columns).collect().rows())


def test_new_and_old_field_names_give_the_same():
    new, old = (source(CASES / f"x-{age}-names.jsonl") for age in ("new", "old"))
    for part in ("table", "links", "names"):
        assert getattr(new, part).collect().equals(getattr(old, part).collect())
    assert new.table.collect()["quote_spans"].count() == 5
    assert new.links.collect()["kind"].to_list() == ["repost"] * 5
    assert not new.table.collect()["text"].str.starts_with("RT ").any()


def test_a_bot_may_be_named_by_its_handle():
    path = CASES / "x-old-names.jsonl"
    assert "user4" in corpus_of(path).speakers["name"]
    assert "user4" not in corpus_of(path, bots="user4").speakers["name"]


def test_of_an_edited_post_the_latest_version_gets_all_replies(tmp_path):
    first = tweet("9", "20", "Old", replied_to="1") | {"edit_history_tweet_ids": ["9"]}
    last = tweet("10", "20", "New", replied_to="1") | {"edit_history_post_ids": ["9", "10"]}
    path = write(tmp_path, "a.jsonl", [last, first, tweet("11", "30", replied_to="9")])
    assert read(path).select("id", "reply_to", "text").rows() == [
        ("10", "1", "New"),
        ("11", "10", "Yes"),
    ]
    assert read(CASES / "x-edits.jsonl")["text"].to_list()[1:] == ["version 2"]


def test_only_typed_handles_are_mentions(tmp_path):
    users = [{"id": f"{n}0", "username": name} for n, name in enumerate(["Ann", "bob", "cy"], 1)]
    tweets = [
        tweet("1", "40", "@ann, write to me@bob.example or @nobody"),
        tweet("2", "50", "@Ann @bob ask @cy and @cy", replied_to="1"),
        tweet("3", "60", "@Ann @bob look", replied_to="1") | {"display_text_range": [5, 14]},
    ]
    path = write(tmp_path, "a.json", [{"data": tweets, "includes": {"users": users}}])
    assert links(path, "post") == [
        ("40", "10", "mention", "1"),
        ("50", "30", "mention", "2"),
        ("60", "20", "mention", "3"),
    ]
    assert repair(source(path), "does not identify") == 1


def test_v1_reposts_quotes_and_long_posts(tmp_path):
    def status(own, name, **fields):
        user = {"id_str": f"{own}0", "screen_name": name}
        known = {"id_str": own, "user": user, "text": "Cut", "in_reply_to_status_id": None}
        return known | {"created_at": "Sat Mar 01 10:01:00 +0100 2025"} | fields

    original = status("1", "ann", extended_tweet={"full_text": "Whole"})
    statuses = [
        status("2", "bob", retweeted_status=original),
        status("3", "cy", quoted_status=status("8", "dee")),
        status("4", "eve", text="RT @ann: Cut"),
    ]
    path = write(tmp_path, "a.json", [{"statuses": statuses}])
    assert read(path).select("id", "text").rows() == [("3", "Cut"), ("1", "Whole")]
    time = datetime(2025, 3, 1, 9, 1)
    assert links(path, "target_post", "timestamp") == [
        ("20", "10", "repost", "1", time),
        ("40", "10", "repost", None, time),
    ]
    assert ("30", "80", "quote") in links_of(corpus_of(path))


def test_an_id_that_lost_digits_is_refused(tmp_path):
    with pytest.raises(InputError, match="lost digits"):
        read(write(tmp_path, "a.json", [tweet("1", 1.54e18)]))


def test_twarc_lists_of_likes_and_follows(tmp_path):
    def page(address, *data):
        return {"data": data, "__twarc": {"url": f"https://api.example/2/{address}?max_results=9"}}

    bob = {"id": "20", "username": "bob"}
    follows = [
        page("users/10/followers", bob),
        page("users/20/following", {"id": "10", "username": "ann"}),
    ]
    path = write(tmp_path, "follows.jsonl", follows)
    assert links_of(corpus_of(path)) == [("20", "10", "follow")]
    likes = [page("users/30/liked_tweets", tweet("1", "10")), page("tweets/1/liking_users", bob)]
    path = write(tmp_path, "likes.jsonl", likes)
    assert links(path, "conversation_id") == [("20", "10", "like", "1"), ("30", "10", "like", "1")]
