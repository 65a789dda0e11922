import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy.sparse import triu

from stanceframe import Graph, InputError, UsageError, cut


@pytest.fixture
def karate():
    return nx.karate_club_graph()


@pytest.fixture
def pentagon(tmp_path):
    """Node 6 has no edge."""
    path = tmp_path / "pentagon.txt"
    path.write_text("6 5\n1 2 1\n2 3 1\n3 4 1\n4 5 1\n5 1 1\n")
    return path


@pytest.mark.parametrize("solver", ["sdp", "exact", "greedy", "local-search", "random"])
def test_the_reported_cut_is_that_of_the_sides(karate, solver):
    result = cut(karate, solver=solver)
    side_a = [node for node, side in result.sides.items() if side == "A"]
    assert result.cut == nx.cut_size(karate, side_a, weight="weight")
    assert result.optimal == (solver == "exact")
    assert (result.relaxation is not None) == (solver == "sdp")
    assert result.bound >= 179 if solver in ("sdp", "exact") else result.bound is None


def test_every_form_of_a_graph_gives_the_same_sides(karate, tmp_path):
    matrix = nx.to_scipy_sparse_array(karate)
    backwards = nx.DiGraph([(v, u, data) for u, v, data in karate.edges.data()][::-1])
    nx.write_edgelist(backwards, tmp_path / "karate.txt")
    nx.write_graphml(backwards, tmp_path / "karate.graphml")
    frame = nx.to_pandas_edgelist(backwards)
    frame.to_parquet(tmp_path / "karate.parquet")
    expected = cut(karate)
    forms = matrix, matrix.toarray(), triu(matrix), backwards, Graph.from_networkx(karate)
    for form in (*forms, frame, pl.from_pandas(frame).lazy(), *map(str, tmp_path.iterdir())):
        result = cut(form)
        assert result.table.equals(expected.table)
        assert result.cut == pytest.approx(expected.cut)


def test_figures_cover_the_whole_graph_whatever_the_reducer(karate):
    graph = nx.disjoint_union(karate, nx.path_graph(5))
    for reducer in ("none", "core"):
        result = cut(graph, solver="exact", reducer=reducer)
        assert (result.cut, result.bound, result.optimal) == (183, 183, True)


@pytest.mark.parametrize(
    ("shape", "weight", "optimal"),
    [
        (nx.grid_2d_graph(4, 5), 0.3, True),
        # The cut is 4 edges, and the bound 4.52.
        (nx.cycle_graph(5), 1, True),
        (nx.cycle_graph(5), 0.3, False),
        (nx.cycle_graph(5), 1e-200, False),
        (nx.cycle_graph(5), 1e200, False),
    ],
)
def test_a_bound_that_leaves_no_room_proves_the_cut(shape, weight, optimal):
    result = cut(nx.to_numpy_array(shape) * weight)
    assert result.optimal is optimal and result.bound >= result.relaxation


def test_loops_and_repeats_are_counted():
    result = cut(nx.MultiDiGraph([("a", "b"), ("b", "a"), ("a", "b"), ("a", "a")]))
    assert (result.cut, result.n_edges) == (3, 1)
    assert list(result.notes.values()) == [1, 2]


@pytest.mark.parametrize("solver", ["sdp", "exact"])
def test_a_graph_without_edges(solver):
    result = cut(nx.empty_graph([(0, 1), "b"]), solver=solver)
    assert (result.cut, result.bound, result.sides) == (0, 0, {(0, 1): "A", "b": "A"})


@pytest.mark.parametrize(
    ("graph", "options", "error", "message"),
    [
        (nx.Graph(), {}, InputError, "no node"),
        (nx.Graph([(0, 1, {"weight": "x"})]), {}, InputError, "from 0 to 1 has the weight 'x'"),
        (nx.path_graph(2), {"weight": "size"}, InputError, "no edge of the graph has 'size'"),
        (np.ones((2, 3)), {}, InputError, "square"),
        (np.full((2, 2), np.nan), {}, InputError, "finite"),
        (np.full((3, 3), 1e308), {}, InputError, "too large"),
        ({"a": "b"}, {}, UsageError, "not a dict"),
        (nx.path_graph(2), {"builder": "reply"}, UsageError, "no use here"),
        (nx.path_graph(2), {"solver": "exact", "solver__time_limit": 0}, UsageError, "time_limit"),
    ],
)
def test_mistakes_are_named(graph, options, error, message):
    with pytest.raises(error, match=message):
        cut(graph, **options)


@pytest.mark.parametrize("name", ["sides.csv", "sides.parquet"])
def test_save_replaces_only_an_earlier_cut(pentagon, tmp_path, name):
    result, path = cut(pentagon), tmp_path / name
    result.save(path)
    result.save(path)
    path.write_text("my notes\n")
    with pytest.raises(UsageError, match="was changed"):
        result.save(path)
    assert path.read_text() == "my notes\n"


def test_save_spares_sides_that_the_user_wrote(pentagon, tmp_path):
    path = tmp_path / "gold.csv"
    path.write_text("node,side\n1,A\n2,B\n")
    with pytest.raises(UsageError, match="is there already"):
        cut(pentagon).save(path)


def test_no_csv_is_written_under_another_formats_name(cli, pentagon, tmp_path):
    ran = cli("cut", pentagon, "--out", tmp_path / "sides.xlsx")
    assert ran.code == 2 and ".csv or .parquet" in ran.err and not list(tmp_path.glob("sides*"))


def test_the_command_prints_json_and_writes_each_node(cli, pentagon, tmp_path):
    out = tmp_path / "sides.csv"
    figures = cli("cut", pentagon, "--json", "--out", out).json
    assert (figures["cut"], figures["optimal"]) == (4, True)
    assert figures["relaxation"] == pytest.approx(2.5 * (1 + np.cos(np.pi / 5)), rel=1e-5)
    assert figures["relaxation"] <= figures["bound"] < 4.53 and "solve" in figures["seconds"]
    table = pl.read_csv(out)
    assert table["node"].to_list() == [1, 2, 3, 4, 5, 6] and set(table["side"]) == {"A", "B"}


def test_the_command_prints_a_summary(cli, pentagon):
    printed = cli("cut", pentagon, "solver=exact").out
    assert "cut 4 bound 4 optimal proven" in " ".join(printed.split())
    assert "polish" not in printed + cli("cut", pentagon).out


def test_polishing_is_offered_where_it_may_help(cli, karate, tmp_path):
    nx.write_edgelist(karate, tmp_path / "karate.txt")
    assert "rounder.polish=true" in cli("cut", tmp_path / "karate.txt").out
    assert "no effect" in "".join(cut(karate, solver="greedy", rounder__polish=True).notes)


def test_an_unfinished_search_on_whole_weights_has_a_whole_bound():
    result = cut(nx.gnm_random_graph(150, 2000, seed=0), solver="exact", solver__time_limit=0.01)
    assert result.bound % 1 == 0 and result.bound > result.cut and not result.optimal


def test_the_command_takes_one_file(cli, pentagon):
    for arguments in (["solver=exact"], [pentagon, pentagon]):
        ran = cli("cut", *arguments)
        assert ran.code == 2 and "one graph file" in ran.err


def test_the_input_is_spared_even_if_it_looks_like_an_earlier_cut(cli, tmp_path):
    path, link, text = tmp_path / "edges.csv", tmp_path / "link.csv", "node,side\nx,A\ny,B\n"
    path.write_text(text)
    link.symlink_to(path)
    for given, out in ((path, path), (link, path), (path, link)):
        ran = cli("cut", given, "--out", out)
        assert ran.code == 2 and "is an input" in ran.err
    with pytest.raises(UsageError, match="is an input"):
        cut(path).save(path)
    assert path.read_text() == text
