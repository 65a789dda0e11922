"""Tell a post's own words from what it quotes in Markdown, BBCode or HTML."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

# Patterns for Polars.
_ANY_SIGN = r">|&gt;|\[[qQ]"
_MARK = r"^ {0,3}(?:>|&gt;)"
_OPENING_TAG = r"(?i-u:\[quote|<blockquote)"
# Spoilers (>!), faces (>_< >.< >:) and comparisons (>=) also start with the mark.
_NOT_A_QUOTE = rf"{_MARK}(?:[!=:]|[_.](?:<|&lt;))"
_INNER_QUOTE = rf"{_MARK} *(?:>|&gt;)"
# As imageboards cite a post.
_POST_LINK = rf"{_MARK}(?:>|&gt;)(\d+)\s*$"

# Where a Markdown paragraph stops: at a blank line, a list, a heading, a rule or code.
_PARAGRAPH_END = r"^\s*$|^ {0,3}(?:[-+*]\s|1[.)]\s|#|```|---|\*\*\*|___)"
_EMPTY_QUOTE = r"^(?:\s|>|&gt;)*$"

_TAG = re.compile(
    r"\[(?P<bb_end>/)?quote(?P<bb>[ =:][^\]\n]{0,300})?\]"
    r"|<(?P<html_end>/)?blockquote(?P<html>\s[^<>]{0,1000})?>",
    re.IGNORECASE,
)
_CITED_POST = re.compile(
    r"""(?:;|\b(?:post(?:[_-]?id)?|pid)\s*[:=]\s*["']?|msg=?|commentid=["'])(\d+)""", re.IGNORECASE
)
_CITED_SPEAKER = re.compile(
    r"""(?:^(?::\w+)?=|\b(?:author|name|username|data-quote)=)["']?"""
    r"""([^"',;]+?)(?=["',;]|\s+\w+=|$)""",
    re.IGNORECASE,
)
_OTHER_TAGS = re.compile(r"</?[a-z][^<>]*>|\[/?[a-z*]{1,6}(?:=[^\[\]]*)?\]", re.IGNORECASE)


_Split = tuple[pl.DataFrame, pl.DataFrame]


class _Piece(NamedTuple):
    """Text outside tags, or a quote's words with what its tag says of the source."""

    text: str
    tagged: bool = False
    cited: str | None = None
    named: str | None = None


def common(posts: pl.DataFrame) -> _Split:
    """Tags, and lines that each start with `>`, as in mail and on imageboards."""
    return _split(posts, _depth_by_marks())


def markdown(posts: pl.DataFrame) -> _Split:
    """As `common`, but a quote runs on to the end of its paragraph."""
    line, depth = pl.col("text"), _depth_by_marks()
    starts_text = pl.col("piece").ne_missing(pl.col("piece").shift())
    paragraph_depth = (
        pl.when(line.str.contains(_EMPTY_QUOTE))
        .then(0)
        .when((depth > 0) | starts_text | line.str.contains(_PARAGRAPH_END))
        .then(depth)
    )
    return _split(posts, pl.max_horizontal(depth, paragraph_depth.forward_fill()))


def tags(posts: pl.DataFrame) -> _Split:
    """Only BBCode and HTML: a line that starts with `>` is the speaker's own."""
    return _split(posts, pl.lit(0))


def _depth_by_marks() -> pl.Expr:
    """For each line: 0 for own words, 1 in a quote, and 2 in a quote within a quote."""
    line = pl.col("text")
    in_code = _sum_so_far(line.str.starts_with("```").cast(pl.UInt32), "piece") % 2 == 1
    marked = (
        line.str.contains(_MARK) & ~line.str.contains(_NOT_A_QUOTE) & ~in_code & ~pl.col("tagged")
    )
    return pl.when(marked).then(1 + line.str.contains(_INNER_QUOTE)).otherwise(0)


def _split(posts: pl.DataFrame, depth: pl.Expr) -> _Split:
    """Quotes inside a quote are left out of its words, and get no row."""
    runs = _runs(_pieces(posts.filter(pl.col("text").str.contains(_ANY_SIGN))), depth)
    quoted, words = pl.col("quoted"), pl.col("words")
    runs = runs.filter(pl.col("post").is_in(runs.filter("quoted")["post"].implode()))
    own = pl.when(~quoted & (words != "")).then(words)
    # A line break joins each run of own words to the one before.
    length = _sum_so_far((own.str.len_chars() + 1).fill_null(0), "post")
    runs = runs.with_columns(text=own, offset=length.clip(1) - 1)
    texts = runs.group_by("post").agg("text").with_columns(pl.col("text").list.join("\n"))
    quotes = runs.filter(quoted).explode("cited", empty_as_null=True)
    is_whole = (words != "") | pl.col("tagged") | pl.col("cited").is_not_null()
    return texts, quotes.filter(is_whole).select("post", "offset", "words", "cited", "named")


def _sum_so_far(value: pl.Expr, key: str) -> pl.Expr:
    """`cum_sum().over(key)` for rows in order of `key`, without the cost of grouping."""
    total = value.cum_sum()
    return (
        total
        - pl.when(pl.col(key).ne_missing(pl.col(key).shift())).then(total - value).forward_fill()
    )


def _pieces(posts: pl.DataFrame) -> pl.DataFrame:
    """Only texts with tags, which nest, are parsed in Python."""
    has_tag = posts["text"].str.contains(_OPENING_TAG)
    rows = [(post, *each) for post, text in posts.filter(has_tag).rows() for each in _by_tags(text)]
    kinds = dict(posts.schema) | {"tagged": pl.Boolean, "cited": pl.String, "named": pl.String}
    plain = posts.filter(~has_tag).with_columns(tagged=False)
    return pl.concat([plain, pl.DataFrame(rows, kinds, orient="row")], how="diagonal")


def _runs(pieces: pl.DataFrame, depth: pl.Expr) -> pl.DataFrame:
    """Each stretch of lines that are all quoted, or all the speaker's own."""
    line, tagged = pl.col("text"), pl.col("tagged")
    lines = pieces.with_row_index("piece").with_columns(line.str.split("\n")).explode("text")
    lines = lines.with_columns(depth=depth)
    lines = lines.with_columns(marked=pl.col("depth") > 0, inner=pl.col("depth") > 1)
    marked = pl.col("marked")
    lines = lines.with_columns(
        run=(pl.col("piece").cast(pl.UInt64) * 2 + marked).rle_id(),
        text=pl.when(~marked).then(line).when(~pl.col("inner")).then(line.str.replace(_MARK, "")),
        cited=pl.coalesce("cited", pl.when("inner").then(line).str.extract(_POST_LINK)),
    )
    return (
        lines.group_by("run", maintain_order=True)
        .agg(
            pl.col("post", "tagged", "marked", "named").first(),
            pl.col("cited").drop_nulls().unique(maintain_order=True),
            words=line,
        )
        .with_columns(pl.col("words").list.join("\n").str.strip_chars(), quoted=marked | tagged)
    )


def _by_tags(text: str) -> Iterator[_Piece]:
    """A tag that is never closed, or never opened, stays text."""
    opened: list[re.Match[str]] = []
    # Closed quotes that no closed quote holds so far, as opening tag, closing tag, inner spans.
    closed: list[tuple[re.Match[str], re.Match[str], list[tuple[int, int]]]] = []
    for tag in _TAG.finditer(text):
        if not (tag["bb_end"] or tag["html_end"]):
            opened.append(tag)
        elif opened:
            start, inner = opened.pop(), []
            while closed and closed[-1][0].start() > start.start():
                first, last, _ = closed.pop()
                inner.append((first.start(), last.end()))
            closed.append((start, tag, inner[::-1]))
    done = 0
    for start, end, inner in closed:
        yield _Piece(text[done : start.start()])
        edges = [start.end(), *(edge for span in inner for edge in span), end.start()]
        words = "\n".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        citation = html.unescape(start["bb"] or start["html"] or "")
        post, speaker = _CITED_POST.search(citation), _CITED_SPEAKER.search(citation)
        yield _Piece(
            _OTHER_TAGS.sub("", words), True, post and post[1], speaker and speaker[1].strip()
        )
        done = end.end()
    yield _Piece(text[done:])
