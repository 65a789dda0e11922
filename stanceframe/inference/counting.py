"""Choose each unit's number of camps by held-out fit, and place its speakers in them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from stanceframe.data.arrays import Floats, Ints, Mask, RandomSeeds
from stanceframe.data.network import Network
from stanceframe.data.sides import NO_CAMP, CampEvidence, Camps
from stanceframe.inference.axes import find_axes
from stanceframe.inference.blocks import BlockModel
from stanceframe.inference.camps import Trial, axes_needed, first_camps
from stanceframe.inference.partition import partition
from stanceframe.plugin.context import Context

# The search ends once this many more camps in a row have fitted no better.
_PATIENCE = 2
_SWEEPS = 12
# The model takes links as independent and partners as placed, so this scales its log-odds.
_TEMPER = 0.8
# The log-odds that two groups are camps apart, before their links are seen.
_PRIOR_LOG_ODDS = -2.5


@dataclass(frozen=True, eq=False)
class CampSearch:
    """What is known of a batch before its units are given more than two camps."""

    # Two weighings of the same links.
    learn_from: Network
    test_on: Network
    # Each speaker's side in the strongest divide, and their priors' log-odds of +1.
    sides: Floats
    priors: Floats
    unit_seeds: RandomSeeds
    context: Context

    def run(self, labels: Camps, fewest: Ints, most: Ints) -> tuple[Camps, CampEvidence]:
        """Give each unit from `fewest` to `most` camps. Those that get two are left alone."""
        network = self.learn_from
        camps = np.full(network.n_nodes, NO_CAMP, np.int8)
        evidence = CampEvidence(
            counts=np.full(network.n_units, 2),
            probabilities=np.full(network.n_nodes, np.nan),
            are_apart=np.zeros(network.n_units, np.bool_),
            agreement=np.full((3, network.n_units), np.nan),
        )
        has_labels = network.total(labels != NO_CAMP) > 0
        for wanted, own in ((has_labels, labels), (~has_labels, np.full_like(labels, NO_CAMP))):
            best, misses = np.zeros((2, network.n_units))
            for count in range(3, most.max(initial=2) + 1):
                tried = wanted & (fewest <= count) & (count <= most) & (misses < _PATIENCE)
                if not tried.any():
                    continue
                trial = Trial.run(
                    network, self.test_on, own, count, tried, self.unit_seeds, self.context
                )
                found = trial.separation
                is_better = found.beats(best) & found.shows_camps
                taken = tried & ((count == fewest) | (is_better & found.are_camps))
                best = np.maximum(best, found.fit)
                misses = np.where(is_better, 0, misses + tried)
                if taken.any():
                    self._place(trial, own, count, taken, camps, evidence)
        return camps, evidence

    def _place(
        self,
        trial: Trial,
        labels: Camps,
        count: int,
        wanted: Mask,
        camps: Camps,
        evidence: CampEvidence,
    ) -> None:
        """Fit the `wanted` units on all their links, and write them to `camps` and `evidence`."""
        model = BlockModel.of(self.learn_from, wanted)
        nodes, units = model.nodes, self.learn_from.units[model.nodes]
        start = self._start(model, trial, labels, count, wanted)
        # A prior knows only the strongest divide, so it favours the camps that lean its way.
        leanings = model.by_unit(start * self.sides[nodes, None]) / model.by_unit(start).clip(1)
        priors = self.priors[nodes, None] / 2 * model.by_node(leanings)
        beliefs = model.refine(start, _SWEEPS, labels, priors)
        own = beliefs.argmax(axis=1)
        heard = model.probabilities(beliefs, priors, _TEMPER)[np.arange(len(own)), own]

        found = trial.separation
        # With nothing to go by, the model puts everyone together. A guess is then what was asked.
        is_short = (model.by_unit(own[:, None] == np.arange(count)) == 0).any(axis=1)
        is_guessed = wanted & ~found.shows_camps & (labels == NO_CAMP).all()
        is_guessed[wanted] &= is_short
        if is_guessed.any():
            axes = find_axes(self.learn_from, self.unit_seeds, self.context, count - 1)
            guesses = partition(self.learn_from, axes.T, count, is_guessed)[nodes]
            own, heard = np.where(guesses == NO_CAMP, own, guesses), heard * ~is_guessed[units]
        sure = _share_told_apart(found.z[wanted], model.by_unit(beliefs))
        heard *= sure[np.searchsorted(np.flatnonzero(wanted), units), own]
        credence = _credence(found.z.max(axis=(1, 2)))[units]
        camps[nodes] = own
        evidence.probabilities[nodes] = credence * heard + (1 - credence) / count
        evidence.counts[wanted] = count
        evidence.are_apart[wanted] = found.are_apart[wanted]
        agreement = found.agreement
        tested = np.array([agreement.value, agreement.error, agreement.freedom])
        evidence.agreement[:, wanted] = tested[:, wanted]

    def _start(
        self, model: BlockModel, trial: Trial, labels: Camps, count: int, wanted: Mask
    ) -> Floats:
        """The folds' vote, in which one fold's poor optimum is lost; with no folds, the axes'."""
        network, found = self.learn_from, list(trial.found)
        untested = wanted.copy()
        untested[trial.separation.units] = False
        if untested.any():
            axes = find_axes(network, self.unit_seeds, self.context, axes_needed(count, labels))
            small = BlockModel.of(network, untested)
            found.append(first_camps(network, small, axes.T, labels, count, untested))
        votes = sum(model.certain_of(each, count) for each in found)
        return np.asarray(votes / np.sum(votes, axis=1, keepdims=True).clip(1))


def _credence(z: Floats) -> Floats:
    return np.asarray(expit(_PRIOR_LOG_ODDS + z.clip(0) ** 2 / 2))


def _share_told_apart(z: Floats, sizes: Floats) -> Floats:
    """Units by camps: a camp's share of the speakers from whom held-out links cannot tell it."""
    alike = np.maximum(1 - _credence(z), np.eye(sizes.shape[1]))
    return np.asarray(sizes / (alike * sizes[:, None]).sum(axis=2).clip(np.finfo(float).tiny))
