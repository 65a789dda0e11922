"""Every command and method that writes, against a foreign, an edited and a private file."""

import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

import stanceframe
from stanceframe import EXAMPLE, relations
from tests.debates import posts, stem
from tests.pairs import labelled

QUICK = ("--recipe", "greedy-speaker")
PREDICT = ("relations", "predict", "model", "pairs.csv")


@cache
def result():
    return stem(posts("ann bob>1 ann>2 cyd>3"))


@cache
def model():
    return relations.train(labelled(), features="info", language="en")


@dataclass
class Writer:
    """A command's words or a function, and one of the files that it writes."""

    file: str
    call: object

    def __str__(self):
        return f"{self.call[0] if isinstance(self.call, tuple) else 'python'}-{self.file}"

    def write(self, cli):
        """Whether it wrote, as opposed to refusing."""
        if isinstance(self.call, tuple):
            ran = cli(*self.call)
            assert ran.code in (0, 2), ran.err
            return ran.code == 0
        try:
            self.call()
        except stanceframe.UsageError:
            return False
        return True


def both(files, command, function):
    return [Writer(file, call) for file in files for call in (command, function)]


def exports(file):
    return both([file], ("export", "run", file), lambda: result().export(file))


def predictions(file):
    return both([file], (*PREDICT, "--out", file), lambda: model().predict("pairs.csv").save(file))


WRITERS = [
    *both(
        ["out/speakers.csv", "out/run.toml", "out/report.html"],
        ("compose", "posts.csv", *QUICK, "--out", "out"),
        lambda: result().save("out"),
    ),
    *both(
        ["out/units.csv"],
        ("compose", "posts.csv", *QUICK, "--anonymize", "--no-report", "--out", "out"),
        lambda: result().anonymized().save("out", report=False),
    ),
    *exports("out.graphml"),
    *exports("out.html"),
    *exports("out.svg"),
    *both(
        ["out.csv"],
        ("cut", "edges.csv", "--out", "out.csv"),
        lambda: stanceframe.cut("edges.csv").save("out.csv"),
    ),
    *both(
        ["out/model.json", "out/learnt/classifier-logistic/state.safetensors"],
        ("relations", "train", "pairs.csv", "features=info", "language=en", "--out", "out"),
        lambda: model().save("out"),
    ),
    *predictions("out.csv"),
    *predictions("out.graphml"),
    Writer("out.graphml", (*PREDICT, "--out", "other.csv", "--graphml", "out.graphml")),
    Writer("out/results.toml", ("ablate", EXAMPLE, *QUICK, "--out", "out")),
    Writer("out/results.csv", lambda: stanceframe.ablate(EXAMPLE, recipe=QUICK[1], out="out")),
]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    posts("ann bob>1 ann>2 cyd>3").write_csv(folder / "posts.csv")
    labelled().write_csv(folder / "pairs.csv")
    (folder / "edges.csv").write_text("source,target\na,b\nb,c\n")
    result().save(folder / "run", report=False)
    model().save(folder / "model")
    return folder


@pytest.fixture(autouse=True)
def workplace(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))


@pytest.mark.parametrize("writer", WRITERS, ids=str)
def test_nothing_that_the_user_wrote_changed_or_hid_is_lost(writer, cli):
    file = Path(writer.file)
    file.parent.mkdir(parents=True, exist_ok=True)
    # It looks like the output of `cut`, which is no reason to take it for that.
    file.write_text(foreign := "node,side\na,A\n")
    assert not writer.write(cli) and file.read_text() == foreign

    file.unlink()
    assert writer.write(cli)
    file.chmod(0o600)
    (notes := file.with_name("notes.txt")).write_text("mine")
    assert writer.write(cli)
    assert file.stat().st_mode & 0o777 == 0o600 and notes.read_text() == "mine"

    file.write_bytes(edited := file.read_bytes() + (b"\n" if file.suffix == ".json" else b"# no\n"))
    assert not writer.write(cli) and file.read_bytes() == edited


def test_a_new_plugin_never_goes_into_a_folder_that_holds_something(cli):
    assert cli("plugin", "new", "mine", "--slot", "solver").code == 0
    Path("mine/README.md").write_text("edited")
    assert cli("plugin", "new", "mine", "--slot", "solver").code == 2
    assert Path("mine/README.md").read_text() == "edited"


def test_force_replaces_a_users_file_but_never_an_input(cli):
    Path("out.csv").write_text("mine")
    assert cli(*PREDICT, "--out", "out.csv", "--force").code == 0
    assert cli(*PREDICT, "--out", "pairs.csv", "--force").code == 2
    assert cli("cut", "edges.csv", "--out", "edges.csv", "--force").code == 2
    Path("out.graphml").write_text("mine")
    result().export("out.graphml", force=True)


def test_a_table_in_the_other_format_is_as_private_as_the_old_one():
    Path("run/speakers.csv").chmod(0o600)
    result().save("run", format="parquet", report=False)
    assert Path("run/speakers.parquet").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("stored", "record", "save"),
    [
        ("output/stored/run-format-1", "run.toml", lambda out: result().save(out, report=False)),
        ("relations/stored/format-1-logistic", "model.json", lambda out: model().save(out)),
    ],
)
def test_output_of_format_1_is_replaced_unless_it_was_edited(stored, record, save):
    for name in ("same", "edited"):
        shutil.copytree(Path(__file__).parents[1] / stored, name)
    save("same")
    with Path("edited", record).open("a") as file:
        file.write("\n\n")
    with pytest.raises(stanceframe.UsageError, match="was changed"):
        save("edited")
