"""What labels and another system's scores add: accuracy for authors, with gold as the labeller.

python -m tests.benchmarks.labels [labels] [scores] [ROW]... [--draws N]
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

import stanceframe
from stanceframe.evaluation.gold import scored_items
from stanceframe.evaluation.request import Request
from stanceframe.evaluation.scoring import judge
from tests.benchmarks.harness import print_head, print_row
from tests.benchmarks.panel import ROWS, data_of

CORPORA = ("fourforums", "createdebate", "small-alone", "congress", "polblogs", "twitter-replies")
COUNTS = (5, 10, 20, 40)
RATES = (0.5, 0.7, 0.8, 0.9)
WHO = ["unit", "speaker"]
# In each draw, the labeller can judge this share of the speakers, so that suggestions vary too.
READABLE = 0.7


class Corpus:
    def __init__(self, name, folder):
        self.row, self.file = ROWS[name], Path(folder) / "given.csv"
        self.data = data_of(self.row)
        # Few speakers of a network have gold labels, so a labeller may have to read a long way.
        with patch("stanceframe_sides.labelling._MOST_SUGGESTED", 10**6):
            self.plain = stanceframe.compose(self.data)
        self.authors = scored_items(self.answers(self.plain)).filter(level="authors")
        sign = pl.when(gold=1).then(1).otherwise(-1)
        known = self.authors.group_by(pl.col(WHO).cast(str)).agg(sign=sign.sum().sign())
        self.known = known.filter(pl.col("sign") != 0).sort(WHO)

    def answers(self, result):
        request = Request.read(self.row.gold, None, {})
        return request.answers(result.scan, result.run.batches, result.run.context).collect()

    def flipped(self, answers):
        """Accuracy by topic flip."""
        judged = judge(scored_items(answers).filter(level="authors"), "topic-flip")
        return (judged["predicted"] == judged["gold"]).mean()

    def named(self, speakers):
        """Accuracy of each speaker's `sign`, with no flip. No sign is wrong."""
        authors = self.authors.select(pl.col(WHO).cast(str), "gold").join(speakers, WHO, "left")
        return authors.select(
            ((pl.col("sign") > 0) == (pl.col("gold") == 1)).sum() / pl.len()
        ).item()

    def named_by(self, result):
        sign = pl.col("stance").cast(str).replace_strict({"pro": 1, "con": -1}, default=None)
        return self.named(result.speakers.select(pl.col(WHO).cast(str), sign=sign))

    def with_labels(self, count, draw, *, suggested):
        order = self.known.sample(fraction=READABLE, shuffle=True, seed=draw)
        if suggested:
            order = self.suggested().join(order, on=WHO, maintain_order="left")
            # Those who cannot be judged are replaced from their own side.
            order = order.sort(pl.int_range(pl.len()).over("unit", "side"), maintain_order=True)
        chosen = order.filter(pl.int_range(pl.len()).over("unit") < count)
        chosen.select(*WHO, stance="sign").write_csv(self.file)
        return self.named_by(stanceframe.compose(self.data, labels=self.file))

    def suggested(self):
        """The order of `seeds.csv`, in every unit."""
        gains = self.plain.scan("suggestions").collect().with_columns(pl.col(WHO).cast(str))
        sides = self.plain.speakers.select(pl.col(*WHO, "side").cast(str)).drop_nulls()
        return gains.join(sides, on=WHO, maintain_order="left")

    def with_scores(self, rate, draw):
        """The labeller alone and both together: each by topic flip, and then with no flip."""
        is_right = np.random.default_rng(draw).random(self.known.height) < rate
        given = self.known.with_columns(sign=pl.col("sign") * np.where(is_right, 1, -1))
        given.rename({"sign": "score"}).write_csv(self.file)
        result = stanceframe.compose(self.data, prior="+scores", prior__scores__file=self.file)
        side = pl.col("sign").replace_strict({1: "A", -1: "B"})
        alone = (
            self.answers(self.plain)
            .drop("side")
            .with_columns(pl.col(WHO).cast(str))
            .join(given.select(*WHO, side=side), on=WHO, how="left", maintain_order="left")
        )
        both = self.answers(result)
        return self.flipped(alone), self.flipped(both), self.named(given), self.named_by(result)


def labels(corpora, draws):
    title = "Labels a unit: suggested / random, as named, the labelled included"
    print_head(title, "corpus", "none (topic flip)", *map(str, COUNTS))
    for name, corpus in corpora.items():
        cells = [
            " / ".join(
                f"{np.mean([corpus.with_labels(count, draw, suggested=how) for draw in draws]):.3f}"
                for how in (True, False)
            )
            for count in COUNTS
        ]
        print_row(name, corpus.flipped(corpus.answers(corpus.plain)), *cells)


def scores(corpora, draws):
    title = "A simulated labeller: alone / with the graph, by topic flip (and as named)"
    print_head(title, "corpus", "graph alone", *(f"right {rate:.0%}" for rate in RATES))
    for name, corpus in corpora.items():
        means = [np.mean([corpus.with_scores(rate, draw) for draw in draws], 0) for rate in RATES]
        cells = ["{:.3f} / {:.3f} ({:.3f} / {:.3f})".format(*each) for each in means]
        print_row(name, corpus.flipped(corpus.answers(corpus.plain)), *cells)


def main():
    parts = {"labels": labels, "scores": scores}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", metavar="PART or ROW")
    parser.add_argument("--draws", type=int, default=3)
    given = parser.parse_args()
    if unknown := set(given.words) - {*parts, *ROWS}:
        parser.error(f"{', '.join(unknown)}: name {', '.join(parts)} or a row of the panel")
    with tempfile.TemporaryDirectory() as folder:
        names = [each for each in given.words if each in ROWS] or CORPORA
        corpora = {name: Corpus(name, folder) for name in names}
        for part in [each for each in parts if each in given.words] or parts:
            parts[part](corpora, range(given.draws))


if __name__ == "__main__":
    main()
