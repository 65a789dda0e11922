import re
import shutil
import tomllib
from pathlib import Path

import polars as pl
import pytest
from markdown_it import MarkdownIt

import stanceframe
from stanceframe import EXAMPLE, InputError, UsageError
from stanceframe.cli import common
from stanceframe.studies.cells import CellFile

# Written by: stanceframe ablate debate.csv --recipe greedy-speaker solver=greedy,random --out ...
FORMAT_1 = Path(__file__).parent / "stored" / "format-1"
QUICK = {"recipe": "greedy-speaker"}


def test_users_text_stays_text_in_every_table(data, events, tmp_path):
    tags = ["=1+1", "<script>|*a*_b_ [c](d) `e` ~~f~~ &amp;", r"\input{x} 50% $y^2$ #"]
    stanceframe.ablate(data, solver="spy", solver__tag=tags, out=(out := tmp_path / "out"), **QUICK)
    assert pl.read_csv(out / "results.csv")["solver.tag"].to_list() == ["'=1+1", *tags[1:]]

    parser = MarkdownIt().enable(["table", "strikethrough"])
    spans = [
        each.children for each in parser.parse((out / "results.md").read_text()) if each.children
    ]
    assert {piece.type for span in spans for piece in span} == {"text"}
    assert set(tags) <= {span[0].content for span in spans}

    latex = (out / "results.tex").read_text()
    assert r"\textbackslash{}input\{x\} 50\% \$y\textasciicircum{}2\$ \# & 0." in latex
    assert r"\input" not in latex and "<" not in latex
    assert (out / "results.png").read_bytes().startswith(b"\x89PNG")
    assert (out / "results.pdf").read_bytes().startswith(b"%PDF")


def test_a_study_of_format_1_opens_and_is_carried_on(tmp_path):
    out = shutil.copytree(FORMAT_1, tmp_path / "study")
    stored = pl.read_csv(out / "results.csv")
    cells = [CellFile(path).load("scores").tables["scores"] for path in (out / "cells").iterdir()]
    accuracies = pl.concat(cells).filter(protocol="best-flip", level="authors")["accuracy"]
    assert sorted(accuracies) == pytest.approx(sorted(stored["authors_best_flip"]))

    (out / "notes.txt").write_text("mine")
    table = stanceframe.ablate(EXAMPLE, solver=["greedy", "random", "exact"], out=out, **QUICK)
    assert set(stored.columns) <= set(table.columns)
    assert pl.read_csv(out / "results.csv").height == 3 and (out / "notes.txt").exists()
    record = tomllib.loads((out / "results.toml").read_text())
    assert record["compositions"][2]["settings"]["solver"]["name"] == "exact"


def test_a_folder_that_is_not_ours_to_write_is_refused_before_the_work(data, events, tmp_path):
    def refused(error, cause, source=data):
        with pytest.raises(error, match=cause):
            stanceframe.ablate(source, solver="spy", out=tmp_path, **QUICK)

    refused(UsageError, "inside the input", tmp_path)
    (tmp_path / "results.csv").write_text("a colleague's work")
    refused(UsageError, "is there already")
    (tmp_path / "results.toml").write_text("format_version = 99\nfiles = {}")
    refused(InputError, "newer stanceframe")
    assert (tmp_path / "results.csv").read_text() == "a colleague's work" and not events()


def test_a_table_that_the_user_edited_is_not_replaced(tmp_path):
    out = shutil.copytree(FORMAT_1, tmp_path / "study")
    (out / "results.tex").write_text("polished for the paper")
    with pytest.raises(UsageError, match=r"results\.tex was changed"):
        stanceframe.ablate(EXAMPLE, out=out, **QUICK)
    assert (out / "results.tex").read_text() == "polished for the paper"


def test_a_narrow_terminal_gets_whole_figures_and_short_names(cli, monkeypatch):
    monkeypatch.setattr(common, "_PIPE_WIDTH", 80)
    grid = "builder=reply,quote", "solver=greedy,random", "scope=conversation,topic"
    printed = cli("ablate", EXAMPLE, "--recipe", "greedy-speaker", *grid).out
    assert len(re.findall(r"\d\.\d{3} \[\d\.\d{3}, \d\.\d{3}\]", printed)) == 8 * 4
    assert "\nsolver=random " in printed
