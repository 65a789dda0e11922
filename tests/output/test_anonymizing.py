import base64
import re
import zlib

import polars as pl
import pytest

import stanceframe
from stanceframe.output.anonymizing import hiding_values
from tests.debates import assert_same, posts, stem

# Every name, id, word and path of the input holds this, and nothing else can.
MARK = "zqx"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    names = pl.col("id", "reply_to", "conversation_id", "speaker", "topic")
    table = stanceframe.synthetic_debates(200, 3, 12, topics=2).with_columns(
        (MARK + names).name.keep(),
        quotes=MARK + pl.col("quotes").list.first(),
        text=pl.col("text").str.replace_all(r"\w+", MARK + "${0}"),
        flair=pl.lit(MARK),
    )
    path = tmp_path_factory.mktemp(MARK) / f"{MARK}.csv"
    table.write_csv(path)
    seeds = table.select("topic", "speaker", "stance").head(3)
    seeds.write_csv(path.with_name("seeds.csv"))
    return path


def text_of(path):
    """What a file says. Packed data could hide the mark, or spell it by chance."""
    if path.suffix == ".parquet":
        return pl.read_parquet(path).write_json()
    return re.sub(
        r'"packed":"([^"]*)"',
        lambda found: zlib.decompress(base64.b64decode(found[1])).decode(),
        re.sub(r"sha256-[\w+/=]+|base64,[\w+/=\s]+", "", path.read_text("utf-8")),
    )


def outputs(cli, source, folder, *options):
    """Everything that a run prints or writes, and that can be made from it, as text."""
    seeds = ("labeler=seeds", f"labeler.file={source.with_name('seeds.csv')}")
    call = ("compose", source, *seeds, f"reader.bots={MARK}s3", "--out", folder, *options)
    runs = {"summary": cli(*call), "json": cli(*call, "--json")}
    loaded = stanceframe.load(folder)
    runs["explain"] = cli("explain", folder, loaded.speakers.drop_nulls("side")["speaker"][0])
    for name in ("graph.graphml", "figure.svg"):
        assert cli("export", folder, folder / name).code == 0
    assert all(each.code == 0 for each in runs.values())
    texts = {name: each.out + each.err for name, each in runs.items()}
    for path in folder.glob("[!.]*"):
        texts[path.name] = text_of(path)
    return texts | {"notebook": loaded._repr_html_()}


def test_the_search_finds_the_input_in_every_plain_output(cli, source, tmp_path):
    plain = outputs(cli, source, tmp_path)
    nameless = {name for name, text in plain.items() if MARK not in text}
    assert nameless == {"methods.md", "references.bib"}


@pytest.mark.parametrize("options", [["scope=topic"], ["scope=tree", "--format", "parquet"]])
def test_no_anonymized_output_holds_a_name_an_id_or_a_word(cli, source, tmp_path, options):
    stanceframe.compose(source).save(tmp_path)
    texts = outputs(cli, source, tmp_path, "--anonymize", *options)
    assert "Scores against the gold labels" in texts["report.html"]
    assert [name for name, text in texts.items() if MARK in text.lower()] == []


def test_a_plugins_notes_and_columns_do_not_slip_through(source, tmp_path):
    class Gossip(stanceframe.Assessor):
        def assess(self, interactions, split, context):
            names = interactions.corpus.speakers["speaker"]
            context.note(f"{names[0]} is loud")
            return stanceframe.Assessment({"alias": names, "letters": names.str.len_chars()})

    hidden = stem(source, assessor=Gossip()).anonymized()
    hidden.save(tmp_path)
    assert "letters" in hidden.speakers
    assert list(hidden.notes.values()) == [1]
    assert not any(MARK in text_of(path) for path in tmp_path.iterdir())


HEAD = "id,speaker,reply_to,timestamp,topic,conversation_id\n"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (HEAD + "#,#a,,,,c\n#,#b,,,,c\n", "two different posts"),
        (HEAD + "1,a,,it's # time,,\n", "row 2"),
        (HEAD + "1,a,,,#a,#\n2,b,1,,#b,#\n", "two topics"),
        ("1,#a,,# words\n2,#b,1,# words\n", "no column"),
    ],
)
def test_an_error_does_not_quote_the_input(cli, tmp_path, table, cause):
    (tmp_path / "posts.csv").write_text(table.replace("#", MARK))
    assert MARK in cli("compose", tmp_path / "posts.csv").err
    ran = cli("compose", tmp_path / "posts.csv", "--anonymize")
    assert cause in ran.err
    assert MARK not in ran.err


def test_a_plugins_crash_does_not_quote_the_input(source):
    class Crash(stanceframe.Builder):
        def build(self, corpus, context):
            raise ValueError(corpus.speakers["speaker"][0])

    with pytest.raises(stanceframe.StanceframeError, match="failed") as caught, hiding_values():
        stem(source, builder=Crash())
    assert MARK not in str(caught.value)


def test_a_recipe_of_the_users_own_is_not_named(source, tmp_path):
    (tmp_path / "own.toml").write_text(f"[recipes.{MARK}]\nextends = 'greedy-speaker'\n")
    result = stanceframe.compose(source, recipe=MARK, registry=tmp_path / "own.toml")
    assert result.anonymized().record["recipe"] == "custom"


def test_the_tables_keep_their_results_and_still_join(source):
    result = stem(source)
    hidden = result.anonymized()
    assert hidden.speakers.drop("unit", "speaker").equals(result.speakers.drop("unit", "speaker"))
    assert hidden.speakers["speaker"].n_unique() == result.speakers["speaker"].n_unique()
    joined = hidden.interactions.join(
        hidden.posts, left_on=["unit", "post", "source"], right_on=["unit", "id", "speaker"]
    )
    assert joined.height == result.interactions.height


def test_pseudonyms_depend_on_the_key_alone(source, tmp_path):
    result = stem(source)
    first = result.anonymized(tmp_path / "key")
    assert_same(first, stem(source, batch_size=50).anonymized(tmp_path / "key"))
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0
    others = [result.anonymized(tmp_path / "other"), result.anonymized(), result.anonymized()]
    assert len({each.speakers["speaker"][0] for each in (first, *others)}) == 4


def test_a_key_that_is_weak_unused_or_shared_is_refused(cli, tmp_path):
    (key := tmp_path / "key").write_text("secret")
    assert "must have 16" in cli("compose", "--anonymize", "--key-file", key).err
    assert "add --anonymize" in cli("compose", "--key-file", key).err
    assert "elsewhere" in cli("compose", "--anonymize", "--key-file", key, "--out", tmp_path).err


def test_a_users_labels_are_neither_removed_nor_left_beside_pseudonyms(cli, tmp_path):
    stem(posts("ann bob>1")).save(tmp_path, report=False)
    (tmp_path / "seeds.csv").write_text("speaker,stance\nann,pro\n")
    ran = cli("compose", "--anonymize", "--out", tmp_path)
    assert ran.code == 2
    assert "seeds.csv was changed" in ran.err


def test_an_anonymized_record_asks_for_what_it_left_out(cli, source, tmp_path):
    cli("compose", source, f"reader.bots={MARK}s3", "--anonymize", "--no-report", "--out", tmp_path)
    again = ("compose", source, "--recipe", tmp_path / "run.toml")
    assert "leaves out reader.bots" in cli(*again).err
    assert cli(*again, f"reader.bots={MARK}s3").code == 0


def test_tables_and_labels_that_it_has_never_heard_of_are_safe(source):
    plain = stem(source)
    unit, speaker = plain.speakers.select("unit", "speaker").row(0)
    who = {"unit": unit, "speaker": speaker}
    tables = {
        "speakers": plain.speakers.with_columns(name=pl.lit(MARK), stance=pl.lit(f"pro-{MARK}")),
        "units": plain.units.with_columns(title=pl.lit(MARK)),
        "evidence": pl.DataFrame({"unit": unit, "source": ["repost", MARK], "type": "link"}),
        "alignment": pl.DataFrame({"unit": unit, "other_unit": unit}),
        "switches": pl.DataFrame(who | {"period": ["2020-03", MARK]}),
        "own": pl.DataFrame(who | {speaker: 0.5, "user_id": 7, "words": [[MARK]], "score": 1.5}),
        "prose": pl.DataFrame({"paragraph": MARK}),
    }
    prior = {"name": "seeds+llm", "seeds": {"file": MARK}, "llm": {"claim": MARK, "budget": 9}}
    record = plain.record | {"methods": MARK, "settings": {"prior": prior, "sides": 3, "x": MARK}}
    hidden = stanceframe.Result(
        {name: each.lazy() for name, each in tables.items()}, record
    ).anonymized()
    kept = {name: hidden.scan(name).collect() for name in hidden.tables}
    assert MARK not in str(hidden.record) + "".join(each.write_json() for each in kept.values())
    assert kept["own"].columns == ["unit", "speaker", "score"] and "prose" not in kept
    assert kept["own"].row(0)[:2] == kept["speakers"].select("unit", "speaker").row(0)
    assert kept["alignment"].row(0) == (kept["own"]["unit"][0],) * 2
    assert (kept["evidence"]["source"][0], kept["switches"]["period"][0]) == ("repost", "2020-03")
    assert hidden.record["withheld"] == ["prior.seeds.file", "prior.llm.claim", "x"]
    assert hidden.record["settings"]["prior"]["llm"] == {"budget": 9}


@pytest.mark.parametrize("name", ["old.graphml", "speakers.parquet", "figures/sides.svg"])
def test_a_folder_that_still_holds_named_output_is_refused(cli, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("ann")
    ran = cli("compose", "absent.csv", "--anonymize", "--out", tmp_path)
    assert ran.code == 2 and f"{name} may hold names" in ran.err


def test_a_full_disk_leaves_no_key_file_to_block_the_retry(tmp_path, monkeypatch):
    def fail(*arguments, **options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(tmp_path), "write_text", fail)
    with pytest.raises(stanceframe.InputError, match="No space left"):
        stem(posts("ann bob>1")).anonymized(tmp_path / "key")
    assert not list(tmp_path.iterdir())
