"""Quotes in a post's text are traced to their source, and are not the speaker's own words."""

import polars as pl
import pytest

from stanceframe.ingest import quote_search
from stanceframe.ingest.quotes import UNTRACED, trace_quotes
from tests.debates import edges, posts, stem

CLAIM = "Deliveries don't arrive by bicycle"
OTHER = "The buses will run on time at last"


def traced(*texts, parent=None, thread=0, markup="common"):
    """Posts 1, 2, ... by ann, bob, ...; the last one's own words, its quotes, and the repairs."""
    table = pl.DataFrame({"text": texts}).with_row_index("post")
    is_last = pl.col("post") == len(texts) - 1
    table = table.with_columns(
        thread=pl.when(is_last).then(thread).otherwise(0).cast(pl.UInt32),
        parent=pl.when(is_last).then(pl.lit(parent and parent - 1, pl.UInt32)),
        id=(pl.col("post") + 1).cast(pl.String),
        speaker=pl.Series(["ann", "bob", "cy", "dee"][: len(texts)]),
    )
    found, repairs = trace_quotes(table, markup)
    text, spans = found.row(-1)
    return text, [tuple(span.values()) for span in spans or ()], repairs


@pytest.mark.parametrize(
    "quote",
    [
        f"> {CLAIM}",
        f"&gt;{CLAIM}",
        f"> > {OTHER}\n> {CLAIM}",
        "> DELIVERIES don\u2019t *arrive* by bicycle!",
        "> Deliveries don't arrive [...] at all",
        f"[quote]{CLAIM}[/quote]",
        f"[QUOTE][quote]{OTHER}[/quote][b]{CLAIM}[/b][/QUOTE]",
        f"<blockquote><p>{CLAIM}</p></blockquote>",
        "[quote=Bob;2]misremembered[/quote]",
        '[quote="bob, post:2, topic:9"]misremembered[/quote]',
        '[quote="bob" post_id=2 time=5]misremembered[/quote]',
        f"[quote=bob;1]{CLAIM}[/quote]",
        f">>2\n> {CLAIM}",
    ],
)
def test_each_markup(quote):
    found = traced(OTHER, f"Look. {CLAIM}.", f"Wéll.\n\n{quote}\n\nThey do.", parent=1)
    assert found == ("Wéll.\nThey do.", [("2", "bob", 5)], {})


@pytest.mark.parametrize(
    "text",
    [">!spoiler!<", ">_<", ">= 5", "a > b", f"```\n> {CLAIM}\n```", f" [quote]{CLAIM}", "", None],
)
def test_what_only_looks_like_a_quote_stays(text):
    assert traced(CLAIM, text, parent=1) == (text, [], {})


@pytest.mark.parametrize(
    ("markup", "text", "own"),
    [
        ("markdown", f"> {CLAIM}\nat all\n\nNo", "No"),
        ("markdown", f"> {CLAIM}\n>\nNo", "No"),
        ("markdown", f"> {CLAIM}\n- No", "- No"),
        ("markdown", f"> > {OTHER}\nstill\n\n> {CLAIM}", ""),
        ("common", f"> {CLAIM}\nNo", "No"),
        ("tags", f"[quote]{CLAIM}[/quote]> No", "> No"),
    ],
)
def test_the_markup_says_where_a_quote_ends(markup, text, own):
    assert traced(f"> {OTHER}", CLAIM, text, markup=markup)[:2] == (own, [("2", "bob", 0)])


def test_several_quotes_keep_their_order_and_places():
    found = traced(CLAIM, OTHER, f"> {OTHER}\n\nNo\n[quote]{CLAIM}[/quote]Yes\n>{OTHER}")
    assert found == ("No\nYes", [("2", "bob", 0), ("1", "ann", 2), ("2", "bob", 6)], {})


def test_a_post_that_only_quotes_has_no_words():
    assert traced(CLAIM, f"> {CLAIM}")[0] == ""


def test_words_belong_to_the_parent_or_else_the_first_who_wrote_them():
    assert traced(CLAIM, CLAIM, f"> {CLAIM}", parent=2)[1] == [("2", "bob", 0)]
    assert traced(CLAIM, CLAIM, f"> {CLAIM}")[1] == [("1", "ann", 0)]
    assert traced(CLAIM, f"> {CLAIM}\n\nNo", f"> {CLAIM}", parent=2)[1] == [("1", "ann", 0)]


def test_a_name_in_the_markup_decides():
    assert traced(CLAIM, CLAIM, f"[quote=BOB]{CLAIM}[/quote]", parent=1)[1] == [("2", "bob", 0)]
    assert traced(CLAIM, "[quote=ann]since deleted[/quote]")[1] == [(None, "ann", 0)]
    assert traced(CLAIM, "[quote=The Times]some news[/quote]") == ("", [], {UNTRACED: 1})


def test_only_the_parent_may_claim_a_short_quote():
    assert traced(CLAIM, "> bicycle", parent=1)[1] == [("1", "ann", 0)]
    assert traced(CLAIM, "> bicycle")[1:] == ([], {UNTRACED: 1})


def test_another_thread_is_not_searched():
    assert traced(CLAIM, f"> {CLAIM}", thread=1)[1:] == ([], {UNTRACED: 1})


def test_in_a_long_thread_only_the_opening_post_is_found_from_afar(monkeypatch):
    monkeypatch.setattr(quote_search, "_WINDOW", 50)
    found = traced(CLAIM, OTHER, "x" * 60, f"> {CLAIM}\n\n> {OTHER}")
    assert found[1:] == ([("1", "ann", 0)], {UNTRACED: 1})


def test_traced_quotes_make_edges_unless_a_column_lists_the_quotes():
    table = posts("ann bob cy", text=[CLAIM, OTHER, f"> {CLAIM}"])
    assert edges(stem(table)) == [("cy", "ann", "quote")]
    listed = table.with_columns(quotes=pl.Series([None, None, "2"]))
    assert edges(stem(listed)) == [("cy", "bob", "quote")]
