"""The accuracy panel: authors by topic flip on every corpus, beside one side, STEM and Leiden.

python -m tests.benchmarks.panel [ROW]... [SETTING]... [--recipe NAME] [--seed N] [--no-peers]

A ROW is a name or a pattern such as 'forum-*'. The row `small-alone-llm` runs only when named.
"""

import argparse
import random
import tempfile
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import polars as pl

import stanceframe
from stanceframe.config.settings import split_arguments
from stanceframe.evaluation.calibration import calibration_table
from stanceframe.evaluation.gold import scored_items
from stanceframe.evaluation.request import Request
from stanceframe.evaluation.scoring import judge
from tests.benchmarks.harness import print_head, print_row, real_data

LARGE = ("abortion", "evolution", "gay marriage", "gun control")
CLAIMS = {
    "climate change": "Global warming is caused by humans",
    "death penalty": "The death penalty should be allowed",
    "marijuana legalization": "Marijuana should be legal",
}
SMALL = tuple(CLAIMS)
_LABEL_DRAWS = 5
_FIGURES = ("confidence", "sure", "sure_accuracy", "two")


@dataclass(frozen=True)
class Row:
    input: str
    target: float | None
    settings: dict = field(default_factory=dict)
    # Only these topics are scored. With `alone`, only their labelled threads are read.
    topics: tuple = ()
    alone: bool = False
    labels: int = 0
    stem: str = "stem-createdebate"

    @property
    def gold(self):
        path = real_data() / self.input / "gold.csv"
        return path if path.exists() else None


def forum(target, topics, **rest):
    return Row("forum.parquet", target, topics=topics, stem="stem-4forums", **rest)


ROWS = {
    "fourforums": Row("fourforums", 0.90, stem="stem-4forums"),
    "createdebate": Row("iac2-createdebate", 0.76),
    "forum-large": forum(0.91, LARGE),
    "forum-small": forum(0.80, SMALL),
    "discovered-large": forum(0.89, LARGE, settings={"scope": "discovered"}),
    "discovered-small": forum(0.78, SMALL, settings={"scope": "discovered"}),
    "small-alone": forum(0.69, SMALL, alone=True),
    "small-alone-llm": forum(
        0.77, SMALL, alone=True, settings={"prior": "+llm", "prior.llm.claims": CLAIMS}
    ),
    "congress": Row("congress.parquet", 0.87, stem="stem-4forums"),
    "polblogs": Row("polblogs", 0.95),
    "politicians-us": Row("politicians-us", 0.97),
    "politicians-uk": Row("politicians-uk", 0.95, {"sides": 3}),
    "twitter-replies": Row("twitter-replies", None),
    "twitter-replies-20": Row("twitter-replies", 0.85, labels=20),
    "weibo": Row("weibo.parquet", 0.73),
    "fanchuan": Row("fanchuan.parquet", None),
    "rumoureval": Row("rumoureval.parquet", None),
}


def data_of(row):
    path = real_data() / row.input
    if row.gold:
        return path / "links.csv"
    if not row.alone:
        return path
    is_labelled = pl.col("stance").is_not_null().any().over("conversation_id")
    return pl.scan_parquet(path).filter(pl.col("topic").is_in(row.topics), is_labelled).collect()


_runs = {}


def answers_to(row, settings):
    """The run's answers with each unit's verdict. Rows that differ only in topics share a run."""
    key = row.input, row.alone, repr(settings)
    if key not in _runs:
        result = stanceframe.compose(data_of(row), **settings)
        request = Request.read(row.gold, None, {})
        answers = request.answers(result.scan, result.run.batches, result.run.context).collect()
        units = result.units
        camps = units["camps"] if "camps" in units.columns else None
        verdicts = units.select("unit", two=pl.lit(camps, pl.String) == "two")
        _runs[key] = answers.join(verdicts, on="unit", maintain_order="left")
    return _runs[key].filter(pl.col("topic").is_in(row.topics)) if row.topics else _runs[key]


def figures(answers):
    judged = judge(scored_items(answers).filter(level="authors"), "topic-flip")
    right = (pl.col("predicted") == pl.col("gold")).mean()
    found = judged.select(pl.col("one_side", "two").mean(), n=pl.len(), authors=right)
    return (calibration_table(judged).to_dicts() or [{}])[0] | found.row(0, named=True)


def drawn_labels(row, draw, folder):
    """Gold stances of speakers drawn from the most active third."""
    links = pl.read_csv(data_of(row))
    activity = pl.concat(links.select("weight", speaker=end) for end in ("source", "target"))
    ranked = (
        pl.read_csv(row.gold)
        .join(activity.group_by("speaker").agg(pl.col("weight").sum()), on="speaker")
        .sort("weight", "speaker", descending=True)
    )
    drawn = np.random.default_rng(draw).choice(ranked.height // 3, row.labels, replace=False)
    ranked[drawn].drop("weight").write_csv(path := Path(folder) / f"labels-{draw}.csv")
    return path


def ours(row, settings):
    settings = row.settings | settings
    if not row.labels:
        return figures(answers_to(row, settings))
    with tempfile.TemporaryDirectory() as folder:
        files = [drawn_labels(row, draw, folder) for draw in range(_LABEL_DRAWS)]
        draws = [figures(answers_to(row, settings | {"labels": each})) for each in files]
    return pl.DataFrame(draws).drop("protocol", strict=False).mean().row(0, named=True)


def communities(links, weights):
    """Leiden's communities by modularity, with every link as an undirected tie."""
    import igraph

    random.seed(0)
    ties = pl.read_csv(links).select("source", "target", "weight").iter_rows()
    graph = igraph.Graph.TupleList(ties, weights=True).simplify(combine_edges="sum")
    found = graph.community_leiden("modularity", weights=weights, n_iterations=-1)
    names = [f"community {each}" for each in found.membership]
    return pl.DataFrame({"speaker": graph.vs["name"], "stance": names})


def peers(row):
    """STEM reads every link as a reply. Leiden gets the better of weighted and plain ties."""
    if not row.gold:
        return figures(answers_to(row, {"recipe": row.stem}))["authors"], None
    replies = pl.read_csv(data_of(row)).with_columns(kind=pl.lit("reply"))
    stem = stanceframe.compose(replies, recipe=row.stem)
    tried = [None, *(communities(data_of(row), weights) for weights in ("weight", None))]
    evaluations = (stanceframe.evaluate(stem, gold=row.gold, predictions=each) for each in tried)
    own, *leiden = (each.accuracy(protocol="topic-flip") for each in evaluations)
    return own, max(leiden)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", metavar="ROW or SETTING")
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-peers", action="store_true")
    given = parser.parse_intermixed_args()
    patterns, settings = split_arguments(given.words)
    names = [name for each in patterns for name in ROWS if fnmatch(name, str(each))]
    if not all(any(fnmatch(name, str(each)) for name in ROWS) for each in patterns):
        parser.error(f"the rows are {', '.join(ROWS)}")
    settings |= {"recipe": given.recipe, "seed": given.seed}
    columns = ["authors", "ours", "target", "one side", *["STEM", "Leiden"] * (not given.no_peers)]
    columns += ["mean confidence", "share at 0.8+", "right at 0.8+", "share in `two`"]
    print_head("Authors by topic flip", "row", *columns)
    for name in names or [each for each in ROWS if not each.endswith("-llm")]:
        row = ROWS[name]
        try:
            found = ours(row, settings)
            others = () if given.no_peers else peers(row)
        except stanceframe.StanceframeError as error:
            print_row(name, f"failed: {error}")
            continue
        values = found["authors"], row.target, found["one_side"], *others, *map(found.get, _FIGURES)
        print_row(name, int(found["n"]), *("" if v is None else f"{v:.3f}" for v in values))


if __name__ == "__main__":
    main()
