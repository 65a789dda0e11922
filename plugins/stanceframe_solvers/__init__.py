"""Max-cut solvers, and the rounders and propagators that finish their work."""

from stanceframe import Descriptor, hookimpl

_STEM = "Korenblum Pick et al. 2022, STEM"


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "solver",
            "sdp",
            "stanceframe_solvers.sdp.solver:Sdp",
            "The max-cut relaxation on a low-rank factor, with a proven bound.",
            needs=("masses",),
            gives=("vectors",),
            citation="Wang, Chang and Kolter 2017, The Mixing method",
            bibtex="wang2017mixing",
        ),
        Descriptor(
            "solver",
            "sdp-picos",
            "stanceframe_solvers.conic:Picos",
            "The relaxation by PICOS and CVXOPT, as the STEM paper solves it.",
            gives=("vectors",),
            citation=f"{_STEM}, Eq. 3",
            bibtex="pick2022stem",
            requires=("picos", "cvxopt"),
        ),
        Descriptor(
            "solver",
            "sdp-cvxpy",
            "stanceframe_solvers.conic:Cvxpy",
            "The relaxation by CVXPY, with SCS, Clarabel, CVXOPT or MOSEK.",
            gives=("vectors",),
            citation="Diamond and Boyd 2016, CVXPY",
            bibtex="diamond2016cvxpy",
            requires=("cvxpy",),
        ),
        Descriptor(
            "solver",
            "greedy",
            "stanceframe_solvers.baselines:Greedy",
            "GreedySpeaker: from the opener, heaviest edge first.",
            gives=("sides",),
            citation=_STEM,
            bibtex="pick2022stem",
        ),
        Descriptor(
            "solver",
            "exact",
            "stanceframe_solvers.exact.solver:Exact",
            "A proven maximum cut, or the best cut and bound at the time limit.",
            gives=("sides",),
            citation="Barahona and Mahjoub 1986, On the cut polytope",
            bibtex="barahona1986cut",
        ),
        Descriptor(
            "solver",
            "local-search",
            "stanceframe_solvers.local_search:LocalSearch",
            "Simulated annealing from the greedy cut.",
            gives=("sides",),
            citation="Myklebust 2015, Solving maximum cut problems by simulated annealing",
            bibtex="myklebust2015solving",
        ),
        Descriptor(
            "solver",
            "random",
            "stanceframe_solvers.baselines:Random",
            "A coin toss for each node: the baseline.",
            gives=("sides",),
        ),
        Descriptor(
            "rounder",
            "hyperplane",
            "stanceframe_solvers.rounding.rounders:Hyperplane",
            "The best cut of several random hyperplanes.",
            citation="Goemans and Williamson 1995",
            bibtex="goemans1995improved",
        ),
        Descriptor(
            "rounder",
            "principal-axis",
            "stanceframe_solvers.rounding.rounders:PrincipalAxis",
            "The sign along the degree-weighted principal axis.",
            needs=("masses",),
        ),
        Descriptor(
            "rounder",
            "cone",
            "stanceframe_solvers.rounding.rounders:Cone",
            "Rounds only the tight cones, and leaves the rest to the propagator.",
            citation=_STEM,
            bibtex="pick2022stem",
        ),
        Descriptor(
            "propagator",
            "alternate",
            "stanceframe_solvers.propagators:Alternate",
            "Changes side along the heaviest edge to a placed speaker.",
        ),
        Descriptor(
            "propagator",
            "weighted",
            "stanceframe_solvers.propagators:Weighted",
            "The weighted vote of placed neighbours, surest first.",
        ),
        Descriptor(
            "propagator",
            "none",
            "stanceframe_solvers.propagators:Unchanged",
            "Leaves speakers outside the core without a side.",
        ),
    ]
