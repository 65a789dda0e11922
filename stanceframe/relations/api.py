"""`train`, `predict`, `evaluate` and `ablate`, which the `relations` commands call.

Each takes `data` as `stanceframe.compose` does: pairs or posts, in files or in a data frame.
A setting is `features="lexical+info"`, `classifier=instance`, `features__topic__dimensions=50`,
`reader__text="body"` or `language="it"`; the rest come from `recipe`.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from stanceframe.config.recipes import load_recipe
from stanceframe.config.settings import members
from stanceframe.errors import UsageError
from stanceframe.ingest.dataset import Data
from stanceframe.pipeline.execution import Execution, single_threaded_blas
from stanceframe.plugin.context import Progress
from stanceframe.relations import steps
from stanceframe.relations.experiment import Experiment
from stanceframe.relations.model import Model, load
from stanceframe.relations.predictions import Predictions
from stanceframe.relations.scores import Ablation, Evaluation
from stanceframe.relations.setup import Setup, dotted
from stanceframe.relations.trials import System
from stanceframe.text.language import warn_of_mismatch

_BASELINE = "majority"


def train(
    data: Data,
    *,
    recipe: str | Path = "default",
    registry: str | Path | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Model:
    """Learn from the labelled pairs in `data`."""
    setup = Setup.resolve(load_recipe(recipe, registry), settings, seed)
    experiment = Experiment(setup, Execution(jobs, progress=progress))
    labelled, context = experiment.read_training(data), experiment.context
    part = experiment.extract(labelled)
    with single_threaded_blas():
        extractors = steps.learn_extractors(setup.extractors, part.extracted, context)
        examples = steps.encode(extractors, part.pairs, part.extracted, context)
        # The tokens are no longer needed, and take more room than the features.
        part = replace(part, extracted={})
        classifier = steps.learn_classifier(setup.classifier, examples, part.relations, context)
    learnt = replace(
        setup, extractors=extractors, classifier=classifier, language=part.pairs.language
    )
    training = {
        "relations": labelled.counts,
        "features": {name: block.shape[1] for name, block in examples.features.items()},
        "reader": {"reader": setup.reader.name} | dotted("reader", setup.reader),
        "repairs": dict(+experiment.repairs),
        "notes": dict(context.notes),
    }
    warn_of_mismatch(context.notes)
    return Model(learnt, training, np.unique(part.pairs.fingerprints()))


def predict(model: Model | str | Path, data: Data, **options: Any) -> Predictions:
    """`Model.predict`, for a model or the folder of one."""
    return (model if isinstance(model, Model) else load(model)).predict(data, **options)


def evaluate(
    data: Data,
    *,
    test: Data | None = None,
    folds: int | None = None,
    fold_by: str | None = None,
    compare: Sequence[Any] = (),
    recipe: str | Path = "default",
    registry: str | Path | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Evaluation:
    """Cross-validate on `data`, or learn from it and score on `test`.

    A fold keeps a conversation together, or else the pairs that share a text; `fold_by` names a
    column, "text" or "row" instead. The majority baseline and the classifiers in `compare` are
    scored too, on the same features.
    """
    rivals = [*([compare] if isinstance(compare, str) else compare), _BASELINE]
    setup = Setup.resolve(load_recipe(recipe, registry), settings, seed, rivals)
    systems = {setup.classifier.name: System(setup.classifier, setup.features_of(setup.classifier))}
    for rival in setup.rivals:
        if all(rival.record() != each.classifier.record() for each in systems.values()):
            name = f"{rival.name} ({len(systems) + 1})" if rival.name in systems else rival.name
            systems[name] = System(rival, setup.features_of(rival))
    experiment = Experiment(setup, Execution(jobs, progress=progress))
    return experiment.score(Evaluation, systems, data, test, folds, fold_by)


def ablate(
    data: Data,
    *,
    test: Data | None = None,
    folds: int | None = None,
    fold_by: str | None = None,
    recipe: str | Path = "default",
    registry: str | Path | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Ablation:
    """Score as `evaluate` does: with all groups of features, without each, and with each alone.

    With commas, as in `features="lexical+info,cues"`, each part between them is one group.
    """
    parts = []
    if isinstance(given := settings.get("features"), str) and "," in given:
        parts = [tuple(members(each)) for each in given.split(",")]
        settings["features"] = list(dict.fromkeys(chain(*parts)))
    setup = Setup.resolve(load_recipe(recipe, registry), settings, seed)
    classifier, groups = setup.classifier, setup.chosen_features
    if not groups:
        raise UsageError(f"{classifier.descriptor} ignores `features`; there is nothing to ablate")
    if len(groups) < 2:
        raise UsageError(f"an ablation needs two groups or more, as in features={groups[0]}+...")
    systems = {"all": System(classifier, groups)}
    for part in parts or [(group,) for group in groups]:
        rest = tuple(each for each in groups if each not in part)
        if rest:
            systems[f"-{'+'.join(part)}"] = System(classifier, rest)
            systems["+".join(part)] = System(classifier, part)
    experiment = Experiment(setup, Execution(jobs, progress=progress))
    return experiment.score(Ablation, systems, data, test, folds, fold_by)
