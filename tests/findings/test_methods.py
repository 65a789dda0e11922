import re
from pathlib import Path

import stanceframe
from stanceframe import Builder, Descriptor, Interactions
from stanceframe.findings.bibliography import entries_in
from stanceframe.plugin.registry import installed
from tests.debates import posts, stem

DEBATE = posts("ann bob>1 cyd>2 dan>3 ann>4 dan>1 bob>3", "secret thread", topic="secret topic")
ENTRY = "@article{doe2020,\n  title = {Mail me @home, or {not}},\n  year = {2020}\n}"


def cited(text):
    return set(re.findall(r"@([\w-]+)", text))


def test_the_paragraph_has_the_runs_own_settings_and_cites_only_what_ran():
    methods = stem(DEBATE, builder={"name": "reply-quote", "alpha": 0.37}, seed=5).methods()
    for fact in ("alpha = 0.37", "seed 5", "7 posts and 6 links", stanceframe.__version__):
        assert fact in methods.text
    assert cited(methods.text) == set(entries_in(methods.bibtex))
    assert {"stanceframe", "pick2022stem", "goemans1995improved"} <= cited(methods.text)
    greedy = stem(DEBATE, solver="greedy").methods()
    assert "rounder" not in greedy.text
    assert "goemans" not in greedy.bibtex


def test_it_says_what_was_decided_from_the_data():
    methods = stanceframe.compose(builder__kinds="quote=ignore", every="month", jobs=1).methods()
    assert re.search(r"`reply` were read as opposition in \d units", methods.text)
    assert re.search(r"We found .*two camps in \d unit", methods.text)
    assert "by month" in methods.text
    assert {"garimella2018quantifying", "salloum2022separating"} <= set(entries_in(methods.bibtex))


def test_a_prior_that_had_nothing_to_say_is_not_claimed():
    assert "`words`" not in stanceframe.compose(DEBATE, jobs=1).methods().text
    assert "`history`" in stanceframe.compose(jobs=1).methods().text


def test_a_saved_run_has_the_paragraph_and_gives_it_again(tmp_path):
    result = stem(DEBATE)
    result.save(tmp_path, report=False)
    assert (tmp_path / "methods.md").read_text() == result.methods().text
    assert (tmp_path / "references.bib").read_text() == result.methods().bibtex
    assert stanceframe.load(tmp_path).methods() == result.methods()


def test_a_plugin_gives_its_own_entry(monkeypatch):
    class Flat(Builder):
        def build(self, corpus, context):
            return Interactions.weigh(corpus, 1.0)

    mine = Descriptor(
        "builder", "flat", Flat, "All links alike.", bibtex=ENTRY, distribution="stanceframe"
    )
    find = type(installed()).find
    monkeypatch.setattr(
        type(installed()),
        "find",
        lambda self, slot, name: mine if name == "flat" else find(self, slot, name),
    )
    methods = stem(DEBATE, builder="flat").methods()
    assert "`flat` (all links alike) [@doe2020]" in methods.text
    assert ENTRY in methods.bibtex


def test_every_key_of_a_built_in_component_has_an_entry():
    library = Path(stanceframe.__file__).parent / "findings" / "references.bib"
    known = entries_in(library.read_text())
    slots = ("reader", "scope", "builder", "prior", "solver", "rounder", "labeler")
    keys = {
        key for slot in slots for each in installed().in_slot(slot) for key in each.bibtex.split()
    }
    assert keys
    assert keys <= set(known)


def test_an_anonymized_paragraph_has_none_of_the_users_words(tmp_path):
    (labels := tmp_path / "secret labels.csv").write_text("speaker,stance\nann,pro\n")
    result = stem(DEBATE, labeler="seeds", labeler__file=labels, reader__pool="secret pool")
    assert "secret labels.csv" in result.methods().text
    assert str(tmp_path) not in result.methods().text
    result.anonymized().save(tmp_path / "run", report=False)
    assert "`seeds`" in (written := (tmp_path / "run" / "methods.md").read_text())
    assert "secret" not in written
