"""The graph of predicted relations, as in Figure 1 of Basile et al."""

import polars as pl

_PARENT_COLUMNS = {"reply_to": "id", "parent_speaker": "speaker", "parent_text": "text"}
_POST = ("conversation_id", "id", "speaker", "text")
_LABEL_CHARACTERS = 60


def argument_graph(pairs: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The nodes and the edges of pairs that have a `relation` and a `confidence`.

    Where the pairs have no ids, a post is its text.
    """
    wanted = (*_POST, *_PARENT_COLUMNS)
    absent = {name: None for name in wanted if name not in pairs.columns}
    if {"id", "reply_to"} & absent.keys():
        absent |= {"id": None, "reply_to": None}
    pairs = pairs.with_columns(**absent).with_columns(pl.col(wanted).cast(pl.String))
    parents = pairs.select("conversation_id", *_PARENT_COLUMNS).rename(_PARENT_COLUMNS)
    posts = pl.concat([pairs.select(_POST), parents.select(_POST)])
    posts = posts.with_columns(node=_node_names(posts))
    # In GraphML, `id` is the node's own name, and Gephi shows its `label`.
    nodes = posts.unique("node", keep="first", maintain_order=True).with_columns(
        pl.col(_POST).replace("", None),
        label=pl.col("text").fill_null("").str.head(_LABEL_CHARACTERS),
    )
    edges = pairs.select("relation", "confidence").with_columns(
        source=posts["node"][: pairs.height], target=posts["node"][pairs.height :]
    )
    edges = edges.unique(["source", "target"], keep="last", maintain_order=True)
    return nodes.rename({"id": "post_id", "node": "id"}), edges


def _node_names(posts: pl.DataFrame) -> pl.Series:
    """The posts' own ids if these tell them apart, and otherwise numbers."""
    nameless = pl.when(pl.col("id").is_null())
    identity = pl.struct("conversation_id", "id", nameless.then("speaker"), nameless.then("text"))
    numbers = posts.select(identity.rank("dense")).to_series()
    if not posts["id"].has_nulls() and posts["id"].n_unique() == numbers.n_unique():
        return posts["id"]
    return "n" + numbers.cast(pl.String)
