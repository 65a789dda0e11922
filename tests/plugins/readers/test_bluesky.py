"""What Bluesky's exports mean."""

import json
from pathlib import Path

from tests.debates import edges, stem
from tests.plugins.readers.loading import corpus_of, links_of
from tests.reading import read, repair, source, write

CASES = Path(__file__).parents[2] / "cases"


def address(name, kind="post"):
    return {"uri": f"at://did:plc:{name}/app.bsky.feed.{kind}/1"}


def account(name):
    return {"did": f"did:plc:{name}", "handle": f"{name}.example"}


def short_links(path):
    return [(one[8:], other[8:], kind) for one, other, kind in links_of(corpus_of(path))]


def test_a_blocked_parent_and_a_quote_beside_media(tmp_path):
    def view(name, parent, embed):
        record = {"reply": {"root": address("ann"), "parent": address(parent)}, "embed": embed}
        return {"post": address(name) | {"author": {"did": f"did:plc:{name}"}, "record": record}}

    thread = view("bob", "ann", {"record": {"record": address("dee")}, "media": {}}) | {
        "parent": address("ann") | {"blocked": True},
        "replies": [view("cy", "bob", {"record": address("eve", "generator")})],
    }
    result = stem(write(tmp_path, "thread.json", [{"thread": thread}]))
    assert [(source[8:], target[8:], kind) for source, target, kind in edges(result)] == [
        ("bob", "ann", "reply"),
        ("bob", "dee", "quote"),
        ("cy", "bob", "reply"),
    ]
    assert repair(result, "blocked") == 1


def test_bare_posts_and_jetstream_agree():
    posts, events = (corpus_of(CASES / f"bluesky-{each}.jsonl") for each in ("posts", "jetstream"))
    assert links_of(posts) == links_of(events) != []
    assert posts.posts["text"].equals(events.posts["text"])


def test_a_feed_gives_the_parents_of_its_posts():
    table = read(CASES / "bluesky-feed.json")
    feed = json.loads((CASES / "bluesky-feed.json").read_text())["feed"]
    assert {item["reply"]["parent"]["uri"] for item in feed} <= set(table["id"])


def test_mentions_and_lists_of_reposts_likes_and_follows(tmp_path):
    record = {"text": "@bob.example", "facets": [{"features": [{"did": "did:plc:bob"}]}]}
    post = address("ann") | {"author": account("ann"), "record": record}
    responses = [
        {"feed": [{"post": post, "reason": {"by": account("cy")}}]},
        address("ann") | {"repostedBy": [account("cy"), account("dee")]},
        address("ann") | {"likes": [{"actor": account("bob")}]},
        {"subject": account("ann"), "followers": [account("cy")]},
        {"subject": account("ann"), "follows": [account("bob")]},
    ]
    for number, response in enumerate(responses):
        write(tmp_path, f"{number}.json", [response])
    assert short_links(tmp_path) == [
        ("ann", "bob", "follow"),
        ("ann", "bob", "mention"),
        ("bob", "ann", "like"),
        ("cy", "ann", "follow"),
        ("cy", "ann", "repost"),
        ("dee", "ann", "repost"),
    ]
    assert "dee.example" in corpus_of(tmp_path).speakers["name"]


def test_jetstream_events_that_are_taken_back_malformed_or_foreign(tmp_path):
    def event(name, collection, **record):
        commit = {"collection": f"app.bsky.{collection}", "rkey": "1"}
        commit |= {"record": record} if record else {"operation": "delete"}
        return {"did": f"did:plc:{name}", "time_us": 1_767_225_600_000_000, "commit": commit}

    events = [
        event("bob", "feed.like", subject=address("ann")),
        event("cy", "feed.repost", subject=address("ann")),
        event("cy", "feed.like", subject=address("eve", "generator")),
        event("dee", "graph.follow", subject="did:plc:ann"),
        event("dee", "feed.post", text="Sorry"),
        event("dee", "feed.post"),
        event("bob", "feed.like"),
        event("eve", "feed.post", text=5),
        event("eve", "actor.profile", text=[]),
        {"did": "did:plc:cy", "time_us": 1, "identity": account("cy")},
    ]
    path = write(tmp_path, "events.jsonl", events)
    assert short_links(path) == [("cy", "ann", "repost"), ("dee", "ann", "follow")]
    found = source(path)
    assert found.kind == "links"
    assert [repair(found, each) for each in ("taken back", "deleted", "malformed")] == [1, 1, 1]


def test_a_flat_thread_counts_the_posts_that_it_withholds(tmp_path):
    post = address("ann") | {"author": account("ann"), "record": {"text": "Yes"}}
    blocked = address("bob") | {"value": {"author": {"did": "did:plc:bob"}}}
    path = write(tmp_path, "a.json", [{"thread": [{"value": {"post": post}}, blocked]}])
    assert (read(path).height, repair(source(path), "blocked")) == (1, 1)
