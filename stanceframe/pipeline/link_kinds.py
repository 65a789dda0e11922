"""Give a builder only the links that it knows, so that it weighs no kind as another."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from stanceframe.config.composition import Choice
from stanceframe.data.corpus import POST_KINDS, Corpus
from stanceframe.errors import InputError
from stanceframe.ingest.batch import Batch


def seen_by(choice: Choice, corpus: Corpus) -> Corpus:
    """The corpus as this component gets it. Only a builder is ever kept from some links."""
    if choice.descriptor.slot != "builder" or "links" in choice.descriptor.needs:
        return corpus
    kinds, links = choice.component.network_kinds, corpus.links
    if corpus.posts.height:
        kinds = [each for each in kinds if each in POST_KINDS]
    present = links["kind"].dtype.categories  # type: ignore[attr-defined]
    is_known = links["kind"].is_in([each for each in kinds if each in present])
    is_known |= links["kind"].is_in(POST_KINDS) & links["post"].is_not_null()
    return corpus if is_known.all() else replace(corpus, links=links.filter(is_known))


def refuse_unusable_network(builder: Choice, batches: Sequence[Batch]) -> None:
    """Stop where the input has only links, and the builder would be given none of them."""
    tables = [each.links.rows for each in batches if each.links]
    has_posts = any(each.conversations["posts"].sum() for each in batches)
    if has_posts or not tables or "links" in builder.descriptor.needs:
        return
    found = sorted(pl.concat(rows["kind"].unique() for rows in tables).unique().cast(pl.String))
    known = builder.component.network_kinds
    if found and not set(found) & set(known):
        takes = f"links of the kind {' or '.join(known)}" if known else "the links in posts"
        raise InputError(
            f"{builder.descriptor} weighs only {takes}, but the input has no posts, and links of "
            f"the kind {', '.join(found)}; use builder=self-trained, which reads every kind"
        )
