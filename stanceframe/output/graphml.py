"""The speaker graph for networkx, and as GraphML for Gephi."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from stanceframe.errors import UsageError
from stanceframe.io.graphml import write_graphml
from stanceframe.output.lookup import Lookup
from stanceframe.report.palette import fill_rgb
from stanceframe.report.views import named_units

if TYPE_CHECKING:
    import networkx as nx

    from stanceframe.result import Result

# networkx takes about a kilobyte for each.
MOST_INTERACTIONS = 2_000_000
# An edge counts its links of each of this many kinds, the commonest.
_MOST_KINDS = 20


def speaker_graph(result: Result, names: list[str]) -> nx.Graph[tuple[str, str]]:
    """Nodes are (unit, speaker), with their row of the speakers table. Weight is signed."""
    import networkx as nx

    units = named_units(result, names) if names else result.units
    if (size := int(units["interactions"].sum())) > MOST_INTERACTIONS:
        raise UsageError(
            f"the graph has {size:,} interactions, and networkx gets at most "
            f"{MOST_INTERACTIONS:,}; choose a smaller unit, or export to GraphML"
        )
    speakers, ties = _speakers_and_ties(result, names)
    nodes = speakers.select("unit", "speaker").rows()
    graph: nx.Graph[tuple[str, str]] = nx.Graph()
    for node, row in zip(nodes, speakers.iter_rows(named=True), strict=True):
        graph.add_nodes_from([(node, {name: v for name, v in row.items() if v is not None})])
    for row in ties.iter_rows(named=True):
        ends = nodes[row.pop("source")], nodes[row.pop("target")]
        graph.add_edges_from([(*ends, {name: v for name, v in row.items() if v is not None})])
    return graph


def export_graphml(result: Result, path: Path, units: list[str]) -> None:
    speakers, ties = _speakers_and_ties(result, units)
    label = pl.coalesce(name for name in ("name", "speaker") if name in speakers.columns)
    nodes = speakers.with_columns(*_colours(speakers), label=label, id=pl.int_range(pl.len()))
    # Gephi's layouts and statistics take no negative weight.
    edges = ties.with_columns(opposition="weight", weight=pl.col("weight").abs())
    write_graphml(path, nodes, edges, directed=False)


def _speakers_and_ties(result: Result, units: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The speakers, and the net `weight` and the counts between each two rows of them."""
    speakers, links = result.scan("speakers"), result.scan("interactions")
    if units:
        wanted = pl.col("unit").is_in(named_units(result, units)["unit"].implode())
        speakers, links = speakers.filter(wanted), links.filter(wanted)
    nodes = speakers.collect()
    kind = pl.col("kind").cast(pl.String)
    commonest = links.group_by(kind).len().sort("len", "kind", descending=[True, False])
    kinds = commonest.drop_nulls().head(_MOST_KINDS).collect(engine="streaming")["kind"]

    # Row numbers take a fraction of the room of names.
    lookup = Lookup(nodes.select("unit", "speaker"))
    for end in ("source", "target"):
        links = lookup.add_rows(links, ["unit", end], f"{end}_row")
    ends = pl.col("source_row", "target_row")
    pair = pl.min_horizontal(ends).cast(pl.UInt64) * nodes.height + pl.max_horizontal(ends)
    numbered = links.select("weight", kind.cast(pl.Enum(kinds), strict=False), pair=pair)
    ordered = numbered.collect(engine="streaming").sort("pair")
    counts = {f"kind_{name}": (pl.col("kind") == name).sum() for name in kinds}
    ties = ordered.group_by("pair", maintain_order=True).agg(
        pl.col("weight").sum(), interactions=pl.len(), **counts
    )
    return nodes, ties.filter(pl.col("weight") != 0).select(
        (pl.col("pair") // nodes.height).cast(pl.UInt32).alias("source"),
        (pl.col("pair") % nodes.height).cast(pl.UInt32).alias("target"),
        # Rounded, since a sum's last digits depend on its order.
        pl.col("weight").round_sig_figs(9),
        "interactions",
        *(pl.when(pl.col(name) > 0).then(name) for name in counts),
    )


def _colours(speakers: pl.DataFrame) -> pl.DataFrame:
    """The columns `r`, `g` and `b`."""
    shades = speakers.select("side", pl.col("confidence").round(3))
    distinct = shades.unique()
    channels = [fill_rgb(side, confidence) for side, confidence in distinct.rows()]
    colours = pl.DataFrame(channels, dict.fromkeys("rgb", pl.UInt8), orient="row")
    return shades.join(
        distinct.hstack(colours), shades.columns, nulls_equal=True, maintain_order="left"
    ).select(*"rgb")
