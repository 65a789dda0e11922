"""Split the speakers under their priors, and choose which side is A."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from stanceframe.config.composition import Choice, Composition
from stanceframe.data.arrays import Floats, Sides
from stanceframe.data.interactions import Interactions
from stanceframe.data.network import Network
from stanceframe.data.outcomes import Split
from stanceframe.data.priors import FittedPrior, PriorScores
from stanceframe.inference.beliefs import BeliefModel, link_strengths
from stanceframe.inference.held_out import held_out_agreement, inner_pairs
from stanceframe.inference.weighing import Scorer, fit_priors
from stanceframe.pipeline.contracts import of_type, running, with_rows
from stanceframe.pipeline.splitting import Splitter, split_graph
from stanceframe.pipeline.stage_cache import Stages
from stanceframe.plugin.context import Context

# Smaller log-odds tell nothing, and would only tie a speaker to the reference node.
_LEAST_LOG_ODDS = 1e-3
# So few pairs cannot show that links are stronger than usual.
_FEW_PAIRS = 150
# A speaker is firmly placed once this share of their weight, net, backs their side.
_FIRM_SHARE = 0.3
# A shared prior chooses the letters where its z-score is above this.
_ALIGNING_Z = 0.7
# A stance prior names the sides where its z-score is above the first number, or where the sides
# follow the second share of its scores, net.
_NAMING_Z, _NAMING_SHARE = 2.0, 0.4


def split_speakers(
    interactions: Interactions, composition: Composition, context: Context, stages: Stages
) -> Split:
    """The sides by the links and, if the composition has any, the priors."""
    if composition.priors:
        work = partial(_split_with_priors, interactions, composition)
        return stages.run("priors", "propagator", composition, context, work)
    graph = stages.run(
        "graph", "builder", composition, context, lambda own: interactions.graph(own.seed)
    )
    return split_graph(graph, composition, context, stages)


def _split_with_priors(
    interactions: Interactions, composition: Composition, context: Context
) -> Split:
    """Solve, fit the priors, tie them to a reference node in each unit, and solve again."""
    network, first = interactions.network, context.apart()
    split = split_graph(interactions.graph(context.seed), composition, first)
    priors, strengths = _fitted(interactions, composition, split.sides, context)
    ties = _ties(network, priors, strengths)
    context.absorb(first.notes if ties is None else {}, first.seconds)
    if ties is not None:
        graph = interactions.graph(context.seed, ties)
        split = _without_references(split_graph(graph, composition, context), ties)
    for prior in priors:
        fixed = np.sign(prior.log_odds).astype(np.int8)
        split = replace(split, sides=np.where(prior.fixed, fixed, split.sides))
    return _lettered(replace(split, priors=tuple(priors)), network, ties)


def named_by_priors(split: Split, network: Network) -> Sides:
    """Each speaker's stance, where a prior says clearly which side is pro."""
    stances = np.zeros_like(split.sides)
    for prior in (each for each in split.priors if each.scores.is_stance):
        values, directions = prior.scores.values, np.sign(prior.weights)
        backing = directions * network.total(values * split.sides)
        # Where links are weak, the scores make the sides, and need only not be contradicted.
        is_followed = backing >= _NAMING_SHARE * network.total(np.abs(values))
        is_clear = is_followed | (np.abs(prior.z) > _NAMING_Z) | (network.total(prior.fixed) > 0)
        is_reached = np.bincount(split.groups, values != 0)[split.groups] > 0
        named = split.sides * (directions * is_clear)[network.units] * is_reached
        stances = np.where(stances == 0, named, stances).astype(np.int8)
    return stances


def _fitted(
    interactions: Interactions, composition: Composition, sides: Sides, context: Context
) -> tuple[list[FittedPrior], Floats]:
    """The priors, and the log-odds in each unit of a pair of typical weight."""
    scorers = []
    for choice in composition.priors:
        own = replace(
            context, splitter=Splitter(composition) if "solve" in choice.descriptor.needs else None
        )
        with running(choice) as prior:
            if prior.applies(interactions, sides):
                scorers.append(
                    Scorer(choice.name, prior.rounds, partial(_score, choice, interactions, own))
                )
    if not scorers:
        return [], np.empty(0)
    network = interactions.network
    seeds, tested = interactions.corpus.unit_seeds(context.seed), interactions.beyond_chance()
    is_large = inner_pairs(network) > _FEW_PAIRS
    [held_out] = held_out_agreement(tested, tested, seeds, context, wanted=is_large)
    strengths = link_strengths(held_out)
    priors = fit_priors(BeliefModel.of(network, strengths), scorers, sides, context)
    is_final = np.any([each.is_final for each in priors], axis=0)
    kept = [(each.is_final | ~is_final)[network.units] for each in priors]
    return [
        replace(each, log_odds=each.log_odds * (keep & (np.abs(each.log_odds) >= _LEAST_LOG_ODDS)))
        for each, keep in zip(priors, kept, strict=True)
    ], strengths


def _score(
    choice: Choice, interactions: Interactions, context: Context, beliefs: Floats
) -> PriorScores:
    with running(choice) as prior:
        return checked_scores(prior.score(interactions, beliefs.copy(), context), len(beliefs))


def checked_scores(given: object, speakers: int) -> PriorScores:
    scores = of_type(given, PriorScores)
    values = np.asarray(with_rows(scores.values, speakers), np.float64)
    if values.ndim != 1 or not np.isfinite(values).all():
        raise ValueError("a score must be a finite number, and 0 where nothing is known")
    if scores.fixed is None:
        return replace(scores, values=values)
    fixed = np.asarray(with_rows(scores.fixed, speakers), np.bool_) & (values != 0)
    return replace(scores, values=values, fixed=fixed)


def _ties(network: Network, priors: Sequence[FittedPrior], strengths: Floats) -> Floats | None:
    """Each speaker's priors as one weight in the builder's units."""
    if not any(each.log_odds.any() for each in priors):
        return None
    scales = (network.typical_weights / strengths)[network.units]
    ties = np.sum([each.log_odds for each in priors], axis=0) * scales
    for prior in priors:
        # A tie heavier than all of a speaker's edges decides their side.
        decides = prior.fixed | prior.is_final[network.units]
        heavy = prior.log_odds * scales + 2 * np.sign(prior.log_odds) * network.strengths
        ties = np.where(decides, heavy, ties)
    return np.asarray(ties)


def _without_references(split: Split, ties: Floats) -> Split:
    """The speakers' part of the split, each group turned so that +1 is where its priors point."""
    speakers = len(ties)
    graph = split.graph.subgraph(split.graph.nodes < speakers)
    sides, groups = split.sides[:speakers], split.groups[:speakers]
    turns = np.where(np.bincount(groups, ties * sides) < 0, -1, 1).astype(np.int8)
    # The priors' share of the objective is left out, as it is of the cut. The gap stays the same.
    share = split.cut - graph.cut(sides[graph.nodes]) * graph.scales
    return replace(
        split,
        graph=graph,
        sides=sides * turns[groups],
        in_core=split.in_core[:speakers],
        solved=split.solved[:speakers],
        vectors=None if split.vectors is None else split.vectors[:speakers],
        relaxation=split.relaxation - share,
        bound=split.bound - share,
    )


def _lettered(split: Split, network: Network, ties: Floats | None) -> Split:
    """Call A the camp that a shared prior points to, or else that of the best-connected speakers.

    An opener may be placed by a single reply, so their side changes with the seed.
    """
    sides, groups, units = split.sides, split.groups, network.units
    backing = -sides * (network.adjacency @ sides) / network.strengths.clip(np.finfo(float).tiny)
    votes = sides * network.degrees**2.0 * (backing / _FIRM_SHARE).clip(0, 1)
    turns = np.where(np.bincount(groups, votes, split.graph.n_parts) < 0, -1, 1)
    if ties is None:
        return replace(split, sides=(sides * turns[groups]).astype(np.int8))
    tied = np.bincount(groups, ties != 0)[groups] > 0
    leads = np.sign(network.total(votes * tied)) * _ALIGNING_Z
    for prior in (each for each in split.priors if each.scores.is_shared):
        leads += prior.z
    unit_turns = np.where(leads < 0, -1.0, 1.0)
    return replace(
        split,
        sides=(sides * np.where(tied, unit_turns[units], turns[groups])).astype(np.int8),
        priors=tuple(each.turned(unit_turns, units) for each in split.priors),
    )
