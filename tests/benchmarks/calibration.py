"""Fit the coefficients of `assessor=calibrated`, and score them leaving one topic out.

python -m tests.benchmarks.calibration
"""

import numpy as np
import polars as pl
from scipy.optimize import minimize

import stanceframe
from stanceframe.evaluation.calibration import calibration_table
from stanceframe.evaluation.gold import scored_items
from stanceframe.evaluation.scoring import judge
from stanceframe_sides.calibrated import COEFFICIENTS, Calibrated, probability
from tests.benchmarks.harness import print_head, print_row, real_data
from tests.benchmarks.nulls import Shuffled

# The other compositions count less than the default, but keep the fit true for them too.
_COMPOSITIONS = {
    "default": ({}, 1.0),
    "pooled": ({"recipe": "pooled"}, 0.3),
    "greedy": ({"recipe": "pooled", "solver": "greedy"}, 0.3),
}
_RIDGE = 1e-4


class Evidence(Calibrated):
    def rate(self, evidence, split):
        return dict(evidence)


def cases(data):
    """Each input's name, data, settings and weight in the fit."""
    forums, threads = data / "fourforums", {"scope": "conversation"}
    for name, posts in (("4Forums", forums), ("CreateDebate", data / "iac2-createdebate")):
        yield name, posts, {"scope": "topic"}, 1.0
        yield name, posts, threads, 0.5
    yield "4Forums, shuffled", forums, {"scope": "topic", "reader": Shuffled()}, 0.1
    for name, crossing, weight in (("synthetic chat", None, 0.3), ("synthetic debate", 0.85, 0.1)):
        posts = stanceframe.synthetic_debates(20_000, 60, 40, crossing=crossing)
        # Synthetic words tell sides more plainly than real ones do.
        yield name, posts.with_columns(pl.col("text").shuffle(0)), threads, weight


def judged_authors(posts, settings):
    """The scored authors with their evidence, and with one flip for each unit."""
    result = stanceframe.compose(posts, assessor=Evidence(), **settings)
    items = scored_items(result.scan("answers").collect()).filter(level="authors")
    judged = judge(items.with_columns(pool="unit"), "topic-flip").filter(pl.col("predicted") != 0)
    evidence = result.speakers.drop("group", "side", "stance", "origin", "posts", "cone_distance")
    return judged.select(pl.col("topic", "unit", "speaker").cast(str), "gold", "predicted").join(
        evidence, on=["unit", "speaker"]
    )


def gather(data):
    tables = []
    for name, posts, own, weight in cases(data):
        for composition, (settings, share) in _COMPOSITIONS.items():
            rows = judged_authors(posts, own | settings)
            facts = {"input": name, "scope": own["scope"], "composition": composition}
            tables.append(
                rows.with_columns(
                    **{key: pl.lit(value) for key, value in facts.items()},
                    topic=pl.col("topic").fill_null("none") + pl.lit(f" ({name.split(',')[0]})"),
                    weight=weight * share / rows.height,
                )
            )
    return pl.concat(tables)


def fit(rows, names=tuple(COEFFICIENTS)):
    evidence = {name: rows[name].to_numpy() for name in (*names, "ceiling")}
    right = (rows["predicted"] == rows["gold"]).to_numpy()
    weights = rows["weight"].to_numpy()

    def loss(values):
        chances = probability(evidence, dict(zip(names, values, strict=True)))
        surprise = -np.log(np.where(right, chances, 1 - chances).clip(1e-12))
        return np.average(surprise, weights=weights) + _RIDGE * values @ values

    return dict(zip(names, minimize(loss, np.zeros(len(names))).x.round(2).tolist(), strict=True))


def held_out(rows, names=tuple(COEFFICIENTS)):
    """Each topic's rows, with the confidence from a fit on all the others."""
    for (topic,), own in rows.partition_by("topic", as_dict=True).items():
        coefficients = fit(rows.filter(pl.col("topic") != topic), names)
        evidence = {name: own[name].to_numpy() for name in (*names, "ceiling")}
        yield own.with_columns(confidence=probability(evidence, coefficients))


def main():
    rows = gather(real_data())
    rated = pl.concat(held_out(rows))
    keys = ["input", "scope", "composition"]
    measures = ["confidence", "accuracy", "calibration_error", "surer_half"]
    print_head("Calibration, each topic held out", *keys, "authors", *measures)
    for key, members in rated.sort(keys).partition_by(keys, as_dict=True).items():
        found = calibration_table(members.with_columns(protocol=0)).row(0, named=True)
        print_row(*key, found["n"], *(f"{found[name]:.3f}" for name in measures))
    print(f"\nFitted on all: {fit(rows)}")


if __name__ == "__main__":
    main()
