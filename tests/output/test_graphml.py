from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import polars as pl
import pytest

import stanceframe
from stanceframe.output import graphml
from tests.debates import posts, stem


@pytest.fixture(scope="module")
def result():
    return stem(pl.concat([posts("ann <bob&\x01>1 ann>2 eve", "x"), posts("ann cyd>1", "y")]))


def test_graphml_holds_each_speaker_of_each_unit_and_their_ties(result, cli, tmp_path):
    result.save(tmp_path / "run", report=False)
    assert cli("export", tmp_path / "run", tmp_path / "all.graphml").code == 0
    graph = nx.read_graphml(tmp_path / "all.graphml")
    nodes = {key: (n["unit"], n["label"], n.get("side")) for key, n in graph.nodes.data()}
    assert [(nodes[a], nodes[b], weight) for a, b, weight in graph.edges.data("weight")] == [
        (("x", "ann", "A"), ("x", "<bob&\ufffd", "B"), 2),
        (("y", "ann", "A"), ("y", "cyd", "B"), 1),
    ]
    assert ("x", "eve", None) in nodes.values()


def test_one_unit_can_be_chosen(result):
    assert list(result.to_networkx("y").edges) == [(("y", "ann"), ("y", "cyd"))]


def test_support_keeps_its_sign_beside_a_weight_that_gephi_takes(tmp_path):
    class Friendly(stanceframe.Builder):
        def build(self, corpus, context):
            return stanceframe.Interactions.weigh(corpus, -2.0)

    stem(posts("ann bob>1"), builder=Friendly()).export(tmp_path / "g.graphml")
    ((*_, edge),) = nx.read_graphml(tmp_path / "g.graphml").edges.data()
    assert (edge["weight"], edge["opposition"]) == (2, -2)


def test_a_graph_past_the_limit_is_refused(result, monkeypatch):
    monkeypatch.setattr(graphml, "MOST_INTERACTIONS", 2)
    with pytest.raises(stanceframe.UsageError, match="smaller unit"):
        result.to_networkx()


def test_export_replaces_a_file_only_when_told(result, cli, tmp_path):
    result.save(tmp_path, report=False)
    (mine := tmp_path / "g.graphml").write_text("mine")
    assert cli("export", tmp_path, mine).code == 2
    assert mine.read_text() == "mine"
    assert cli("export", tmp_path, mine, "--force", "--unit", "y").code == 0
    assert len(nx.read_graphml(mine)) == 2


def test_any_side_and_any_kind_of_link_is_exported(result, tmp_path):
    tables = {name: result.scan(name) for name in result.tables}
    tables["speakers"] = tables["speakers"].with_columns(side=pl.lit("D"), name=pl.lit("Ann\r"))
    kinds = pl.Series(["like", '<"\x1b>', "like"])
    tables["interactions"] = result.interactions.with_columns(kind=kinds).lazy()
    stanceframe.Result(tables, result.record).export(tmp_path / "g.graphml", "x")
    graph = nx.read_graphml(tmp_path / "g.graphml")
    ((*_, edge),) = graph.edges.data()
    assert (edge["interactions"], edge["kind_like"], edge['kind_<" >']) == (2, 1, 1)
    assert {(n["side"], n["label"]) for _, n in graph.nodes.data()} == {("D", "Ann\r")}


@pytest.mark.parametrize("suffix", ["svg", "graphml"])
def test_control_characters_reach_neither_xml_nor_the_terminal(cli, tmp_path, suffix):
    case = Path(__file__).parents[1] / "cases" / "control-characters.csv"
    runs = [cli("compose", case, "--out", tmp_path, "--no-report")]
    runs.append(cli("export", tmp_path, tmp_path / f"out.{suffix}"))
    assert all(each.code == 0 and "\x1b" not in each.out + each.err for each in runs)
    assert ElementTree.parse(tmp_path / f"out.{suffix}").getroot().tag.endswith(suffix)
