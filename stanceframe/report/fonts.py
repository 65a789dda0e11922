"""Find installed fonts for text in any script, since Matplotlib's own has few."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from matplotlib import font_manager, rcParams
from matplotlib.ft2font import FT2Font


@dataclass(frozen=True)
class Fonts:
    """Font `families` that together have all of some characters but the `missing`."""

    families: list[str]
    missing: frozenset[str]

    @classmethod
    def covering(cls, texts: Iterable[str]) -> Self:
        families = list(rcParams["font.family"])
        default = font_manager.findfont(font_manager.FontProperties())
        missing = _lacking(FT2Font(default), set("".join(texts)))
        upright = (each for each in font_manager.fontManager.ttflist if each.style == "normal")
        for font in sorted(upright, key=lambda each: ("Sans" not in each.name, each.name)):
            if not missing:
                break
            # Last Resort has a box for every character.
            if font.weight in (400, "normal") and not font.name.startswith("Last Resort"):
                with suppress(OSError, RuntimeError):
                    still_missing = _lacking(FT2Font(font.fname), missing)
                    families += [font.name] * (still_missing != missing)
                    missing = still_missing
        return cls(families, frozenset(missing))

    def legible(self, text: str) -> str:
        """The text with a name, as in "[fox face]", where a box would stand for a character."""
        return "".join(_named(each) if each in self.missing else each for each in text)


def _lacking(font: FT2Font, characters: set[str]) -> set[str]:
    return {each for each in characters if not font.get_char_index(ord(each))}


def _named(character: str) -> str:
    # Joiners, selectors and control characters have no shape of their own.
    if unicodedata.category(character) in ("Cc", "Cf", "Mn"):
        return ""
    name = unicodedata.name(character, "")
    is_symbol = name and unicodedata.category(character).startswith("S")
    return f"[{name.lower()}]" if is_symbol else f"[U+{ord(character):X}]"
