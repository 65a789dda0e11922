"""A study's results as tables to read: in a terminal, in Markdown and in LaTeX."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from stanceframe.io.markup import as_text, latex_text, markdown_table, markdown_text, written
from stanceframe.studies.comparing import RESAMPLES
from stanceframe.studies.results import Results
from stanceframe.studies.scores import score_column

# In a terminal: the space between columns, and the least for a composition's name.
_GAP, _NAME_WIDTH = 3, 24
_TOTALS = {
    "coverage": ".3f",
    "cut": ",.1f",
    "cut_share": ".3f",
    "agreement": ".3f",
    "seconds": ".2f",
}
_SCORES_CAPTION = (
    f"95% intervals from {RESAMPLES:,} draws of whole conversations, or of a network's speakers. "
    "Differences are paired, from the baseline, and p is corrected for their number (Holm)."
)
_Row = Mapping[str, Any]


@dataclass(frozen=True)
class Table:
    """Rows of text. The first `labels` columns hold settings, and the rest figures."""

    title: str
    caption: str
    rows: list[dict[str, str]]
    labels: int
    # For each row, one short text that can stand for those columns.
    names: list[str]


def tables(results: Results) -> list[Table]:
    """A table of scores for each protocol, and of its bands, then one of cuts and time."""
    plan, rows = results.plan, results.table.to_dicts()
    seeds = f" Means over {len(plan.seeds)} seeds." if len(plan.seeds) > 1 else ""
    places = {name: place for place, name in enumerate(plan.names)}

    def table(
        title: str, caption: str, rows: Sequence[_Row], figures: Callable[[_Row], dict[str, str]]
    ) -> Table:
        by = [results.by] if results.by and results.by in rows[0] else []
        lines, names = [], []
        for row in rows:
            place, shown = places[row["composition"]], figures(row)
            if row.get("error"):
                shown = dict.fromkeys(shown, "") | {next(iter(shown)): "failed"}
            band = {key: row[key] for key in by}
            labels = band | {key: plan.rows[place][key] for key in plan.varied}
            lines.append({k: "" if v is None else as_text(v) for k, v in labels.items()} | shown)
            names.append(f"{written(band)} {plan.short_names[place]}".strip())
        return Table(title, caption + seeds, lines, len(by) + len(plan.varied), names)

    caption = _SCORES_CAPTION
    if count := results.scores.left_out:
        caption += (
            f" Authors left out of all rows, as one has them as labels or not at all: {count:,}."
        )
    found = []
    for protocol in results.protocols:
        title = f"Accuracy, {protocol.replace('-', ' ')}"
        figures = partial(_scores, protocol, results.levels(protocol))
        found.append(table(title, caption, rows, figures))
        if results.breakdown is not None:
            bands = results.breakdown.to_dicts()
            found.append(table(f"{title}, by {results.by}", caption, bands, figures))
    caption = (
        "A cut is in its builder's weights. Agreement is with the baseline, "
        f"{plan.names[plan.baseline]}."
    )
    return [*found, table("Cuts, agreement and time", caption, rows, _totals)]


def _totals(row: _Row) -> dict[str, str]:
    return {
        key.replace("_", " "): _figure(row[key], form)
        for key, form in _TOTALS.items()
        if key in row
    }


def narrowed(table: Table, width: int) -> list[Table]:
    """The table, or if it is wider than `width`, parts of it with one column for the settings."""
    widths = {key: max(len(key), *(len(row[key]) for row in table.rows)) for key in table.rows[0]}
    if sum(each + _GAP for each in widths.values()) <= width:
        return [table]
    figures = list(widths)[table.labels :]
    parts = [figures]
    if sum(widths[key] + _GAP for key in figures) + _NAME_WIDTH > width:
        half = (len(figures) + 1) // 2
        parts = [figures[:half], figures[half:]]
    return [
        Table(
            table.title,
            table.caption,
            [
                {"composition": name} | {key: row[key] for key in part}
                for name, row in zip(table.names, table.rows, strict=True)
            ],
            labels=1,
            names=table.names,
        )
        for part in parts
    ]


def _scores(protocol: str, levels: Sequence[str], row: _Row) -> dict[str, str]:
    shown = {}
    for level in levels:
        name = score_column(level, protocol)
        shown[level] = _with_interval(row, name, ".3f")
        difference = _with_interval(row, f"{name}_diff", "+z.3f")
        shown[f"{level}, difference"] = "baseline" if row["baseline"] else difference
        shown[f"{level}, p"] = _figure(row.get(f"{name}_p_holm"), ".3f").replace("0.000", "<0.001")
    return shown


def _with_interval(row: _Row, name: str, form: str) -> str:
    value, low, high = (_figure(row.get(name + end), form) for end in ("", "_low", "_high"))
    return f"{value} [{low}, {high}]" if low else value


def _figure(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def as_markdown(table: Table) -> str:
    rows = markdown_table(table.rows, table.labels)
    return f"## {table.title}\n\n{rows}\n\n{markdown_text(table.caption)}\n"


def as_latex(table: Table) -> str:
    """A `table` float, no wider than the line, which needs booktabs and graphicx."""

    def line(row: Mapping[str, str]) -> str:
        cells = [latex_text(text) for text in list(row.values())[: table.labels]]
        # A hyphen is no minus sign.
        cells += [re.sub("[-<]", r"$\g<0>$", text) for text in list(row.values())[table.labels :]]
        return " & ".join(cells) + r" \\"

    header = {name: name for name in table.rows[0]}
    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{latex_text(f'{table.title}. {table.caption}')}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{'l' * table.labels}{'r' * (len(header) - table.labels)}}}",
        r"\toprule",
        line(header),
        r"\midrule",
        *map(line, table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join([*lines, ""])
