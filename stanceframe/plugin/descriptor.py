"""What a plugin says about a component, before any of its code is imported."""

from dataclasses import KW_ONLY, dataclass
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any, Literal

from stanceframe.errors import ComponentError

API_VERSION = 1

STANCE_SLOTS = (
    "reader",
    "scope",
    "builder",
    "prior",
    "reducer",
    "solver",
    "rounder",
    "propagator",
    "assessor",
    "labeler",
)
SOLVING_SLOTS = ("reducer", "solver", "rounder", "propagator")
RELATION_SLOTS = ("reader", "features", "classifier")
SLOTS = tuple(dict.fromkeys(STANCE_SLOTS + RELATION_SLOTS))
# These take several components, joined by "+", with options written `slot.NAME.option`.
LIST_SLOTS = ("prior", "features")

Need = Literal["text", "quotes", "links", "metadata", "solve", "masses", "positive-weights"]
Product = Literal["vectors", "sides", "signed-weights"]


def option_prefix(slot: str, name: str) -> str:
    """What a component's options are written under: "builder", "prior.history"."""
    return f"{slot}.{name}" if slot in LIST_SLOTS else slot


@dataclass(frozen=True)
class Descriptor:
    """A component's name and cheap facts. `target` is its class, or "module:Class"."""

    slot: str
    name: str
    target: str | type
    summary: str = ""
    _: KW_ONLY
    needs: tuple[Need, ...] = ()
    gives: tuple[Product, ...] = ()
    max_nodes: int | None = None
    citation: str = ""
    # What a run's methods paragraph cites: BibTeX entries, or keys of the built-in ones.
    bibtex: str = ""
    requires: tuple[str, ...] = ()
    extra: str = ""
    api: int = API_VERSION
    distribution: str = ""

    def __str__(self) -> str:
        return f"{self.slot} {self.name!r}"

    @property
    def import_path(self) -> str:
        if isinstance(self.target, str):
            return self.target
        return f"{self.target.__module__}:{self.target.__qualname__}"

    def load(self) -> type[Any]:
        """Import the implementation."""
        if self.api != API_VERSION:
            raise ComponentError(
                f"{self} from {self.distribution} was written for plugin API {self.api}, but this "
                f"stanceframe has API {API_VERSION}; upgrade the older of the two"
            )
        if not isinstance(self.target, str):
            return self.target
        try:
            implementation: type[Any] = resolve_name(self.target)
        except (Exception, SystemExit) as error:
            raise ComponentError(
                f"{self} from {self.distribution} failed to load: {type(error).__name__}: {error}"
            ) from error
        return implementation


def require(user: str, *modules: str, extra: str = "") -> None:
    """Raise one line with the install command unless all `modules` are installed."""
    if missing := [module for module in modules if find_spec(module) is None]:
        packages = f"'stanceframe[{extra}]'" if extra else " ".join(missing)
        raise ComponentError(f"{user} needs {', '.join(missing)}: pip install {packages}")
