"""Gather the BibTeX entries that a text cites."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

_ENTRY_START = re.compile(r"^[ \t]*(?=@\w+\s*\{)", re.MULTILINE)
_KEY = re.compile(r"@\w+\s*\{\s*([^,\s]+)\s*,")


@dataclass(frozen=True)
class Bibliography:
    entries: dict[str, str] = field(default_factory=dict)

    def cite(self, bibtex: str) -> str:
        """Pandoc's citation, after a space, for whole entries or for keys of references.bib."""
        known = _built_in()
        cited = entries_in(bibtex) or {key: known[key] for key in bibtex.split() if key in known}
        self.entries.update(cited)
        return f" [{'; '.join(f'@{key}' for key in cited)}]" if cited else ""

    def __str__(self) -> str:
        return "\n\n".join(self.entries.values()) + "\n"


def entries_in(bibtex: str) -> dict[str, str]:
    """Each entry by its key. An entry starts a line."""
    return {
        key[1]: each.strip() for each in _ENTRY_START.split(bibtex) if (key := _KEY.match(each))
    }


@cache
def _built_in() -> dict[str, str]:
    return entries_in(Path(__file__).with_name("references.bib").read_text(encoding="utf-8"))
