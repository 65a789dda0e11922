"""The neural components beside the plain use of transformers, on one thread.

python -m tests.benchmarks.neural [--pairs 80]

The pairs are drawn from DEBAGREEMENT's dev.csv. Loading a model is not timed. The error is the
root mean square of the difference from float32, in standard deviations of each feature.
"""

import argparse
import os
import tempfile

import numpy as np
import torch
from transformers import pipeline

from stanceframe import Context, create
from stanceframe.relations import RELATIONS, Examples, Pairs
from tests.benchmarks.harness import print_head, print_row, timed
from tests.benchmarks.relations import labelled

_CONTEXT = Context(threads=1)


def extracting(name, pairs, **options):
    extractor = create("features", name, device="cpu", **options)
    extractor.extract(pairs.take(slice(0)), _CONTEXT)
    return timed(extractor.extract, pairs, _CONTEXT)


def plain_pipeline(pairs):
    """The same model and wording, with the library's defaults."""
    nli = create("features", "nli")
    classify = pipeline(
        "text-classification", nli.model, device="cpu", model_kwargs={"use_safetensors": True}
    )
    inputs = [
        {"text": nli.premise.format(parent=parent, reply=reply), "text_pair": nli.hypothesis}
        for parent, reply in zip(pairs.parents, pairs.replies, strict=True)
    ]
    classify.model.float()
    return timed(classify, inputs, truncation=True)[0]


def report(table):
    pairs = Pairs.of(table, "en")

    def row(task, precision, seconds, error=""):
        print_row(task, precision, len(pairs) / seconds, error)

    print_head("Neural components", "Task", "Precision", "Pairs a second", "Error")
    row("transformers' pipeline, all layers", "float32", plain_pipeline(pairs))
    seconds, exact = extracting("nli", pairs, precision="float32")
    row("`nli`", "float32", seconds)
    row("`nli`, from the cache", "float32", extracting("nli", pairs, precision="float32")[0])
    seconds, rough = extracting("nli", pairs, precision="bfloat16")
    error = np.sqrt(np.mean(((rough - exact) / exact.std(axis=0)) ** 2))
    row("`nli`", "bfloat16", seconds, float(error))
    row("`encoder`", "auto", extracting("encoder", pairs)[0])

    tuner = create("classifier", "transformer", device="cpu", epochs=1)
    relations = np.array([RELATIONS.index(each) for each in table["relation"]])
    seconds, _ = timed(tuner.learn, Examples(pairs), relations, _CONTEXT)
    row("`transformer`, one epoch, with loading", "auto", seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=80)
    table = labelled("dev.csv").sample(parser.parse_args().pairs, seed=0)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as empty:
        os.environ["STANCEFRAME_CACHE"] = empty
        report(table)


if __name__ == "__main__":
    main()
