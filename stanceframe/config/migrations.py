"""Bring the record of an earlier run up to the present format, and explain retired options."""

from typing import Any

_KINDS_ARE_LEARNT = (
    "the weight of a {0} is now learnt. Write builder.kinds={0}=ignore to leave that kind out, or "
    "builder=reply-quote to set its weight"
)
_NO_SUCCESSOR = "its step is gone; leave it out"
# For each component, the options that it had in 0.1.0, and what to write now.
_RETIRED = {
    "self-trained": {
        "builder.alpha": _KINDS_ARE_LEARNT.format("reply"),
        "builder.beta": _KINDS_ARE_LEARNT.format("quote"),
        "builder.majority": "it is now prior=majority, whose weight is fitted. To do without it, "
        "write prior=history+words",
        "builder.vocabulary": "it is now prior=words, whose weight is fitted. To do without it, "
        "write prior=history+majority",
        "builder.passes": "the leanings are now priors. To do without them, write prior=none",
        "builder.answered": _NO_SUCCESSOR,
        "builder.discount": _NO_SUCCESSOR,
        "builder.exposure": _NO_SUCCESSOR,
    },
    "calibrated": {"assessor.halvings": "camps are now tested on held-out links; leave it out"},
}
_NOW_PRIORS = {"majority": "majority", "vocabulary": "words"}
_KINDS = {"alpha": "reply", "beta": "quote"}


def retirement(setting: str, component: str | None = None) -> str | None:
    """What to write in place of a retired option of this component, or of any."""
    for owner, options in _RETIRED.items():
        if setting in options and component in (None, owner):
            return f"{setting} is no longer an option of {owner}: {options[setting]}"
    return None


def caveat(record: dict[str, Any]) -> str:
    """Why a run from this migrated record may differ from the one that it records, if it may."""
    chosen = [each.get("name") for each in record["settings"].values() if isinstance(each, dict)]
    changed = [name for name in _RETIRED if name in chosen]
    if record["format_version"] != 1 or not changed:
        return ""
    return (
        f"the recipe records a run of version 0.1. {' and '.join(changed)} changed since, so its "
        "retired options are left out and the result may differ"
    )


def from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had no priors, and split each thread with no topic alone."""
    settings = {
        slot: dict(value) if isinstance(value, dict) else value
        for slot, value in record["settings"].items()
    }
    old: dict[str, Any] = {}
    for component, options in _RETIRED.items():
        for slot, name in (setting.split(".") for setting in options):
            if isinstance(settings.get(slot), dict) and settings[slot].get("name") == component:
                old[name] = settings[slot].pop(name, 1)
    priors = [prior for name, prior in _NOW_PRIORS.items() if old.get(name) and old["passes"]]
    if ignored := {kind: "ignore" for name, kind in _KINDS.items() if old.get(name) == 0}:
        settings["builder"]["kinds"] = ignored
    if settings.get("scope") == "topic":
        settings["scope"] = {"name": "topic", "discover": False}
    settings.setdefault("prior", {"name": "+".join(priors) or "none"})
    return record | {"settings": settings}
