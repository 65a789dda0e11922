import gzip
from pathlib import Path

import networkx as nx
import polars as pl
import pytest
import scipy.io

from stanceframe import Context, InputError, create, cut

CLEAN = "source,target,weight\nann,bo,2\nbo,zoë,-1.5\nann,zoë,1\n"
EDGES = [("ann", "bo", 2), ("ann", "zoë", 1), ("bo", "zoë", -1.5)]
ROWS = CLEAN.partition("\n")[2]


def rows_of(source):
    table = source.table.collect()
    return sorted(table.select("source", "target", "weight" if "weight" in table else 1).rows())


@pytest.fixture
def read(tmp_path):
    def edges_in(content, name="graph.txt", weight=None, context=None):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return rows_of(create("reader", "edges", weight=weight).read([path], context or Context()))

    return edges_in


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        ROWS,
        CLEAN.rstrip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        ROWS.replace(",", "   "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("-", "\u2212"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        "sep=,\n" + CLEAN,
        "Who answers whom,,\nExported in May, 2024\n" + CLEAN,
        "# Directed graph\n#FromNodeId ToNodeId\n% more\n" + ROWS.replace(",", " "),
        "who,whom,replies\n" + ROWS,
        '"","weight","who","whom"\n"1",2,"ann","bo"\n"2",-1.5,"bo","zoë"\n"3",1,"ann","zoë"\n',
        CLEAN + CLEAN.partition("\n")[0],
        '"Source","Target","Weight"\n"ann","bo","2"\n"bo","zoë","-1.5"\n"ann","zoë","1"\n',
        ",weight,to,from\n0,2,bo,ann\n1,-1.5,zoë,bo\n2,1,zoë,ann\n",
        "Source,Target,Type,Id,Weight\nann,bo,Directed,0,2\nbo,zoë,,1,-1.5\nann,zoë,,2,1\n",
        "ann bo {'weight': np.int64(2), 'day': 3}\nbo zoë {'weight': -1.5}\nann zoë {}\n",
    ],
)
def test_an_edge_list_as_people_save_it(read, content):
    assert read(content) == EDGES


@pytest.mark.parametrize(
    ("content", "edges"),
    [
        ("3 2 \n1 2 1\n3 2 -4\n", [(1, 2, 1), (3, 2, -4)]),
        ("3,2,\r\n1,2,1\r\n3,2,-4\r\n", [(1, 2, 1), (3, 2, -4)]),
        ("3 0\n", []),
        ("4 5\n1 2\n1 3\n1 4\n2 3\n2 4\n", [(1, 2, 1), (1, 3, 1), (1, 4, 1), (2, 3, 1), (2, 4, 1)]),
        ("3 2\n1 2\n1 3\n", [("1", "2", 1), ("1", "3", 1), ("3", "2", 1)]),
        ("From Id\tTo Id\tReply count\n1\t2\t0,5\n", [("1", "2", 0.5)]),
        ("1 2\n", [("1", "2", 1)]),
        ("0 1\n1\t2\n", [("0", "1", 1), ("1", "2", 1)]),
        ("1,2.0\n2,3.0\n", [("1", "2", 1), ("2", "3", 1)]),
        ("007,NA\nnull,7\n", [("007", "NA", 1), ("null", "7", 1)]),
        ("u v\nv w\n", [("u", "v", 1), ("v", "w", 1)]),
        ("u v\n1 2\n", [("1", "2", 1)]),
        ("@a,@b\n@b,@c\n", [("@a", "@b", 1), ("@b", "@c", 1)]),
        ("# tags\n#a,#b\n#b,#c\n", [("#a", "#b", 1), ("#b", "#c", 1)]),
        ('Ann Lee,"Bo, Jr."\n', [("Ann Lee", "Bo, Jr.", 1)]),
        ('"a"|"b"\n"b"|"c|""d"""\n', [("a", "b", 1), ("b", 'c|"d"', 1)]),
        ('"Ann Lee" bo 2\n', [("Ann Lee", "bo", 2)]),
    ],
)
def test_names_and_counts_are_read_as_meant(read, content, edges):
    assert read(content) == edges


def test_a_first_line_that_may_be_a_header_is_never_guessed(read):
    rows = "a,b\nb,c\nc,d\nd,e\ne,a\n"
    assert read("person1,person2\n" + rows) == read(rows)
    assert len(read("node1,node2\nnode2,node3\n")) == 2
    with pytest.raises(InputError, match=r"'who' and 'whom'.*a header or an edge"):
        read("who,whom\n" + rows)


def test_a_labelled_matrix_a_header_and_totals_add_no_node():
    cases = Path(__file__).parents[2] / "cases"
    for name in ("cut-header.csv", "cut-totals.csv"):
        assert cut(cases / name, solver="greedy").nodes == ["a", "b", "c"]
    with pytest.raises(InputError, match="adjacency matrix"):
        cut(cases / "cut-matrix.csv")


def test_a_broken_parquet_file(read):
    with pytest.raises(InputError, match="not a Parquet file"):
        read(CLEAN, "graph.parquet")


def test_gzip(read):
    assert read(gzip.compress(CLEAN.encode()), "graph.csv.gz") == EDGES
    with pytest.raises(InputError, match="cut short"):
        read(gzip.compress(CLEAN.encode())[:-9], "graph.csv.gz")


def test_the_weight_column_can_be_named(read):
    table, context = "source,target,replies,quotes\na,b,2,5\n", Context()
    assert read(table, weight="quotes") == [("a", "b", 5)]
    assert read(table, context=context) == [("a", "b", 1)]
    assert "--weight" in next(iter(context.notes))
    with pytest.raises(InputError, match="no column 'likes'; its columns are source, target"):
        read(table, weight="likes")


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.MultiDiGraph])
def test_graphml(read, tmp_path, kind):
    graph = kind()
    graph.add_weighted_edges_from(EDGES, weight="Weight")
    nx.write_graphml(graph, tmp_path / "graph.xml")
    assert read(None, "graph.xml") == EDGES


def test_graphml_defaults(read):
    text = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="w" for="edge" attr.name="weight" attr.type="double"><default>4</default></key>
    <graph edgedefault="undirected"><node id="a"/><node id="b"/>
    <edge source="a" target="b"/></graph>
    </graphml>"""
    assert read(text) == [("a", "b", 4)]


def test_matrix_market(read, tmp_path):
    scipy.io.mmwrite(tmp_path / "graph.mtx", nx.to_scipy_sparse_array(nx.path_graph(3)))
    assert read(None, "graph.mtx") == [(1, 2, 1), (2, 3, 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read .*graph.txt: No such file"),
        ("", "is empty"),
        ("# nothing\n\n", "is empty"),
        (b"\x89PNG\x00\x00\x81", "is not text"),
        ("3 3\n1 2 1\n2 3 1\n", "Gset file of 3 edges, but has 2"),
        ("3 2\n1 2 1\n2 4 1\n", "row 3.* not from 1 to 3"),
        ("5 4\n1 2\n2 3\n3 4\n4 5\n", "first row may count the nodes and edges"),
        ("target,weight\nbo,2\n", "no columns source and target"),
        ("9999999999 1\n1 2 1\n", "the limit is"),
        (CLEAN + "\nann,cy,heavy\n", "row 6, column 'weight': 'heavy' is not a finite"),
        (CLEAN + "ann,cy,nan\n", "row 5.* its weight"),
        (CLEAN + "ann,cy\n", "row 5.* its weight"),
        (CLEAN + "ann,,1\n", "row 5.* its target"),
        (CLEAN + "ann,cy,1,5\n", "row 5 has 4 fields"),
        (CLEAN + '"ann,cy,1\n', "row 5: a quoted field"),
        ("a;b;1,250\n", "decimal comma or a thousands"),
        ("a;b;1,5\nb;c;1.2\n", "row 1.*'1,5' is not"),
        ("source,target\n", "a header but no edge"),
        ("just-one-word\n", "row 1.* its target"),
        ("1 2 1 1700000000\n", "rows of 4 fields"),
        ("<graphml><graph>", "not valid GraphML"),
        ("<graphml><graph></graph><graph></graph></graphml>", "several graphs"),
        ('<?xml version="1.0"?>\n<gexf>', "GEXF"),
        ("*Vertices 2\n1 a\n2 b\n", "Pajek"),
        ("graph [\n node [\n", "GML"),
    ],
)
def test_a_faulty_file_gets_its_cause_and_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def edges_in(columns, weight=None):
    reader = create("reader", "edges", weight=weight)
    return rows_of(reader.read_frame(pl.LazyFrame(columns), Context()))


@pytest.mark.parametrize(
    ("columns", "edge"),
    [
        ({"Weight": [2], "kind": ["reply"], "Target": ["b"], "Source": ["a"]}, ("a", "b", 2)),
        ({"who": ["a"], "whom": ["b"], "replies": ["2.5"]}, ("a", "b", 2.5)),
        ({"weight": [3], "who": ["a"], "whom": ["b"]}, ("a", "b", 3)),
        ({"source": [7], "target": [12.0]}, ("7", "12", 1)),
        ({"source": [7], "target": pl.Series(["x"], dtype=pl.Categorical)}, ("7", "x", 1)),
        ({"source": [2**60 + 1], "target": [2**60]}, (2**60 + 1, 2**60, 1)),
    ],
)
def test_columns_count_by_name_or_else_by_order(columns, edge):
    assert edges_in(columns) == [edge]


def test_a_frames_weight_column_can_be_named():
    columns = {"source": ["a"], "target": ["b"], "replies": [2], "quotes": [5]}
    assert edges_in(columns, "quotes") == [("a", "b", 5)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"source": ["a"]}, "no columns source and target"),
        ({name: [1] for name in "abcd"}, "its columns are a, b, c, d"),
        ({"source": ["a", None], "target": ["b", "c"]}, "row 2, column 'source' is empty"),
        ({"source": [1], "target": [float("nan")]}, "row 1.* its target"),
        ({"source": [1], "target": [2], "weight": ["heavy"]}, "row 1, column 'weight': 'heavy'"),
        ({"source": [1], "target": [[2, 3]]}, "column 'target' holds lists"),
    ],
)
def test_a_faulty_table_gets_its_cause_and_place(columns, message):
    with pytest.raises(InputError, match=message):
        edges_in(columns)
