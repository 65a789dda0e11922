import warnings

import numpy as np
import polars as pl
import pytest
from matplotlib import font_manager
from matplotlib.offsetbox import OffsetImage

import stanceframe
from stanceframe.report import layout
from stanceframe.report.fonts import Fonts
from stanceframe.report.tables import ranked_units
from stanceframe.report.views import gather
from tests.debates import posts, stem


def shown(figure):
    return {text.get_text() for text in figure.axes[0].texts}


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_names_in_any_script_are_drawn_with_no_box_and_no_warning(tmp_path, suffix):
    result = stem(posts("José 王小明>1 fox🦊>2 José>3"))
    with warnings.catch_warnings(action="error"):
        result.export(tmp_path / f"sides.{suffix}")
    figure, installed = result.plot(), " ".join(font_manager.findSystemFonts())
    assert "José" in shown(figure)
    assert "王小明" in shown(figure) or "CJK" not in installed
    if "NotoColorEmoji" in installed:
        assert len(figure.findobj(OffsetImage)) == 1


def test_a_character_that_no_font_has_is_named():
    fonts = Fonts(["sans-serif"], set("🦊王\u200d"), {})
    assert fonts.legible("a🦊\u200d王") == "a[fox face][U+738B]"


def test_a_figure_has_titles_names_and_every_side(study):
    assert study.plot().get_suptitle() == "Parking fees"
    assert "José" in shown(study.plot())
    legend = [text.get_text() for text in study.plot("parties").legends[0].texts]
    assert legend[:3] == ["Side A", "Side B", "Side C"]


def test_discs_stay_on_the_canvas_and_apart_with_side_a_on_the_left():
    result = stem(stanceframe.synthetic_debates(2400, 80, 16, words=0))
    nodes = layout.draw_graphs(gather(result, ranked_units(result))).nodes
    assert nodes["x"].is_between(layout.LABEL_COLUMN, layout.WIDTH - layout.LABEL_COLUMN).all()
    assert nodes["y"].is_between(0, layout.HEIGHT).all()
    assert nodes["place"].n_unique() == 80
    for own in nodes.partition_by("place"):
        assert own.filter(side="A")["x"].max() < own.filter(side="B")["x"].min()
        spots, radii = own.select(pl.col("x", "y")).to_numpy() @ [1, 1j], own["radius"].to_numpy()
        gaps = np.abs(spots[:, None] - spots) - np.maximum(radii[:, None], radii)
        assert (gaps[np.triu_indices(own.height, 1)] > 0).all()
