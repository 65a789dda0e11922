"""Name each topic's sides from the gold stances of its five suggested speakers.

python -m tests.benchmarks.seeds
"""

import tempfile
from pathlib import Path

import polars as pl

import stanceframe
from stanceframe.evaluation.gold import scored_items
from stanceframe.evaluation.numbering import PRO
from tests.benchmarks.harness import print_head, print_row, real_data


def seeded(corpus, folder):
    """The evaluation of a run with those seeds, which leaves them out of every score."""
    first = stanceframe.compose(corpus)
    authors = scored_items(first.scan("answers").collect()).filter(level="authors")
    sign = pl.when(gold=PRO).then(1).otherwise(-1)
    stances = authors.group_by(pl.col("unit", "speaker").cast(str)).agg(stance=sign.sum().sign())
    form = first.suggestions(5).drop("stance")
    form.join(stances.filter(pl.col("stance") != 0), on=["unit", "speaker"]).write_csv(
        folder / "seeds.csv"
    )
    return stanceframe.evaluate(corpus, labeler="seeds", labeler__file=folder / "seeds.csv")


def main():
    protocols = "as-labelled", "topic-flip"
    print_head("Authors / posts, without the seeds", "corpus", *protocols)
    for name in ("fourforums", "iac2-createdebate"):
        with tempfile.TemporaryDirectory() as folder:
            score = seeded(real_data() / name, Path(folder)).accuracy
        print_row(
            name, *(f"{score('authors', p):.3f} / {score('posts', p):.3f}" for p in protocols)
        )


if __name__ == "__main__":
    main()
