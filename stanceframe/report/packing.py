"""Pack tables for the page's script, which scripts/data.js unpacks."""

import base64
import zlib
from collections.abc import Mapping
from typing import Any

import polars as pl

# Higher levels take several times as long, and save little.
_LEVEL = 3


def pack(tables: Mapping[str, pl.DataFrame]) -> dict[str, Any]:
    """The distinct `texts`, and the tables by column as deflated JSON, with a number for a text.

    The texts stay plain, so that anyone can check what a report discloses before they share it.
    """
    texts = {name: table.select(pl.col(pl.String)) for name, table in tables.items()}
    columns = [column.unique() for table in texts.values() for column in table]
    distinct = pl.concat(columns).drop_nulls().unique().sort()
    number = pl.col(pl.String).cast(pl.Enum(distinct)).to_physical()
    members = (
        f'"{name}":{table.with_columns(number).select(pl.all().implode()).write_ndjson()}'
        for name, table in tables.items()
    )
    packed = zlib.compress(f"{{{','.join(members)}}}".encode(), _LEVEL)
    return {
        "texts": distinct.to_list(),
        "textColumns": {name: table.columns for name, table in texts.items()},
        "packed": base64.b64encode(packed).decode(),
    }
