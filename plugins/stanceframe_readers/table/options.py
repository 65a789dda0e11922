"""The options of the table reader, which `auto` takes too."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from stanceframe import EXAMPLE, Reader
from stanceframe_readers.jsonfiles import Partial

Column = str | None


@dataclass(kw_only=True)
class TableOptions(Reader):
    id: Annotated[Column, "The column of post ids."] = None
    speaker: Annotated[Column, "The column of speakers."] = None
    reply_to: Annotated[Column, "The column of parents' ids; none for a flat forum."] = None
    conversation_id: Annotated[
        Column, "The column of thread ids; or file, for a thread a file."
    ] = None
    text: Annotated[Column, "The column of texts."] = None
    timestamp: Annotated[Column, "The column of times."] = None
    topic: Annotated[Column, "The column that names the question under debate; or file."] = None
    quotes: Annotated[Column, "The column of quoted posts' ids."] = None
    reply_to_speaker: Annotated[Column, "The column of speakers replied to."] = None
    quoted_speakers: Annotated[Column, "The column of quoted speakers."] = None
    stance: Annotated[Column, "The column of gold stances."] = None
    relation: Annotated[Column, "The column of gold relations to the parent."] = None
    parent_text: Annotated[Column, "In a table of pairs, the column of parents' texts."] = None
    parent_speaker: Annotated[Column, "In a table of pairs, the column of their speakers."] = None
    source: Annotated[Column, "In a table of links, the column of those who link."] = None
    target: Annotated[Column, "In a table of links, the column of those linked to."] = None
    kind: Annotated[Column, "In a table of links, the column of kinds, such as repost."] = None
    weight: Annotated[Column, "In a table of links, the column of counts or signs."] = None
    labels: Annotated[
        dict[str, str], "What the relation's values mean: 0=attack,1=neutral,2=support."
    ] = field(default_factory=dict)
    date_format: Annotated[
        str | None, "day-first or month-first, for dates such as 01/02/2024; or a strptime pattern."
    ] = None
    encoding: Annotated[
        str | None, "A text file's encoding, if not UTF-8, UTF-16 or Windows-1252."
    ] = None
    sheet: Annotated[str | None, "The sheet of a workbook to read."] = None
    partial: Partial = False

    def example_input(self, folder: Path) -> Path:
        return EXAMPLE
