"""What each step of the default adds, and whether a choice made without a corpus suits it.

python -m tests.benchmarks.steps
"""

import numpy as np

from tests.benchmarks import panel
from tests.benchmarks.harness import print_head, print_row

# The rows that come from one corpus are left out together.
CORPORA = {
    "4Forums": ("fourforums", "forum-large", "forum-small", "small-alone"),
    "CreateDebate": ("createdebate",),
    "Congress": ("congress",),
    "Weibo": ("weibo",),
    "blogs": ("polblogs",),
    "politicians": ("politicians-us",),
}
VARIANTS = {
    "default": {},
    "no `history`": {"prior": "majority+words"},
    "no `majority`": {"prior": "history+words"},
    "no `words`": {"prior": "history+majority"},
    "`prior=none`": {"prior": "none"},
    "`builder.rounds=0`": {"builder.rounds": 0},
    "`builder.words=false`": {"builder.words": False},
    "`builder.traits=false`": {"builder.traits": False},
    "`builder.habit=0`": {"builder.habit": 0},
    "`builder.power=1`": {"builder.power": 1},
}


def main():
    rows = [row for own in CORPORA.values() for row in own]
    print_head("Authors by topic flip", "composition", *rows)
    means = {}
    for name, settings in VARIANTS.items():
        scores = {row: panel.ours(panel.ROWS[row], settings)["authors"] for row in rows}
        print_row(name, *(f"{score:.3f}" for score in scores.values()))
        means[name] = {key: np.mean([scores[row] for row in own]) for key, own in CORPORA.items()}
    print_head("Chosen without the corpus", "corpus", "choice", "its score", "the default's")
    for corpus, default in means["default"].items():
        others = {name: sum(each.values()) - each[corpus] for name, each in means.items()}
        choice = max(others, key=others.get)
        print_row(corpus, choice, f"{means[choice][corpus]:.3f}", f"{default:.3f}")


if __name__ == "__main__":
    main()
