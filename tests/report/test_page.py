"""report.html, as a person meets it: in a browser, wide and narrow."""

import shlex
from contextlib import chdir
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings

import stanceframe
from stanceframe.report import palette
from stanceframe.testing.networks import synthetic_network
from tests.debates import debates, posts, stem
from tests.report.made_up import with_tables

expect = pytest.importorskip("playwright.sync_api").expect
at_each_width = pytest.mark.parametrize("width", [1280, 960, 390])
MARKUP = [
    "<script>window.ran=1</script>",
    "</script><img src=x onerror=window.ran=1>",
    '"><b id=bold>bold</b><!--',
    "{{ 7*7 }} &amp; __proto__ #=%",
]
SPEAKERS = ".table:has(#speakers)"
LEFT_OUT = "#debate > .left-out"
A4_TEXT_WIDTH = 673


@pytest.fixture(scope="module")
def example():
    return stanceframe.compose(jobs=1)


@pytest.fixture(scope="module")
def threads(tmp_path_factory):
    """A saved run of 64 threads, which is more than get terms and posts."""
    folder = tmp_path_factory.mktemp("threads")
    stanceframe.synthetic_debates(900, 64, 6).write_parquet(folder / "posts.parquet")
    stem(folder / "posts.parquet").save(folder / "run")
    return folder / "run"


@pytest.fixture(scope="module")
def crowd():
    """One topic of some 2,500 speakers, the quietest of whom is the least sure."""
    result = stem(stanceframe.synthetic_debates(9000, 1, 6000, words=0).drop("stance"))
    placed = result.speakers.drop_nulls("side")
    quietest = pl.col("speaker") == placed.sort("posts", "speaker")["speaker"][0]
    speakers = result.speakers.with_columns(
        confidence=pl.when(quietest).then(0.51).otherwise(0.9),
        name=pl.when(quietest).then(pl.lit("wallflower")),
    )
    return with_tables(result, speakers=speakers)


def cells(page, title, table=SPEAKERS):
    return page.locator(f'{table} td[data-title="{title}"]').all_text_contents()


def find(page, name):
    page.fill("#finder input", name)
    page.keyboard.press("Enter")
    return page.locator("#speaker")


def run_shown(cli, command, folder):
    """Run a command of the page as it is typed, in the run's folder."""
    program, *arguments = shlex.split(command)
    with chdir(folder):
        assert (program, cli(*arguments).code) == ("stanceframe", 0)


def outlines(page):
    return set(
        page.locator(".disc").evaluate_all("all => all.map((e) => e.getAttribute('stroke'))")
    )


def overflowing(page):
    """The cells and figures that are cut off, and the names that break within a word."""
    return page.evaluate("""() => [...document.querySelectorAll("td, th, figure, td a")]
      .filter((each) => each.checkVisibility())
      .filter((each) => each.getBoundingClientRect().right > innerWidth
        || (each.matches("a.name") && each.getClientRects().length > 1))
      .map((each) => each.textContent)""")


@at_each_width
def test_the_panel_follows_a_speaker_from_debate_to_debate(show, study, width):
    page = show(study, width)
    for title, headline in (
        ("Parking fees", "A, confidence 0.97"),
        ("New homes", "B, confidence 0.80"),
    ):
        page.locator("#debates").get_by_role("link", name=title).click()
        expect(page.locator("#debate h2")).to_have_text(title)
        expect(page.locator("#speaker")).to_be_hidden()
        page.locator(SPEAKERS).get_by_role("link", name="José").click()
        expect(page.locator("#speaker .head")).to_contain_text(f"Side {headline}in {title}")
        expect(page.locator("#speaker .head")).to_be_in_viewport(ratio=1)


@at_each_width
def test_any_of_many_threads_opens(show, threads, width):
    page = show(threads / "report.html", width)
    for _ in range(2):
        page.locator("#debates").get_by_role("button", name="Next").click()
    expect(page.locator("#debates output")).to_have_text("21\N{EN DASH}30 of 64")
    thirtieth = page.locator("#debates tbody a").last
    thirtieth.click()
    expect(page.locator("#debate h2")).to_have_text(unit := thirtieth.inner_text())
    speakers = stanceframe.load(threads).speakers.filter(unit=unit)
    assert sorted(zip(cells(page, "Speaker"), cells(page, "Side"), strict=True)) == sorted(
        speakers.select("speaker", pl.col("side").fill_null("")).rows()
    )
    assert page.locator(".side blockquote").count() > 0


def test_the_command_for_a_thread_past_the_limit_gives_its_terms_and_posts(show, threads, cli):
    page = show(threads / "report.html")
    page.goto(f"{page.url}#debate={stanceframe.load(threads).units.sort('posts')['unit'][0]}")
    expect(page.locator(LEFT_OUT)).to_contain_text("for the first 60 only")
    assert page.locator(".graph .disc").count() > 0 == page.locator("blockquote").count()
    unit = page.locator("#debate h2").inner_text()
    run_shown(cli, page.locator(f"{LEFT_OUT} code").inner_text(), threads)
    page = show(next(threads.glob("debate-*.html")))
    assert page.locator("#debate h2").inner_text() == unit
    assert page.locator(".side blockquote").count() > 0


@at_each_width
def test_sorting_and_searching_reach_every_speaker(show, crowd, width):
    page, count = show(crowd, width), crowd.speakers.height
    assert count > 2400
    expect(page.locator(f"{SPEAKERS} output")).to_contain_text(f"of {count:,}")
    page.get_by_role("button", name="Confidence").click()
    assert (cells(page, "Speaker")[0], cells(page, "Confidence")[0]) == ("wallflower", "0.51")
    page.get_by_role("button", name="Posts").click()
    assert cells(page, "Posts") == list(map(str, crowd.speakers["posts"].top_k(15).sort()))[::-1]
    page.get_by_label("Find a name").fill("wallf")
    assert cells(page, "Speaker") == ["wallflower"]


def test_a_graph_that_is_drawn_in_part_names_the_command_for_all_of_it(show, crowd):
    caption = show(crowd).locator(".graph figcaption")
    expect(caption).to_contain_text("the 400 most central with a side are drawn")
    expect(caption.locator("code")).to_have_text("stanceframe export . debate-1.graphml --unit=c0")


def test_three_camps_that_were_found_get_three_colours(show):
    links, _ = synthetic_network(150, 2500, sizes=(1, 1, 1))
    page = show(stanceframe.compose(links, sides=3, jobs=1))
    expect(page.locator(".verdict")).to_contain_text("Three camps")
    assert outlines(page) == {palette.SIDE_COLOURS[side] for side in "ABC"}


def test_the_table_filters_by_side(show, study):
    page = show(study)
    page.get_by_label("Side", exact=True).select_option("Side B")
    assert cells(page, "Speaker") == ["bob", "twin"]


def test_terms_come_with_a_caution_and_with_a_passage_each(show, example):
    page = show(example)
    expect(page.locator("#debate")).to_contain_text("often names its opponents more than itself")
    for side in page.locator(".side").all():
        term = side.locator(".terms button").first
        term.click()
        assert side.locator(".passage mark").inner_text().lower() == term.inner_text()
        assert len(side.locator(".passage").inner_text()) > 2 * len(term.inner_text())


def test_where_no_debate_has_camps_that_comes_first_and_nothing_claims_more(show):
    chat = stanceframe.synthetic_debates(500, crossing=None).drop("stance")
    result = stem(chat, assessor="calibrated")
    page = show(result)
    assert page.locator("header p").first.inner_text().startswith("No camps were found")
    shown = page.locator("body").inner_text()
    assert not [each for each in ("have a side", "To name the sides", "clean") if each in shown]
    assert outlines(page) == {palette.DOUBTFUL_COLOURS[side] for side in "AB"}


def test_the_command_that_names_the_sides_runs(show, example, cli, tmp_path):
    example.save(tmp_path)
    command = show(tmp_path / "report.html").locator(".label-first .command").inner_text()
    truth = pl.read_csv(stanceframe.EXAMPLE).unique(["topic", "speaker"], keep="last")
    form = pl.read_csv(tmp_path / "seeds.csv").drop("stance")
    form.join(truth.select("speaker", "stance", unit="topic"), ["unit", "speaker"]).write_csv(
        tmp_path / "seeds.csv"
    )
    run_shown(cli, command, tmp_path)
    page = show(tmp_path / "report.html")
    expect(find(page, "cargo_bike").locator(".headline")).to_contain_text("(pro)")
    assert page.locator(".label-first").count() == 0


@at_each_width
def test_the_answer_stays_in_view_and_history_works(show, crowd, width):
    page = show(crowd, width)
    name = cells(page, "Speaker")[-1]
    page.locator(f'{SPEAKERS} td[data-title="Posts"]').last.click()
    heading = page.locator("#speaker h2")
    expect(heading).to_have_text(name)
    page.keyboard.press("End")
    expect(heading).to_be_in_viewport(ratio=1)
    partner = page.locator(".ties a").last
    partners_name = partner.inner_text()
    partner.click()
    expect(heading).to_have_text(partners_name)
    expect(heading).to_be_in_viewport(ratio=1)
    for step in (page.go_back, page.reload):
        step()
        expect(heading).to_have_text(name)
        expect(heading).to_be_in_viewport(ratio=1)


@at_each_width
def test_no_table_is_cut_off_and_no_name_is_broken(show, study, example, width):
    for result in (study, example):
        page = show(result, width)
        assert overflowing(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == width
        expect(page.locator('td[data-title="Confidence"]').first).to_be_visible()
        expect(page.locator("#debates .badge").first).to_be_visible()


def test_every_column_fits_on_a4(show, study, example):
    for result in (study, example):
        page = show(result, A4_TEXT_WIDTH)
        page.emulate_media(media="print")
        assert overflowing(page) == []
        expect(page.locator(f"{SPEAKERS} table")).to_be_visible()
        expect(page.locator("input").first).to_be_hidden()


@at_each_width
def test_a_figure_is_saved_and_rows_are_copied(show, study, width):
    page = show(study, width)
    files = {}
    for format in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.locator(".graph button", has_text=format).click()
        files[format] = Path(download.value.path()).read_bytes()
    assert files["PNG"].startswith(b"\x89PNG")
    assert {"José", "Parking", "Side A"} <= set(ElementTree.fromstring(files["SVG"]).itertext())
    page.locator("#debates").get_by_role("button", name="Copy rows").click()
    expect(page.get_by_role("button", name="Copied 4 rows")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()").splitlines()
    assert copied[1].split("\t") == [
        "Parking fees",
        "two camps",
        "0.5",
        "0.4",
        "0.6",
        "4",
        "A 2, B 2",
    ]


def test_copied_rows_are_all_rows_and_hold_no_formula(show):
    script = " ".join(["=cmd()", *(f"s{number}>{number}" for number in range(1, 20))])
    page = show(stem(posts(script)))
    page.locator(SPEAKERS).get_by_role("button", name="Copy rows").click()
    expect(page.get_by_role("button", name="Copied 20 rows")).to_be_visible()
    assert "\n'=cmd()\t" in page.evaluate("navigator.clipboard.readText()")


@at_each_width
def test_a_few_keys_lead_to_the_panel_and_on_to_a_partner(show, study, width):
    page = show(study, width)
    heading = page.locator("#speaker h2")
    page.keyboard.press("Tab")
    page.keyboard.type("jose\n")
    expect(heading).to_have_text("José")
    expect(heading).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(heading).to_have_text("bob")
    expect(heading).to_be_focused()
    page.keyboard.press("Escape")
    expect(heading).to_be_hidden()
    expect(page.locator("#finder input")).to_be_focused()


def test_a_speaker_of_another_debate_is_found_and_leads_to_their_others(show, study):
    page = show(study)
    expect(find(page, "@EVE").locator(".where")).to_have_text("in parties")
    expect(page.locator("#debate h2")).to_have_text("parties")
    page.locator(".elsewhere").get_by_role("link", name="chat").click()
    expect(page.locator("#speaker")).to_contain_text("these sides may be noise")


def test_a_study_shows_its_verdicts_evidence_time_and_alignment(show, study):
    page = show(study)
    assert cells(page, "Network", "#debates") == ["Parking fees", "New homes", "parties", "chat"]
    assert cells(page, "Verdict", "#debates") == [
        "two camps",
        "two camps",
        "three camps",
        "unclear",
    ]
    assert cells(page, "Polarisation", "#debates")[0] == "0.50 [0.40, 0.60]"
    assert cells(page, "Use", "#debate")[:2] == [
        "read as opposition (learnt from the data)",
        "read as support (by default)",
    ]
    assert cells(page, "Weight", "#debate")[2:] == ["1.10 (strong)", "0.01 (none)"]
    assert page.locator(".mixing svg").text_content() == "from AA 67%B 33%from BA 100%"
    assert page.locator(".sizes rect").count() == 4
    assert page.locator(".polarisation circle").count() == 2
    assert cells(page, "Probability", "#debate") == ["0.93"]
    assert cells(page, "Agreement", ".table:has-text('line up')") == ["-0.90 [-1.00, -0.60]"]
    page.locator("#debates").get_by_role("link", name="parties").click()
    expect(page.locator(".side")).to_have_count(3)


@pytest.mark.parametrize(
    "place", [".graph .disc", ".tags text", f"{SPEAKERS} td", ".label-first a"]
)
def test_selecting_a_speaker_gives_the_reasons_of_explain(show, study, place):
    page = show(study)
    page.locator(place, has_text="José" if "label" not in place else "bob").first.click()
    panel = page.locator("#speaker")
    (reasons,) = study.explain(panel.locator("h2").inner_text(), "parking")
    assert all(each in panel.inner_text() for each in (reasons.headline, *reasons.sentences))
    assert panel.locator(".evidence li").all_text_contents() == [
        f"{each.description}{each.points_to or ''}{each.strength}" for each in reasons.evidence
    ]
    assert panel.locator(".ties a").all_inner_texts() == [t.name or t.partner for t in reasons.ties]
    assert page.locator(".graph .selected .disc").text_content() == (
        reasons.name or reasons.speaker
    )


def test_gold_labels_give_the_scores_of_evaluate(show, example):
    accuracy = stanceframe.evaluate(example).accuracy("posts", "topic-flip")
    row = show(example).locator("#scores tr", has_text="topic-flip").filter(has_text="posts")
    assert row.locator('[data-title="Accuracy"]').inner_text() == f"{accuracy:.3f}"


def test_markup_in_names_and_posts_stays_text(show):
    text = " ".join(MARKUP)
    table = posts("a b>1 c>2 d>3 a>4", topic=MARKUP[1], text=text).with_columns(
        pl.col("speaker").replace(list("abcd"), MARKUP), pl.col("id", "reply_to") + MARKUP[1]
    )
    page = show(stem(table, scope="topic"))
    assert page.locator("#debate h2").inner_text() == MARKUP[1]
    assert sorted(cells(page, "Speaker")) == sorted(MARKUP)
    for link in page.locator(f"{SPEAKERS} tbody a").all():
        link.click()
        expect(page.locator("#speaker h2")).to_have_text(link.inner_text())
        assert page.locator("#speaker blockquote p").first.inner_text() == text
    assert page.locator(".side blockquote p").first.inner_text() == text
    assert page.locator("img, #bold, #scores").count() == 0
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize(
    ("script", "settings", "figures"),
    [
        ("ann bob", {}, []),
        ("ann bob>1 cyd>2", {"propagator": "none"}, []),
        ("ann bob>1 cyd>2", {"solver": "greedy"}, ["graph", "mixing"]),
        ("ann bob>1 cyd>2 ann>3", {}, ["graph", "mixing", "embedding"]),
        ("ann bob>1 cyd>2 dee>3 ann>4", {}, ["graph", "mixing"]),
    ],
)
def test_a_result_without_sides_or_vectors_has_a_report(show, script, settings, figures):
    page = show(stem(posts(script), **settings))
    assert [each.get_attribute("class") for each in page.locator("figure").all()] == figures
    assert ("Nobody answers" in page.locator("header").inner_text()) == (">" not in script)
    expect(find(page, "bob").locator("h2")).to_have_text("bob")


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(debates())
def test_no_result_shows_a_missing_number(show, table):
    assert "nan" not in show(stem(table, scope="tree")).locator("main").text_content().lower()


def test_a_run_of_the_first_format_has_a_report(show):
    result = stanceframe.load(Path(__file__).parents[1] / "output/stored/run-format-1")
    assert sorted(cells(show(result), "Speaker")) == sorted(result.speakers["speaker"])


def test_what_a_full_report_leaves_out_is_said_in_its_place(show, study, monkeypatch):
    for module in ("views", "page_tables"):
        monkeypatch.setattr(f"stanceframe.report.{module}.MOST_SPEAKERS", 3)
    monkeypatch.setattr("stanceframe.report.views._CENTRAL_IN_HUGE_UNIT", 1)
    monkeypatch.setattr("stanceframe.report.page._LISTED_UNITS", 3)
    page = show(with_tables(study))
    expect(page.locator("#debates")).to_contain_text("This report has 3 of 4")
    expect(page.locator(LEFT_OUT)).to_contain_text("The 3 most central of 4 are listed")
    expect(find(page, "bob").locator("code")).to_have_text(
        "stanceframe explain . --unit=parking -- bob"
    )
    page.fill("#finder input", "gus")
    expect(page.locator("#finder code")).to_have_text("stanceframe explain . -- gus")
    page.get_by_role("link", name="parties").click()
    # The view changes a moment after the click.
    expect(page.locator("#debate code")).to_have_count(1)
    expect(page.locator("#debate code")).to_contain_text("debate-3.html --unit=parties")
