"""The checks for readers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import SkipTest

import numpy as np
import polars as pl

from stanceframe.config.composition import create
from stanceframe.data.source import Source
from stanceframe.errors import StanceframeError
from stanceframe.ingest.dataset import open_dataset, reading
from stanceframe.ingest.partition import partition
from stanceframe.pipeline.contracts import of_type
from stanceframe.plugin.context import Context
from stanceframe.plugin.reader import Reader
from stanceframe.relations.pairs import TEXT_COLUMNS
from stanceframe.testing.subject import Subject, check, expect

SLOTS = ("reader",)

_IDS = ("conversation_id", "id", "speaker", "reply_to")


def usual_inputs(subject: Subject) -> dict[str, Any]:
    path = subject.sample or subject.component.example_input(subject.folder)
    if path is None:
        raise SkipTest("it has no example_input(); name a small input to check it on")
    return {"path": Path(path)}


def call(subject: Subject, path: Path) -> pl.DataFrame:
    context = subject.context()
    source = of_type(subject.component.read((path,), context), Source)
    with reading(str(path)):
        return source.table.collect()


def _junk(subject: Subject) -> Iterator[Path]:
    """Random bytes under the example's own ending, and a folder that holds them."""
    example: Path = usual_inputs(subject)["path"]
    path = subject.folder / "junk" / f"junk{''.join(example.suffixes) if example.is_file() else ''}"
    path.parent.mkdir()
    path.write_bytes(np.random.default_rng(0).bytes(4096))
    yield from (path, path.parent)


@check("reads", "reader")
def reads(subject: Subject) -> None:
    """It gives posts that make a corpus, or pairs of texts."""
    context = Context()
    dataset = open_dataset(usual_inputs(subject)["path"], subject.choice, context)
    if dataset.source.kind == "pairs":
        expect(dataset.source.table.select(TEXT_COLUMNS).collect().height, "it gave no pair")
    else:
        partition(
            dataset, create("scope", "conversation"), ("text", "quotes", "metadata"), context
        )[0].load()


@check("ids-are-text", "reader")
def ids_are_text(subject: Subject) -> None:
    """Ids and names are text, so that `007` and ids of 19 digits stay whole."""
    for name, kind in call(subject, **usual_inputs(subject)).schema.items():
        expect(name not in _IDS or kind in (pl.String, pl.Null), f"{name} is {kind}, not String")


@check("recognises", "reader")
def recognises(subject: Subject) -> None:
    """It recognises its own format, so that `reader=auto` finds it."""
    if type(subject.component).recognises is Reader.recognises:
        raise SkipTest("it has no recognises(), so it is used only by name")
    path = usual_inputs(subject)["path"]
    expect(subject.component.recognises(path), f"it does not recognise {path.name}")


@check("leaves-others", "reader")
def leaves_others(subject: Subject) -> None:
    """It neither claims nor trips over an input of another kind: `auto` asks it about all."""
    if subject.component.priority < 0:
        raise SkipTest("its negative priority makes it a last resort")
    stranger = subject.folder / "stranger" / "picture.png"
    stranger.parent.mkdir()
    stranger.write_bytes(b"\x89PNG\r\n\x1a\n" + np.random.default_rng(0).bytes(4096))
    for path in (stranger, stranger.parent):
        try:
            expect(not subject.component.recognises(path), "it claims a picture, or its folder")
        except StanceframeError:
            continue


@check("refuses-junk", "reader")
def refuses_junk(subject: Subject) -> None:
    """Input that it cannot read is an `InputError`, not a traceback or a table."""
    for path in _junk(subject):
        context = Context()
        try:
            dataset = open_dataset(path, subject.choice, context)
            partition(dataset, create("scope", "conversation"), (), context)[0].load()
        except (StanceframeError, OSError):
            continue
        expect(False, "it read posts from random bytes")
