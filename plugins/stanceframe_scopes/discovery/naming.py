"""Turn debates into units, each with a name and a title."""

import polars as pl

_NAME_WORDS = 2
# A unit is solved in memory, so a debate is cut into parts of about this many posts.
_MOST_POSTS = 1_000_000


def name_units(
    threads: pl.DataFrame, keywords: dict[int, list[str]], taken: pl.Series
) -> pl.DataFrame:
    """The `conversation_id`, `unit` and `title` of each thread that is in a `debate`."""
    posts, forum = pl.col("posts").cast(pl.Int64), pl.col("forum")
    # A sub-forum names the debate that is most of it, and lies mostly in it.
    whole = pl.max_horizontal(posts.sum().over("debate"), posts.sum().over(forum))
    is_home = (2 * posts.sum().over("debate", forum) > whole) & forum.str.contains(r"\D")
    before = (posts.cum_sum() - posts).over("debate", order_by="conversation_id")
    threads = threads.with_columns(home=pl.when(is_home).then(forum), part=before // _MOST_POSTS)
    threads = threads.drop_nulls("debate")
    units = (
        threads.group_by("debate", "part", maintain_order=True)
        .agg(pl.col("conversation_id").first(), pl.col("home").max(), posts.sum())
        .sort(posts.sum().over("debate").neg(), "debate", "part")
    )
    names, titles = [], []
    for debate, part, largest_thread, home, _ in units.iter_rows():
        words = keywords.get(debate, [])
        title = ": ".join(filter(None, (home, ", ".join(words))))
        title = title or f"threads with the speakers of {largest_thread}"
        titles.append(f"{title} (part {part + 1})" if part else title)
        names.append(home or "-".join(words[:_NAME_WORDS]) or f"debate {largest_thread}")
    units = units.with_columns(
        unit=pl.Series(_distinct(names, taken), dtype=pl.String),
        title=pl.Series(titles, dtype=pl.String),
    )
    found = threads.select("conversation_id", "debate", "part").join(units, on=["debate", "part"])
    return found.select("conversation_id", "unit", "title")


def _distinct(names: list[str], taken: pl.Series) -> list[str]:
    """A name that is in use gets "-2", "-3" and so on."""
    used = set(taken.filter(taken.is_in(names) | taken.str.replace(r"-\d+$", "").is_in(names)))
    chosen = []
    for stem in names:
        name, repeats = stem, 1
        while name in used:
            repeats += 1
            name = f"{stem}-{repeats}"
        used.add(name)
        chosen.append(name)
    return chosen
