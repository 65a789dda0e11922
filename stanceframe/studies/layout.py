"""A study's results as tables to read: in a terminal, in Markdown and in LaTeX."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from stanceframe.io.markup import as_text, latex_text, markdown_table, markdown_text
from stanceframe.studies.comparing import RESAMPLES
from stanceframe.studies.results import LEVELS, Results, score_column

# In a terminal: the space between columns, and the least for a composition's name.
_GAP, _NAME_WIDTH = 3, 24
_TOTALS = {
    "coverage": ".3f",
    "cut": ",.1f",
    "cut_share": ".3f",
    "agreement": ".3f",
    "seconds": ".2f",
}


@dataclass(frozen=True)
class Table:
    """Rows of text. The first `labels` columns hold settings, and the rest figures."""

    title: str
    caption: str
    rows: list[dict[str, str]]
    labels: int


def tables(results: Results) -> list[Table]:
    """A table of scores for each protocol, then one of cuts, agreement and time."""
    plan, rows = results.plan, results.table.to_dicts()
    seeds = f" Means over {len(plan.seeds)} seeds." if len(plan.seeds) > 1 else ""

    def table(title: str, caption: str, figures: Sequence[dict[str, str]]) -> Table:
        lines = [
            {key: "" if settings[key] is None else as_text(settings[key]) for key in plan.varied}
            | (dict.fromkeys(shown, "") | {next(iter(shown)): "failed"} if row["error"] else shown)
            for settings, row, shown in zip(plan.rows, rows, figures, strict=True)
        ]
        return Table(title, caption + seeds, lines, len(plan.varied))

    scores = [
        table(
            f"Accuracy, {protocol.replace('-', ' ')}",
            f"95% intervals from {RESAMPLES:,} draws of whole conversations; differences are "
            "paired, from the baseline.",
            [_scores(row, protocol) for row in rows],
        )
        for protocol in results.protocols
    ]
    totals = table(
        "Cuts, agreement and time",
        "A cut is in its builder's weights. Agreement is with the baseline, "
        f"{plan.names[plan.baseline]}.",
        [
            {
                key.replace("_", " "): _figure(row[key], form)
                for key, form in _TOTALS.items()
                if key in row
            }
            for row in rows
        ],
    )
    return [*scores, totals]


def narrowed(table: Table, names: Sequence[str], width: int) -> list[Table]:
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
                for name, row in zip(names, table.rows, strict=True)
            ],
            labels=1,
        )
        for part in parts
    ]


def _scores(row: Mapping[str, Any], protocol: str) -> dict[str, str]:
    shown = {}
    for level in LEVELS:
        name = score_column(level, protocol)
        shown[level] = _with_interval(row, name, ".3f")
        difference = _with_interval(row, f"{name}_diff", "+z.3f")
        shown[f"{level}, difference"] = "baseline" if row["baseline"] else difference
    return shown


def _with_interval(row: Mapping[str, Any], name: str, form: str) -> str:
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
        cells += [text.replace("-", "$-$") for text in list(row.values())[table.labels :]]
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
