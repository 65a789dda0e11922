"""A study's results as a dot plot, with a row for each composition."""

from textwrap import shorten

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stanceframe.studies.results import Results
from stanceframe.studies.scores import score_column

_MOST_ROWS = 60
_LONGEST_LABEL = 110
_INK, _BASELINE_INK = "#1f5a96", "#c4521a"


def draw(results: Results) -> Figure:
    """A panel for each score, or without gold labels for the cut and the agreement."""
    panels = {
        score_column(level, protocol): f"{level.capitalize()}, {protocol.replace('-', ' ')}"
        for protocol in results.protocols
        for level in results.levels(protocol)
    } or {"cut_share": "Share of weight satisfied", "agreement": "Agreement with the baseline"}
    plan = results.plan
    rows = results.table.with_columns(label=pl.Series(plan.short_names))
    rows = rows.filter(pl.col("error").is_null())
    place = pl.col(next(iter(panels))).rank("ordinal", descending=True)
    shown = rows.filter(
        pl.col("baseline") | (place <= _MOST_ROWS).fill_null(rows.height <= _MOST_ROWS)
    )
    labels = [shorten(name, _LONGEST_LABEL) for name in shown["label"]]

    size = 0.07 * max(map(len, labels), default=0) + 2.4 * len(panels), 1.2 + 0.24 * len(labels)
    figure = Figure(figsize=size, layout="constrained")
    grid = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (name, title) in zip(grid, panels.items(), strict=True):
        _draw_panel(axes, shown, name)
        axes.set_title(title, fontsize=10)
    grid[0].set_yticks(range(len(labels)), labels, parse_math=False)
    grid[0].set_ylim(len(labels) - 0.5, -0.5)
    baseline = shorten(plan.names[plan.baseline], _LONGEST_LABEL)
    legend = f"Orange: the baseline, {baseline}." + " Bars: 95% intervals." * bool(
        results.protocols
    )
    if shown.height < rows.height:
        legend += f" The best {_MOST_ROWS} of {rows.height} compositions."
    figure.supxlabel(legend, fontsize=8, parse_math=False, wrap=True)
    return figure


def _draw_panel(axes: Axes, rows: pl.DataFrame, name: str) -> None:
    places, values = np.arange(rows.height), rows[name].to_numpy()
    inks = [_BASELINE_INK if each else _INK for each in rows["baseline"]]
    if f"{name}_low" in rows.columns:
        axes.hlines(places, rows[f"{name}_low"].to_numpy(), rows[f"{name}_high"].to_numpy(), inks)
    axes.scatter(values, places, s=18, c=inks, zorder=3)
    for value in rows.filter("baseline")[name].drop_nulls():
        axes.axvline(value, color=_BASELINE_INK, linewidth=0.8, linestyle=":")
    axes.grid(axis="y", color="0.92")
    axes.set_axisbelow(True)
    axes.locator_params(axis="x", nbins=4)
    axes.tick_params(labelsize=8, left=False)
    axes.spines[["top", "right", "left"]].set_visible(False)
