"""A paper's methods paragraph, from a run's record and tables. It names no speaker and no unit."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import polars as pl
from pydantic_core import to_jsonable_python

from stanceframe import __version__
from stanceframe.config.settings import members
from stanceframe.errors import StanceframeError
from stanceframe.findings.bibliography import Bibliography
from stanceframe.plugin.descriptor import Descriptor
from stanceframe.plugin.options import options_of
from stanceframe.plugin.registry import installed

_READINGS = {"support": "read as support", "oppose": "read as opposition", "ignored": "ignored"}
_DECIDERS = {"data": "learnt from the data", "default": "by default", "user": "as we set"}
_VERDICTS = {
    "two": "two camps",
    "several": "more than two camps",
    "unclear": "no clear camps",
    "too-small": "too few links to tell",
}


@dataclass(frozen=True)
class Methods:
    """`text` is Markdown, with Pandoc's citations of the entries in `bibtex`."""

    text: str
    bibtex: str

    def __str__(self) -> str:
        return self.text


def describe_run(
    tables: Mapping[str, pl.LazyFrame], record: Mapping[str, Any], used: Sequence[Descriptor] = ()
) -> Methods:
    """`used` has the run's components, which matters for those that are not installed."""
    writer = _Writer(tables, record, used, tables["units"].collect())
    sentences = [*writer.data(), *writer.components(), *writer.evidence(), *writer.findings()]
    return Methods(" ".join(sentences) + "\n", str(writer.bibliography))


@dataclass(frozen=True, eq=False)
class _Writer:
    tables: Mapping[str, pl.LazyFrame]
    record: Mapping[str, Any]
    used: Sequence[Descriptor]
    units: pl.DataFrame
    bibliography: Bibliography = field(default_factory=Bibliography)

    def data(self) -> Iterator[str]:
        record, cite = self.record, self.bibliography.cite
        version = record["versions"]["stanceframe"]
        posts, links = (int(self.units[name].sum()) for name in ("posts", "interactions"))
        yield (
            f"We inferred sides with stanceframe {version}{cite('stanceframe')}, from the recipe "
            f"`{PurePath(record['recipe']).name}` with seed {record['seed']}."
        )
        reader = self._descriptor("reader", record["read_by"])
        yield (
            f"The input, read as `{record['read_by']}`{cite(reader.bibtex if reader else '')}, "
            f"gave {_some(posts, 'post') + ' and ' if posts else ''}{_some(links, 'link')} "
            f"between speakers, in {_some(self.units.height, 'unit')} of analysis under the scope "
            f"{self._chosen('scope')}."
        )
        is_pooled = (pl.col("conversations") > 1) & pl.col("topic").is_null()
        if self._options("scope").get("discover") and self.units.filter(is_pooled).height:
            yield f"Threads with no topic were grouped by {self._named('scope', 'discovered', {})}."

    def components(self) -> Iterator[str]:
        settings = self.record["settings"]
        yield f"Links were weighed by the builder {self._chosen('builder')}."
        yield from self._priors()
        sides = settings.get("sides", 2)
        number = (
            "as many sides as fitted held-out links best" if sides == "auto" else f"{sides} sides"
        )
        solver = self._descriptor("solver", settings["solver"]["name"])
        is_rounded = solver is None or "sides" not in solver.gives
        steps = [
            f"the {slot} {self._chosen(slot, briefly=True)}"
            for slot in ("reducer", *["rounder"] * is_rounded, "propagator")
            if settings[slot]["name"] != "none"
        ]
        yield (
            f"Each unit was split into {number} by the solver {self._chosen('solver')}"
            f"{', with ' + _listed(steps) if steps else ''}."
        )
        if "side_c" in self.units.columns:
            count = int((self.units["side_c"] > 0).sum())
            yield f"In {_some(count, 'unit')}, a block model gave three or more sides instead."
        yield f"The split was judged by the assessor {self._chosen('assessor')}."
        if settings["labeler"]["name"] == "none":
            yield "No labeler named the sides."
        else:
            yield f"The sides were named by the labeler {self._chosen('labeler')}."
        withheld = ", but for some that are withheld" if self.record.get("withheld") else ""
        yield f"The components' other options had this version's defaults{withheld}."

    def evidence(self) -> Iterator[str]:
        """What the run decided from the data."""
        if "evidence" not in self.tables:
            return
        evidence = self.tables["evidence"].filter(pl.col("count") > 0).collect()
        for (kind,), rows in (
            evidence.filter(type="link").sort("source").group_by("source", maintain_order=True)
        ):
            ways = rows.group_by("reading", "decided_by").len().drop_nulls()
            told = [
                f"{_READINGS[reading]} in {_some(count, 'unit')} ({_DECIDERS[decider]})"
                for reading, decider, count in ways.sort(-pl.col("len").cast(int), pl.all()).rows()
            ]
            yield f"Links of the kind `{kind}` were {_listed(told)}."
        weighed = evidence.filter(pl.col("weight") != 0, type="prior").group_by("source")
        fitted = weighed.agg(pl.len(), pl.col("weight").abs().median()).sort("source")
        for name, count, weight in fitted.rows():
            yield (
                f"The prior `{name}` counted in {_some(count, 'unit')}, with a median weight of "
                f"{weight:.2f} in log-odds."
            )

    def findings(self) -> Iterator[str]:
        if "camps" in self.units.columns:
            counts = dict(self.units["camps"].value_counts().rows())
            found = [
                f"{words} in {_some(counts[verdict], 'unit')}"
                for verdict, words in _VERDICTS.items()
                if verdict in counts
            ]
            if found:
                yield f"We found {_listed(found)}."
        if "polarisation" in self.units.columns and self.units["polarisation"].count():
            cite = self.bibliography.cite
            yield (
                f"Polarisation is how far links follow the sides{cite('garimella2018quantifying')} "
                f"beyond what size and degree give by chance{cite('salloum2022separating')}, "
                "measured on held-out pairs of speakers, with a 95% interval."
            )
        if "alignment" in self.tables:
            yield (
                "Alignment between two units is the association of their shared speakers' sides, "
                "each found from that unit's own evidence."
            )
        if every := self.record["settings"].get("every"):
            yield (
                f"We followed the sides by {every}, and report a change of side only where a "
                "change-point model of the speaker's links, with threads as the unit of noise, "
                "makes it probable."
            )

    def _priors(self) -> Iterator[str]:
        """Only those that had something to say, as `words` has not in a network."""
        if "evidence" not in self.tables:
            return
        priors = self.record["settings"]["prior"]
        heard = self.tables["evidence"].filter(type="prior").select("source").unique().collect()
        names = [name for name in members(priors["name"]) if name in heard["source"]]
        if names:
            listed = _listed([self._named("prior", name, priors.get(name, {})) for name in names])
            noun = "priors" if names[1:] else "prior"
            cited = self.bibliography.cite("decelle2011asymptotic")
            yield (
                f"Evidence about single speakers came from the {noun} {listed}, weighed against "
                f"the links by belief propagation{cited}."
            )

    def _options(self, slot: str) -> dict[str, Any]:
        setting = self.record["settings"][slot]
        return dict(setting) if isinstance(setting, Mapping) else {"name": setting}

    def _chosen(self, slot: str, briefly: bool = False) -> str:
        options = self._options(slot)
        return self._named(slot, options.pop("name"), options, briefly)

    def _named(
        self, slot: str, name: str, options: Mapping[str, Any], briefly: bool = False
    ) -> str:
        descriptor = self._descriptor(slot, name)
        # Another version's component may have had other defaults, and done something else.
        current = descriptor if self.record["versions"]["stanceframe"] == __version__ else None
        summary = current.summary.split(". ")[0].rstrip(".") if current and not briefly else ""
        if summary[1:].split(" ")[0].islower() or summary[1:2] == " ":
            summary = summary[0].lower() + summary[1:]
        files = {each["path"] for each in self.record.get("option_files", ())}
        values = ", ".join(
            f"{key} = {_shown(PurePath(value).name if str(value) in files else value)}"
            for key, value in _changed(current, options).items()
            # An address may hold a password, and says nothing of the method.
            if value not in ("", [], {}) and "://" not in str(value)
        )
        details = "; ".join(filter(None, (summary, values)))
        citation = self.bibliography.cite(descriptor.bibtex if descriptor else "")
        return f"`{name}`{f' ({details})' if details else ''}{citation}"

    def _descriptor(self, slot: str, name: str) -> Descriptor | None:
        for descriptor in self.used:
            if (descriptor.slot, descriptor.name) == (slot, name):
                return descriptor
        try:
            return installed().find(slot, name)
        except StanceframeError:
            return None


def _changed(descriptor: Descriptor | None, options: Mapping[str, Any]) -> Mapping[str, Any]:
    """The options that are not at their defaults, or all where those cannot be known."""
    try:
        declared = options_of(descriptor.load()) if descriptor and options else {}
    except StanceframeError:
        declared = {}
    defaults = {
        key: to_jsonable_python(each.default, fallback=repr) for key, each in declared.items()
    }
    return {
        key: each for key, each in options.items() if key not in defaults or each != defaults[key]
    }


def _shown(value: Any) -> str:
    """Words go in a code span, so that Markdown leaves them as they are."""
    text = json.dumps(value, ensure_ascii=False)
    return (
        text if isinstance(value, int | float) else f"`{text.strip(chr(34)).replace('`', chr(39))}`"
    )


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
