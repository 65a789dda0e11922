import numpy as np
import pytest

from stanceframe import UsageError, relations
from stanceframe.relations.intervals import interval, macro_f1
from tests.pairs import labelled


@pytest.mark.parametrize("clusters", [6, 60])
def test_intervals_cover_the_truth_when_clusters_differ(clusters):
    random = np.random.default_rng(0)

    def sample(count):
        owner = np.repeat(np.arange(count), 40)
        gold = random.integers(3, size=len(owner))
        right = random.random(len(owner)) < random.uniform(0.3, 0.9, count)[owner]
        return relations.Scores.of(gold, np.where(right, gold, (gold + 1) % 3), clusters=owner)

    bounds = np.array([interval(macro_f1, sample(clusters).by_cluster) for _ in range(300)])
    assert 0.91 < np.mean((bounds[:, 0] < 0.6) & (bounds[:, 1] > 0.6)) < 0.985


def test_differences_are_paired():
    table = relations.evaluate(labelled(), folds=3, classifier__c=1.001, compare="logistic").table
    same, majority = table.select("difference_low", "difference_high").rows()[1:]
    assert same == (0, 0) and majority[1] < 0


def test_ablate_takes_groups_between_commas(cli, pairs_file):
    rows = cli("relations", "ablate", pairs_file, "features=lexical+info,cues", "--json").json
    assert [row["features"] for row in rows["ablation"]] == ["all", "-lexical+info", "-cues"]
    assert all(r["change_low"] <= r["change"] <= r["change_high"] for r in rows["ablation"][1:])
    with pytest.raises(UsageError, match="relations evaluate --compare majority,logistic"):
        relations.ablate(pairs_file, classifier="majority,logistic")
