"""The default recipe, through to the saved report, on inputs at the edge of what it takes."""

import polars as pl
import pytest

import stanceframe


def thread(*speakers):
    ids = list(range(len(speakers)))
    return pl.DataFrame({"id": ids, "reply_to": [None, *ids[:-1]], "speaker": speakers})


def links(*pairs):
    return pl.DataFrame(pairs, ["source", "target"], orient="row")


@pytest.mark.parametrize("sides", [2, "auto"])
@pytest.mark.parametrize(
    ("table", "speakers"),
    [
        (thread("[deleted]", "[deleted]"), 0),
        (thread("ann", "ann"), 1),
        (links(("ann", "bo")), 2),
        (links(*((f"fan{each}", "star") for each in range(30))), 31),
    ],
    ids=["nobody known", "one speaker", "one link", "a star"],
)
def test_degenerate_input_has_no_camps(table, speakers, sides, tmp_path):
    stanceframe.compose(table, sides=sides).save(tmp_path)
    result = stanceframe.load(tmp_path)
    assert result.speakers.height == speakers
    assert result.summary().units_with_camps == 0


def test_data_frames_of_links_stand_beside_posts_as_files_do(tmp_path):
    frames = [links(("ann", "cy")), thread("ann", "bo", "cy"), links(("bo", "di"))]
    paths = [tmp_path / f"{place}.csv" for place in range(3)]
    for frame, path in zip(frames, paths, strict=True):
        frame.write_csv(path)
    one, other = (stanceframe.compose(each).scan("interactions") for each in (frames, paths))
    assert one.collect().height == 4
    assert one.collect().equals(other.collect())
    with pytest.raises(stanceframe.UsageError, match="concatenate"):
        stanceframe.compose([frames[1], frames[1]])
