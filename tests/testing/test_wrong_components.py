"""Each check, in each slot that has it, is failed by a component with that one fault."""

import itertools
import threading
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import stanceframe as sf
from stanceframe import Assessment, Interactions, Labels, PriorScores, Solution, Source
from stanceframe.testing import cases, run_checks
from stanceframe.testing.running import CHECKS


class Solver(sf.Solver):
    def solve(self, graph, context):
        return sf.create("solver", "greedy").solve(graph, context)


class Reducer(sf.Reducer):
    def reduce(self, graph, context):
        return graph.degrees > 1


class Rounder(sf.Rounder):
    def round(self, graph, vectors, context):
        return np.where(vectors[:, 0] < 0, -1, 1)


class Propagator(sf.Propagator):
    def propagate(self, graph, sides, context):
        return sides


class Builder(sf.Builder):
    def build(self, corpus, context):
        return Interactions.weigh(corpus, 1.0)


class Scope(sf.Scope):
    def group(self, conversations, posts, context):
        return conversations.select("conversation_id", unit="conversation_id")


class Prior(sf.Prior):
    def score(self, interactions, beliefs, context):
        return PriorScores(interactions.corpus.speakers["posts"].to_numpy() + 1.0)


class Assessor(sf.Assessor):
    def assess(self, interactions, split, context):
        return Assessment({"confidence": np.full(len(split.sides), 0.5)})


class Labeler(sf.Labeler):
    def label(self, corpus, split, assessment, context):
        return Labels(split.sides.copy())


class Features(sf.Extractor):
    def extract(self, pairs, context):
        return pairs.replies.str.len_chars().to_numpy()[:, None]


class Classifier(sf.Classifier):
    def learn(self, examples, relations, context):
        self.sharpness_ = 5.0

    def predict(self, examples, context):
        odds = np.exp(self.sharpness_ * examples.stacked())
        return odds / odds.sum(axis=1, keepdims=True)


class Reader(sf.Reader):
    def example_input(self, folder):
        (folder / "a.names").write_text("ann bob cy")
        return folder / "a.names"

    def recognises(self, path):
        return path.suffix == ".names"

    def read(self, paths, context):
        if not paths[0].read_bytes().startswith(b"ann"):
            raise sf.InputError("no names")
        return Source(POSTS)


POSTS = pl.LazyFrame({"id": ["1", "2"], "speaker": ["ann", "bob"], "reply_to": [None, "1"]})
RIGHT = {each.slot: each for each in (Solver, Reducer, Rounder, Propagator, Builder, Prior)}
RIGHT |= {each.slot: each for each in (Assessor, Labeler, Features, Classifier, Reader, Scope)}
MAIN = {
    "reader": "read",
    "scope": "group",
    "builder": "build",
    "prior": "score",
    "reducer": "reduce_batch",
    "solver": "solve_batch",
    "rounder": "round_batch",
    "propagator": "propagate_batch",
    "assessor": "assess",
    "labeler": "label",
    "features": "extract",
    "classifier": "predict",
}
GRAPH_SLOTS = ("reducer", "solver", "rounder", "propagator")
CORPUS_SLOTS = ("builder", "prior", "assessor", "labeler")


def having(slot, **members):
    return type("Wrong", (RIGHT[slot],), members)


def spoilt(slot, spoil):
    """The right component, whose answer is then put through `spoil(answer, *its inputs)`."""

    def method(self, *inputs):
        return spoil(getattr(RIGHT[slot], MAIN[slot])(self, *inputs), *inputs[:-1])

    return having(slot, **{MAIN[slot]: method})


def other(answer):
    """A lawful answer that differs."""
    match answer:
        case Source():
            return Source(answer.table.reverse())
        case pl.DataFrame():
            return answer.with_columns(unit=pl.lit("one"))
        case PriorScores():
            return PriorScores(-answer.values)
        case Interactions():
            return answer.with_weights(2 * answer.weights)
        case Solution():
            return Solution(sides=np.abs(answer.sides))
        case Assessment():
            return Assessment({"confidence": answer.speakers["confidence"] / 2})
        case Labels():
            return Labels(-answer.stances)
    if answer.ndim == 2:
        return answer[:, ::-1] if answer.shape[1] == 3 else answer + 1
    return ~answer if answer.dtype == bool else np.ones_like(answer)


def differs_if(slot, condition):
    return spoilt(slot, lambda answer, given, *_: other(answer) if condition(given) else answer)


def crashes_if(slot, condition):
    return spoilt(slot, lambda answer, *inputs: 1 / 0 if condition(*inputs) else answer)


def corpus_of(given):
    return getattr(given, "corpus", given)


def scribble(answer, given, *_):
    match given:
        case tuple():
            given[0].write_text("ann")
        case pl.DataFrame():
            given[0, "posts"] = 0
        case sf.Graph():
            given.scales.setflags(write=True)
            given.scales[0] += 1
        case sf.Pairs():
            given.table.drop_in_place("speaker")
        case sf.Examples():
            given.features["telling"][0] += 1
        case _:
            corpus_of(given).posts.drop_in_place("timestamp")
    return answer


def solving(solve):
    return having("solver", solve=lambda self, graph, context: solve(graph))


def declaring(component, **facts):
    return lambda: sf.register("wrong", **facts)(component)


def greedy(graph):
    return Solver().solve(graph, sf.Context()).sides


def untyped(self, size=1):
    self.size = size


def locked(self):
    self.lock = threading.Lock()


def fits_in_place(self, sample, context):
    self.posts = sample.posts.height
    return self


def ignores_subclasses(cls):
    pass


def faults(slot):
    """The wrong component for each check. One that needs a descriptor comes as a function."""
    yield "interface", type("Stranger", (), {"slot": slot})
    yield "options", having(slot, __init__=untyped)
    yield "travels", having(slot, __init__=locked)
    yield "input-unchanged", spoilt(slot, scribble)
    calls = itertools.count(1)
    yield "same-seed", differs_if(slot, lambda _: next(calls) == 2)
    if slot in GRAPH_SLOTS:
        yield "no-edge", crashes_if(slot, lambda graph, *_: not graph.n_edges)
        yield "two-parts", differs_if(slot, lambda graph: graph.n_parts > 1)
        one, batch = MAIN[slot].removesuffix("_batch"), getattr(RIGHT[slot], MAIN[slot])
        both = {MAIN[slot]: lambda *given: batch(*given), one: lambda *given: other(batch(*given))}
        yield "one-graph", having(slot, **both)
        yield "subclass", having(slot, __init_subclass__=ignores_subclasses)
    if slot in ("reducer", "propagator"):
        yield "masses", crashes_if(slot, lambda graph, *_: graph.masses is not None)
    if slot in ("reducer", "rounder"):
        yield "signed-weights", crashes_if(slot, lambda graph, *_: graph.weights.min() < 0)
    if slot in CORPUS_SLOTS:
        reads_text = differs_if(slot, lambda given: "text" in corpus_of(given).posts.columns)
        yield "declared-needs", declaring(reads_text, needs=("quotes",))
        yield "no-replies", crashes_if(slot, lambda given, *_: not corpus_of(given).links.height)
        yield "fit-copies", having(slot, fit=fits_in_place)
        yield "units-apart", differs_if(slot, lambda given: corpus_of(given).units.height > 1)
    if slot in CORPUS_SLOTS[1:]:
        yield "other-links", crashes_if(slot, lambda given, *_: not corpus_of(given).posts.height)
    if slot in ("assessor", "labeler"):
        yield "no-vectors", crashes_if(slot, lambda _, split, *rest: split.vectors is None)
    if slot in ("features", "classifier"):
        yield "row-for-row", differs_if(slot, lambda pairs: len(pairs) == 1)
    yield from OWN_FAULTS.get(slot, {}).items()


OWN_FAULTS = {
    "solver": {
        "one-edge": solving(lambda graph: Solution(sides=np.ones(graph.n_nodes))),
        "triangle": differs_if("solver", lambda graph: graph.sizes[0] == 3),
        "signed-weights": solving(
            lambda graph: Solution(sides=greedy(replace(graph, weights=abs(graph.weights))))
        ),
        "cut-value": spoilt(
            "solver", lambda found, g: replace(found, value=2 * found.objective(g))
        ),
        "cut-within-bound": spoilt(
            "solver", lambda found, g: replace(found, bound=found.objective(g))
        ),
        "optimal": spoilt("solver", lambda found, _: replace(found, optimal=True)),
        "unit-vectors": solving(lambda graph: Solution(vectors=0.9 * greedy(graph)[:, None])),
        "declared-output": declaring(having("solver"), gives=("vectors",)),
        "masses": declaring(having("solver"), needs=("masses",)),
    },
    "rounder": {
        "opposite-vectors": spoilt("rounder", lambda sides, *_: np.abs(sides)),
        "masses": declaring(differs_if("rounder", lambda _: True), needs=("masses",)),
    },
    "scope": {
        "any-order": spoilt(
            "scope",
            lambda units, _, posts: units.with_columns(
                pl.lit(posts.collect()["id"][0]).alias("unit")
            ),
        ),
        "bare-posts": crashes_if("scope", lambda threads, _: threads.height == 1),
        "no-posts": crashes_if("scope", lambda threads, _: not threads["posts"].sum()),
    },
    "prior": {"own-evidence": spoilt("prior", lambda _, given, beliefs: PriorScores(beliefs))},
    "propagator": {
        "keeps-sides": having("propagator", propagate=lambda _, graph, *rest: greedy(graph)),
        "follows-edges": spoilt("propagator", lambda sides, *_: np.where(sides, sides, 1)),
    },
    "builder": {
        "own-posts": spoilt(
            "builder", lambda built, _: replace(built, table=built.table.with_columns(post=0))
        ),
        "declared-signs": spoilt("builder", lambda built, _: built.with_weights(-built.weights)),
        "other-links": declaring(having("builder"), needs=("links",)),
    },
    "assessor": {
        "probabilities": spoilt(
            "assessor", lambda _, given, split: Assessment({"confidence": 50.0 * split.in_core})
        ),
        "output": having("assessor", conclude=lambda _, units, context: units.head(1)),
    },
    "labeler": {
        "names-sides": spoilt("labeler", lambda labels, *_: Labels(abs(labels.stances))),
        "output": spoilt("labeler", lambda labels, *_: replace(labels, tables={"units": POSTS})),
    },
    "features": {
        "saves": having(
            "features",
            shift=0,
            learn=lambda self, *_: setattr(self, "shift", 1),
            encode=lambda self, rows, _: rows + self.shift,
        ),
        "empty-text": spoilt("features", lambda rows, _: np.where(rows, rows, np.nan)),
    },
    "classifier": {
        "saves": having("classifier", save=lambda *_: None),
        "two-relations": having(
            "classifier",
            learn=lambda self, _, relations, context: setattr(self, "n_", len(set(relations))),
            predict=lambda self, examples, _: np.full((len(examples), self.n_), 1 / self.n_),
        ),
        "learns": differs_if("classifier", lambda _: True),
    },
    "reader": {
        "reads": spoilt("reader", lambda source, _: Source(source.table.drop("speaker"))),
        "ids-are-text": spoilt("reader", lambda source, _: Source(source.table.cast({"id": int}))),
        "recognises": having("reader", recognises=lambda *_: False),
        "leaves-others": having("reader", recognises=lambda _, path: bool(path.read_text())),
        "refuses-junk": having("reader", read=lambda *_: Source(POSTS)),
    },
}
WRONG = {(slot, name): component for slot in RIGHT for name, component in faults(slot)}


def test_every_check_has_a_wrong_component_in_each_of_its_slots():
    assert set(WRONG) == {(slot, each.name) for each in CHECKS for slot in each.slots}


@pytest.mark.parametrize("slot", RIGHT)
def test_without_its_fault_each_passes(slot):
    assert [each for each in run_checks(RIGHT[slot]) if each.status != "passed"] == []


@pytest.mark.parametrize(("slot", "name"), WRONG)
def test_a_wrong_component_fails(slot, name, site):
    component = WRONG[slot, name]
    component = component if isinstance(component, type) else component()
    [case] = [each for each in cases(component) if each.name == name]
    with pytest.raises(AssertionError) as failure:
        case()
    # Any other error would be a slip in the wrong component, not its planted fault.
    assert not isinstance(failure.value.__cause__, NameError | KeyError | IndexError)


def test_the_command_lists_failures_and_exits_with_1(site, cli):
    sf.register("wrong")(WRONG["solver", "cut-value"])
    ran = cli("plugin", "check", "wrong")
    assert ran.code == 1 and "its value is off" in ran.out
    assert ran.err.strip() == "error: wrong fails the checks cut-value"


def test_what_cannot_be_checked_is_skipped_with_a_reason(site):
    sf.register("plain", needs=("positive-weights",))(WRONG["solver", "signed-weights"])
    reader = having("reader", example_input=sf.Reader.example_input)
    for component, name, reason in (
        ("plain", "signed-weights", "positive"),
        (reader, "reads", "example"),
    ):
        [verdict] = [each for each in run_checks(component) if each.check == name]
        assert verdict.status == "skipped" and reason in verdict.reason
