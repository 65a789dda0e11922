"""Cut tables into batches as if a reader had given them."""

from stanceframe import Context, Source, create
from stanceframe.ingest.dataset import Dataset
from stanceframe.ingest.partition import partition

_CONTEXT = Context()


def batches(table, beside=None, scope="topic", needs=("links",), size=1000, bots=(), names=None):
    kind = "posts" if "id" in table.columns else "links"
    source = Source(
        table.lazy(), kind, links=None if beside is None else beside.lazy(), names=names
    )
    dataset = Dataset(source, "table", bots, (), _CONTEXT.scratch)
    return partition(dataset, create("scope", scope), needs, _CONTEXT, size)


def corpus(*tables, **options):
    [batch] = batches(*tables, **options)
    return batch.load()[0]


def spelt(found, *more):
    """Each link as `unit source>target`, with the columns in `more`."""
    names, units = found.speakers["speaker"], found.units["name"].gather(found.speakers["unit"])
    assert units.gather(found.links["source"]).equals(units.gather(found.links["target"]))
    return [
        " ".join([units[source], f"{names[source]}>{names[target]}", *map(str, rest)])
        for source, target, *rest in found.links.select("source", "target", *more).rows()
    ]
