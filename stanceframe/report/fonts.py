"""Draw users' text in any script, though Matplotlib's own font has few and it draws no emoji."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.offsetbox import AnnotationBbox, HPacker, OffsetBox, OffsetImage, TextArea
from matplotlib.text import Text
from PIL import Image, ImageDraw, ImageFont

# Emoji fonts are bitmaps, which open only at their own size: Noto's, or Apple's.
_EMOJI_SIZES = (109, 160)


@dataclass(frozen=True)
class Fonts:
    """Font `families` that have all of some characters but the `missing`, of which some have
    `pictures`."""

    families: list[str]
    missing: set[str]
    pictures: dict[str, Image.Image]

    @classmethod
    def covering(cls, characters: set[str]) -> Self:
        families = list(rcParams["font.family"])
        pictures: dict[str, Image.Image] = {}
        default = FT2Font(font_manager.findfont(font_manager.FontProperties()))
        missing = characters - _held(default, characters)
        # Matplotlib's own list is a cache, which lacks any font installed since it was made.
        paths = font_manager.findSystemFonts() if missing else []
        for path in sorted(
            paths, key=lambda path: ("Sans" not in path, "Regular" not in path, path)
        ):
            with suppress(OSError, RuntimeError):
                held = _held(font := FT2Font(path), missing)
                if held and font.scalable:
                    font_manager.fontManager.addfont(path)
                    families.append(font.family_name)
                    missing -= held
                elif held:
                    pictures |= _pictures(path, held)
        return cls(families, missing, {each: pictures[each] for each in missing & set(pictures)})

    def legible(self, text: str) -> str:
        """The text with a name, as in "[fox face]", where a box would stand for a character."""
        return "".join(_named(each) if each in self.missing else each for each in text)


def make_legible(figure: Figure) -> None:
    """Give each text fonts for its script, and read none as mathematics."""
    texts: list[Text] = figure.findobj(Text)
    fonts = Fonts.covering({each for text in texts for each in text.get_text()} - {"\n"})
    for text in texts:
        words, axes = text.get_text(), text.axes
        text.set(text=fonts.legible(words), fontfamily=fonts.families, parse_math=False)
        if isinstance(axes, Axes) and text in axes.texts and fonts.pictures.keys() & set(words):
            axes.add_artist(_with_pictures(text, words, fonts))
            text.remove()


def _with_pictures(text: Text, words: str, fonts: Fonts) -> AnnotationBbox:
    """A row of words and emoji, to stand in place of a label."""
    style = {"fontproperties": text.get_fontproperties(), "parse_math": False}

    def box(piece: str) -> OffsetBox:
        if (picture := fonts.pictures.get(piece)) is None:
            return TextArea(fonts.legible(piece), textprops=style)
        return OffsetImage(np.asarray(picture), zoom=float(text.get_fontsize()) / picture.height)

    pieces = re.split(f"([{re.escape(''.join(fonts.pictures))}])", words)
    row = HPacker(children=[box(piece) for piece in pieces if piece], align="center", pad=0, sep=1)
    anchor = (float(text.get_horizontalalignment() == "right"), 0.5)
    return AnnotationBbox(row, text.get_position(), box_alignment=anchor, frameon=False, pad=0)


def _held(font: FT2Font, characters: set[str]) -> set[str]:
    return {each for each in characters if font.get_char_index(ord(each))}


def _pictures(path: str, characters: set[str]) -> dict[str, Image.Image]:
    pictures = {}
    for size in _EMOJI_SIZES:
        with suppress(OSError):
            font = ImageFont.truetype(path, size)
            for character in characters:
                image = Image.new("RGBA", (2 * size, 2 * size))
                ImageDraw.Draw(image).text((0, 0), character, font=font, embedded_color=True)
                if bounds := image.getbbox():
                    pictures[character] = image.crop(bounds)
    return pictures


def _named(character: str) -> str:
    # Joiners, selectors and control characters have no shape of their own.
    if unicodedata.category(character) in ("Cc", "Cf", "Mn"):
        return ""
    name = unicodedata.name(character, "")
    is_symbol = name and unicodedata.category(character).startswith("S")
    return f"[{name.lower()}]" if is_symbol else f"[U+{ord(character):X}]"
