"""What the core makes of a reader's output."""

import stanceframe
from stanceframe.config.composition import choose
from stanceframe.ingest.dataset import open_dataset
from stanceframe.ingest.partition import partition


def corpus_of(path, **options):
    context = stanceframe.Context()
    reader = choose("reader", "auto", options)
    dataset = open_dataset(path, reader, context)
    scope = stanceframe.create("scope", "conversation")
    [batch] = partition(dataset, scope, ("text", "quotes", "links"), context)
    return batch.load()[0]


def links_of(corpus):
    names, links = corpus.speakers["speaker"], corpus.links
    return sorted(zip(names[links["source"]], names[links["target"]], links["kind"], strict=True))
