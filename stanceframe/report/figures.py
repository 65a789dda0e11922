"""The report's graph and embedding as a Matplotlib figure."""

import io
from textwrap import fill
from typing import Any, Literal

import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon

from stanceframe.errors import UsageError, unknown
from stanceframe.report import layout, palette
from stanceframe.report.fonts import make_legible
from stanceframe.report.projection import Projection, measured_speakers, project
from stanceframe.report.tables import ranked_units, scan
from stanceframe.report.views import View, gather, named_units
from stanceframe.result import Result

_KINDS = ("both", "graph", "embedding")
_POINTS_AN_INCH = 100
_POINTS_A_TITLE_CHARACTER = 10
_LINES: tuple[tuple[str, int, str, Literal["solid", "dashed"]], ...] = (
    ("opposition", 1, palette.OPPOSITION, "solid"),
    ("support", -1, palette.SUPPORT, "dashed"),
)


class NotebookFigure(Figure):
    """A figure that a notebook shows even though pyplot, which would keep it alive, is unused."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def plot_unit(result: Result, name: str | None, kind: str) -> Figure:
    if kind not in _KINDS:
        raise unknown("kind of plot", kind, _KINDS)
    view = _view_of(result, name)
    unit = view.units.row(0, named=True)
    doubtful, projection = unit["doubtful"], None
    if kind != "graph":
        embeddings = scan(result, "embeddings", view.units["unit"])
        projection = project(measured_speakers(view.speakers, embeddings), doubtful)
    if kind == "embedding" and projection is None:
        raise UsageError(
            f"unit {unit['unit']!r} has no vectors, as it has no core, more than two sides, "
            "or a solver that gives none; "
            'plot kind="graph"'
        )
    widths = [layout.WIDTH] * (kind != "embedding") + [layout.HEIGHT] * (projection is not None)
    size = sum(widths) / _POINTS_AN_INCH, 1.22 * layout.HEIGHT / _POINTS_AN_INCH
    figure = NotebookFigure(figsize=size, layout="constrained")
    panels = figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
    handles = [
        _dot(palette.fill(side, None, doubtful), side_name)
        for side, side_name in view.sides.select("side", "name").rows()
    ]
    if view.speakers["confidence"].is_not_null().any():
        handles.append(
            _dot(palette.fill(view.sides["side"][0], 0.65, doubtful), "paler: less sure")
        )
    if kind != "embedding":
        handles += _graph(panels[0], layout.draw_graphs(view), doubtful)
    if projection is not None:
        _embedding(panels[-1], projection, doubtful)
    figure.suptitle(fill(unit["label"], sum(widths) // _POINTS_A_TITLE_CHARACTER, max_lines=2))
    if unit["verdict"] != "clear":
        # A figure travels without the report, and any graph looks split when it is drawn so.
        panels[0].set_title(unit["verdict_sentence"], size=9, loc="left")
    columns = min(len(handles), sum(widths) // 130)
    figure.legend(handles=handles, loc="outside lower center", ncols=columns, frameon=False)
    make_legible(figure)
    return figure


def _view_of(result: Result, name: str | None) -> View:
    """The named unit or, by default, the clearest."""
    units = ranked_units(result).head(1) if name is None else named_units(result, [name])
    if not units["sides"][0]:
        where = "this result" if name is None else f"unit {name!r}"
        raise UsageError(f"no speaker in {where} has a side, so there is nothing to draw")
    return gather(result, units)


def _dot(colour: str, label: str) -> Line2D:
    return Line2D([], [], color=colour, marker="o", ls="", label=label)


def _colours(speakers: pl.DataFrame, doubtful: bool) -> dict[str, Any]:
    placements = speakers.select("side", "confidence").rows()
    return {
        "facecolors": [palette.fill(side, sure, doubtful) for side, sure in placements],
        "edgecolors": [palette.fill(side, None, doubtful) for side, _ in placements],
    }


def _graph(axes: Axes, drawing: layout.Drawing, doubtful: bool) -> list[Line2D]:
    """Draw the graph, and give the legend's entries for its lines."""
    nodes, points = drawing.nodes, drawing.nodes.select("x", "y").to_numpy()
    handles = []
    for name, sign, colour, style in _LINES:
        edges = drawing.edges.filter(pl.col("weight") * sign > 0)
        if edges.height:
            ends = layout.ends_of(edges, nodes).T
            lines = LineCollection(
                list(points[ends]),
                colors=[to_rgba(colour, opacity) for opacity in edges["opacity"]],
                linewidths=0.7 * edges["width"].to_numpy(),
                linestyles=style,
                zorder=0,
            )
            axes.add_collection(lines)
            handles.append(Line2D([], [], color=colour, linestyle=style, label=name))
    discs = [Circle((x, y), radius) for x, y, radius in nodes.select("x", "y", "radius").rows()]
    axes.add_collection(PatchCollection(discs, linewidths=0.5, **_colours(nodes, doubtful)))
    for node in nodes.drop_nulls("tag").to_dicts():
        on_left, y = node["on_left"], node["tag_y"]
        x = layout.LABEL_COLUMN if on_left else layout.WIDTH - layout.LABEL_COLUMN
        axes.plot([x, node["x"]], [y, node["y"]], color=palette.NO_SIDE, linewidth=0.5, zorder=0.5)
        align, gap = ("right", -3) if on_left else ("left", 3)
        axes.text(x + gap, y, node["tag"], ha=align, va="center", size=8)
    axes.set(xlim=(0, layout.WIDTH), ylim=(layout.HEIGHT, 0), aspect="equal")
    axes.set_axis_off()
    return handles


def _embedding(axes: Axes, projection: Projection, doubtful: bool) -> None:
    axes.add_patch(Circle((0, 0), 1, fill=False, color=palette.NO_SIDE, linewidth=0.6))
    arrow = {"arrowstyle": "-|>", "color": palette.INK, "shrinkA": 0, "shrinkB": 0}
    for cone in projection.cones:
        colour = palette.fill(cone.side, None, doubtful)
        axes.add_patch(Polygon(cone.outline, color=colour, alpha=0.13))
        axes.annotate("", (cone.x, cone.y), (0, 0), arrowprops=arrow)
    points = projection.points.reverse()
    axes.scatter(points["x"], points["y"], s=18, linewidths=0.5, **_colours(points, doubtful))
    across, up = projection.axis_titles
    limits, ticks = (-1.1, 1.1), (-1, 0, 1)
    axes.set(xlim=limits, ylim=limits, xticks=ticks, yticks=ticks, xlabel=across, ylabel=up)
    axes.set_aspect("equal")
    axes.spines[["top", "right"]].set_visible(False)
