"""The statistics that components share: axes, held-out tests, beliefs and priors' weights."""

from stanceframe.data.network import Chance, Network, summed
from stanceframe.inference.axes import find_axes
from stanceframe.inference.beliefs import START_LOG_ODDS, BeliefModel, link_strengths
from stanceframe.inference.camps import has_third_camp
from stanceframe.inference.held_out import (
    Agreement,
    Fold,
    agreement_with,
    held_out_agreement,
    inner_pairs,
)
from stanceframe.inference.polarity import polarisation
from stanceframe.inference.reliability import likeliest_weight, weight_likelihoods

__all__ = [
    "START_LOG_ODDS",
    "Agreement",
    "BeliefModel",
    "Chance",
    "Fold",
    "Network",
    "agreement_with",
    "find_axes",
    "has_third_camp",
    "held_out_agreement",
    "inner_pairs",
    "likeliest_weight",
    "link_strengths",
    "polarisation",
    "summed",
    "weight_likelihoods",
]
