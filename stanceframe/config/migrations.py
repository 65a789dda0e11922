"""Bring the record of an earlier run up to the present format."""

from typing import Any

# Options that became priors, and options whose steps are gone.
_NOW_PRIORS = {"majority": "majority", "vocabulary": "words"}
_GONE = ("alpha", "beta", "answered", "discount", "passes", "exposure")
_KINDS = {"alpha": "reply", "beta": "quote"}


def from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had no priors, and split each thread with no topic alone."""
    settings = {
        slot: dict(value) if isinstance(value, dict) else value
        for slot, value in record["settings"].items()
    }
    builder, assessor, priors = settings.get("builder"), settings.get("assessor"), []
    if isinstance(builder, dict) and builder.get("name") == "self-trained":
        old = {name: builder.pop(name, 1) for name in (*_NOW_PRIORS, *_GONE)}
        priors = [prior for name, prior in _NOW_PRIORS.items() if old[name] and old["passes"]]
        builder["kinds"] = {kind: "ignore" for name, kind in _KINDS.items() if not old[name]}
    if isinstance(assessor, dict) and assessor.get("name") == "calibrated":
        assessor.pop("halvings", None)
    if settings.get("scope") == "topic":
        settings["scope"] = {"name": "topic", "discover": False}
    settings.setdefault("prior", {"name": "+".join(priors) or "none"})
    return record | {"settings": settings}
