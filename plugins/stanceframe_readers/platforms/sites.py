"""Tell apart the files of several sites, each of which numbers its own posts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from stanceframe.toolkit import is_placeholder
from stanceframe_readers.platforms.tables import POST_KEY, Tables

_SPEAKER_COLUMNS = ("speaker", "reply_to_speaker")
_ENDS = ("source", "target")
_NUMBERED = "{} (site {})"


@dataclass
class _Site:
    files: set[int] = field(default_factory=set)
    folders: set[Path] = field(default_factory=set)
    hosts: set[str] = field(default_factory=set)
    speakers: set[str] = field(default_factory=set)


def separate_sites(
    tables: Tables, files: Sequence[Path], same_in_copies: Sequence[str], repairs: Counter[str]
) -> Tables:
    """Put the site's number after each conversation id and speaker that several sites have.

    Posts and links have `_file`, a position in `files`. Posts may have `_host`, the site's name.
    """
    sites = _sites(tables.posts, files, same_in_copies) if files[1:] else []
    if sites[1:]:
        repairs["sites or corpora kept apart, as each has its own ids"] += len(sites)
        numbers = {file: n for n, site in enumerate(sites, 1) for file in site.files}
        tables = _with_site_numbers(tables, pl.col("_file").replace_strict(numbers))
    posts, links = tables.posts.drop("_file", "_host", strict=False), tables.links.drop("_file")
    return Tables(posts, links, tables.names)


def _with_site_numbers(tables: Tables, site: pl.Expr) -> Tables:
    def on_several_sites(column: str) -> pl.DataFrame:
        pairs = tables.posts.select(column, site=site).drop_nulls().unique()
        return pairs.filter(pl.col(column).is_duplicated()).collect()

    def numbered(column: str, shared: pl.Series) -> pl.Expr:
        is_shared = pl.col(column).is_in(shared.implode())
        named = pl.format(_NUMBERED, column, site)
        return pl.when(is_shared).then(named).otherwise(column).alias(column)

    threads = numbered("conversation_id", on_several_sites("conversation_id")["conversation_id"])
    namesakes = on_several_sites("speaker").filter(~is_placeholder(pl.col("speaker")))
    people = [name for name in tables.posts.collect_schema() if name in _SPEAKER_COLUMNS]
    posts = tables.posts.with_columns(numbered(each, namesakes["speaker"]) for each in people)
    links = tables.links.with_columns(numbered(each, namesakes["speaker"]) for each in _ENDS)
    # With the name as a handle, `reader.bots` still finds its owners.
    names = namesakes.select(speaker=pl.format(_NUMBERED, "speaker", "site"), name="speaker")
    names_with_namesakes = pl.concat([tables.names, names.lazy()])
    return Tables(posts.with_columns(threads), links.with_columns(threads), names_with_namesakes)


def _sites(posts: pl.LazyFrame, files: Sequence[Path], same: Sequence[str]) -> list[_Site]:
    """Each file joins the site that it has most in common with, of those it does not contradict."""
    rivals = _contradictions(posts, same)
    host = pl.col("_host") if "_host" in posts.collect_schema() else pl.lit(None, pl.String)
    posts = posts.with_columns(_host=host)
    if not rivals and posts.select(host.drop_nulls().n_unique()).collect().item() < 2:
        return []
    facts = posts.group_by("_file").agg(pl.col("_host", "speaker").drop_nulls().unique()).collect()
    sites: list[_Site] = []
    # The files that prove a second site go first, and found the sites that the others join.
    for file, hosts, speakers in sorted(
        facts.rows(), key=lambda row: (row[0] not in rivals, not row[1], files[row[0]])
    ):
        fitting = [
            site
            for site in sites
            if site.files.isdisjoint(rivals.get(file, ()))
            and not (hosts and site.hosts and site.hosts.isdisjoint(hosts))
        ]
        if not fitting:
            sites.append(_Site())
        folder = files[file].parent
        site = max(
            fitting or sites[-1:],
            key=lambda each: (
                not each.hosts.isdisjoint(hosts),
                folder in each.folders,
                len(each.speakers.intersection(speakers)),
            ),
        )
        site.files.add(file)
        site.folders.add(folder)
        site.hosts.update(hosts)
        site.speakers.update(speakers)
    return sites


def _contradictions(posts: pl.LazyFrame, same: Sequence[str]) -> dict[int, set[int]]:
    """For each file, the files that have a different post under most of the ids that both use."""
    versions = posts.select(
        "_file",
        *(pl.when(pl.col(name).is_not_null()).then(pl.col(name).hash()) for name in same),
        key=pl.struct(POST_KEY).hash(),
    ).unique()
    versions = versions.filter(pl.col("key").is_duplicated())
    differs = pl.any_horizontal(pl.col(name) != pl.col(f"{name}_right") for name in same)
    pairs = (
        versions.join(versions, on="key")
        .filter(pl.col("_file") != pl.col("_file_right"))
        .group_by("_file", "_file_right")
        .agg(different=differs.fill_null(False).sum(), shared=pl.len())
        .filter(2 * pl.col("different") > pl.col("shared"))
    )
    rivals = defaultdict(set)
    for one, other, *_ in pairs.collect().rows():
        rivals[one].add(other)
    return dict(rivals)
