from xml.etree import ElementTree

import pytest
from hypothesis import given, settings

import stanceframe
from stanceframe.report.page import report_page
from tests.debates import debates, posts, stem


@pytest.fixture(scope="module")
def result():
    return stem(posts(r"ann $\bob$>1 cyd>2 dee>3 cyd>4 eve>5 eve>2"))


def test_a_notebook_shows_the_summary_with_names_as_text():
    shown = stem(posts("ann <bob&>1"))._repr_html_()
    assert "Side B" in shown
    assert "&lt;bob&amp;" in shown


@pytest.mark.parametrize(("kind", "panels"), [("both", 2), ("graph", 1), ("embedding", 1)])
def test_plot_draws_the_panels_asked_for(result, kind, panels):
    assert len(result.plot(kind=kind).axes) == panels


def test_figures_save_as_svg_and_pdf(result, cli, tmp_path):
    result.plot().savefig(tmp_path / "sides.svg")
    assert ElementTree.parse(tmp_path / "sides.svg").getroot().tag.endswith("svg")
    result.save(tmp_path / "run", report=False)
    assert cli("export", tmp_path / "run", tmp_path / "sides.pdf").code == 0
    assert (tmp_path / "sides.pdf").read_bytes().startswith(b"%PDF")


def test_what_cannot_be_drawn_is_refused(result, tmp_path):
    with pytest.raises(stanceframe.UsageError, match="no vectors"):
        stem(posts("ann bob>1")).plot(kind="embedding")
    with pytest.raises(stanceframe.UsageError, match="nothing to draw"):
        stem(posts("ann bob")).plot()
    with pytest.raises(stanceframe.UsageError, match="unknown unit"):
        result.plot("elsewhere")
    with pytest.raises(stanceframe.UsageError, match=r"\.graphml"):
        result.export(tmp_path / "sides.docx")
    assert not list(tmp_path.iterdir())


@settings(max_examples=12)
@given(debates())
def test_any_result_can_be_shown(table):
    result = stem(table, scope="tree")
    assert result.summary().posts == table.height
    assert "NaN" not in report_page(result).split('"packed"')[0]


def test_a_figure_of_doubtful_sides_says_so():
    figure = stem(posts("ann bob>1 cyd>2"), assessor="calibrated").plot()
    assert "Too small" in figure.axes[0].get_title("left")
