"""Tables of links, and users' small tables."""

import pandas as pd
import polars as pl
import pytest

from stanceframe import Context, InputError, create
from stanceframe.toolkit import read_table
from tests.reading import read, source, write

LINKS = [("ann", "bo", 1250.5), ("bo", "cy", -3.0)]


@pytest.mark.parametrize(
    "content",
    [
        "source,target,weight\nann,bo,1250.5\nbo,cy,-3\n",
        "From;To;Count\nann;bo;1.250,5\nbo;cy;(3)\nTotal;;1.247,5\n",
        'src,dst,rating\n-,-,-\nann,bo,"1,250.5"\nbo,cy,\u22123\n',
        '{"nodes": [{"id": "ann"}], "links": [{"source": "ann", "target": "bo", "value": 1250.5},'
        '{"source": "bo", "target": "cy", "value": -3}]}',
    ],
)
def test_links_as_people_save_them(tmp_path, content):
    found = source(write(tmp_path, "links", content))
    assert (found.kind, found.table.collect().rows()) == ("links", LINKS)


def test_gephis_directions_are_no_kinds(tmp_path):
    path = write(tmp_path, "a.csv", "Source,Target,Type,Id\na,b,Directed,0\nb,c,like,1\n")
    assert read(path)["kind"].to_list() == [None, "like"]


def test_integer_ends_stay_integers(tmp_path):
    frame = pl.DataFrame({"source": [1, 2], "target": [2, 3]})
    frame.write_parquet(tmp_path / "links.parquet")
    assert read(tmp_path / "links.parquet").equals(frame)
    assert (
        create("reader", "auto").read_frame(frame.lazy(), Context()).table.collect().equals(frame)
    )


def test_a_folder_of_posts_links_and_labels(tmp_path):
    write(tmp_path, "posts.csv", "id,who,parent,source,target\n1,ann,,web,guns\n")
    write(tmp_path, "likes.csv", "source,target,kind,target_post\nbo,ann,like,1.0\n")
    write(tmp_path, "gold.csv", "speaker,stance\nann,pro\n")
    found = source(tmp_path, speaker="who")
    assert found.table.select("speaker").collect().rows() == [("ann",)]
    assert found.links.collect().rows() == [("bo", "ann", "like", "1")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("source,weight\na,1\n", "no column for target"),
        ("source,target,weight\na,b,many\n", "row 2, column 'weight': 'many' is not a finite"),
        ('source,target,weight\na,b,"1,250"\n', "decimal comma or a thousands separator"),
        ("source,target\n1.6E+18,ann\n", "lost digits"),
    ],
)
def test_faulty_links_get_their_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(write(tmp_path, "a.csv", content))


def test_a_small_table_gives_the_columns_that_it_has(tmp_path):
    path = write(
        tmp_path, "a.csv", "My labels\n\nAuthor;Label;Score\n'=1+1; pro ;0,5\nbo\xa0li;;NA\n"
    )
    table = read_table(path, ["speaker", "topic", "stance"], ["score"])
    assert table.columns == ["source_row", "speaker", "stance", "score"]
    assert table.rows() == [(4, "=1+1", "pro", 0.5), (5, "bo li", None, None)]
    frame = pd.DataFrame({"user": [7.0, None]})
    assert read_table(frame, ["speaker"])["speaker"].to_list() == ["7", None]
