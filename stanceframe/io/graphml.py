"""Stream tables of nodes and edges to GraphML, which Gephi and networkx read."""

from pathlib import Path
from xml.sax.saxutils import quoteattr

import polars as pl

_NOT_IN_XML = r"[\x00-\x08\x0B\x0C\x0E-\x1F\x7F-\x9F\u{FFFE}\u{FFFF}]"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"}
_ESCAPES_IN_ATTRIBUTES = {"\n": "&#10;", "\t": "&#9;"}
_ENDS = {"node": ("id",), "edge": ("source", "target")}
_ROWS_AT_ONCE = 50_000


def write_graphml(path: Path, nodes: pl.DataFrame, edges: pl.DataFrame, directed: bool) -> None:
    """`nodes` has an `id`, and `edges` a `source` and a `target`. Other columns are attributes."""
    keys: list[str] = []
    lines = {}
    for element, table in {"node": nodes, "edge": edges}.items():
        parts: list[pl.Expr] = [pl.lit(f"<{element}")]
        for end in _ENDS[element]:
            parts += [pl.lit(f' {end}="'), _as_xml(end, table[end].dtype, True), pl.lit('"')]
        parts.append(pl.lit(">"))
        for name, kind in table.drop(_ENDS[element]).schema.items():
            if kind.is_nested() or kind == pl.Binary:
                continue
            key = f"d{len(keys)}"
            plain = pl.select(pl.lit(name).str.replace_all(_NOT_IN_XML, " ")).item()
            keys.append(
                f'<key id="{key}" for="{element}" attr.name={quoteattr(plain)} '
                f'attr.type="{_type_name(kind)}"/>\n'
            )
            opening, closing = pl.lit(f'<data key="{key}">'), pl.lit("</data>")
            parts.append(pl.concat_str(opening, _as_xml(name, kind), closing))
        lines[element] = pl.concat_str(*parts, pl.lit(f"</{element}>"), ignore_nulls=True)
    with path.open("wb") as file:
        file.write(
            '<?xml version="1.0" encoding="utf-8"?>\n'
            f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n{"".join(keys)}'
            f'<graph edgedefault="{"directed" if directed else "undirected"}">\n'.encode()
        )
        for table, line in zip((nodes, edges), lines.values(), strict=True):
            for rows in table.iter_slices(_ROWS_AT_ONCE):
                file.flush()
                rows.select(line).write_csv(file, include_header=False, quote_style="never")
        file.write(b"</graph>\n</graphml>\n")


def _as_xml(name: str, kind: pl.DataType, in_attribute: bool = False) -> pl.Expr:
    value = pl.col(name)
    if kind.is_float():
        return pl.when(value.is_finite()).then(value).cast(pl.String)
    if kind.is_numeric() or kind == pl.Boolean:
        return value.cast(pl.String)
    text = value.cast(pl.String).str.replace_all(_NOT_IN_XML, "\N{REPLACEMENT CHARACTER}")
    return text.str.replace_many(_ESCAPES | (_ESCAPES_IN_ATTRIBUTES if in_attribute else {}))


def _type_name(kind: pl.DataType) -> str:
    if kind.is_numeric():
        return "long" if kind.is_integer() else "double"
    return "boolean" if kind == pl.Boolean else "string"
