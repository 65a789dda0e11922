"""Write settings as they are typed, and keep text as text in Markdown and LaTeX."""

import re
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_MARKDOWN_SIGN = re.compile(r"[\\|<>*_`&~$]|\](?=\()")
_PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")
_LATEX_ESCAPES = str.maketrans(
    {each: f"\\{each}" for each in "&%$#_{}"}
    | {each: f"{{{each}}}" for each in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def as_text(value: Any) -> str:
    """A setting's value as it is typed on a command line."""
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).lower() if isinstance(value, bool) else str(value)


def written(settings: Mapping[str, Any]) -> str:
    """The settings that have a value, as the words of a command line."""
    present = {key: each for key, each in settings.items() if each is not None}
    return " ".join(f"{key}={shlex.quote(as_text(each))}" for key, each in present.items())


def command_line(words: Iterable[object]) -> str:
    """Words quoted so that they can be pasted into this system's shell."""
    if sys.platform != "win32":
        return shlex.join(map(str, words))
    # Both cmd.exe and PowerShell take double quotes, which no path there can hold.
    return " ".join(
        word if _PLAIN_ON_WINDOWS.fullmatch(word) else '"{}"'.format(word.replace('"', '""'))
        for word in map(str, words)
    )


def markdown_text(text: str, keep_code: bool = False) -> str:
    """Escape text. With `keep_code`, which is for our own words, `spans` stay code."""
    pieces = re.split(r"(`[^`|]+`)", _one_line(text)) if keep_code else [_one_line(text)]
    pieces[::2] = [_MARKDOWN_SIGN.sub(r"\\\g<0>", each) for each in pieces[::2]]
    return "".join(pieces)


def markdown_table(
    rows: Sequence[Mapping[str, str]], labels: int | None = None, keep_code: bool = False
) -> str:
    """Rows under their keys. The columns after the first `labels` are aligned to the right."""

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(markdown_text(each, keep_code) for each in cells)} |"

    rule = ["---" if labels is None or at < labels else "---:" for at in range(len(rows[0]))]
    return "\n".join([line(rows[0]), line(rule), *(line(row.values()) for row in rows)])


def latex_text(text: str) -> str:
    return _one_line(text).translate(_LATEX_ESCAPES)


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", text)
