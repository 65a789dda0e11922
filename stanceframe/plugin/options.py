"""A component's options are its constructor's parameters, parsed by their annotations."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from stanceframe.errors import UsageError, unknown

_PARSING = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True, coerce_numbers_to_str=True)


@dataclass(frozen=True)
class Option:
    """One constructor parameter. Its help is the plain string in `Annotated[...]`."""

    name: str
    annotation: Any
    default: Any

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def help(self) -> str:
        return " ".join(
            each for each in getattr(self.annotation, "__metadata__", ()) if isinstance(each, str)
        )

    @property
    def type_name(self) -> str:
        return " | ".join(map(_type_name, _alternatives(self.annotation)))

    def parse(self, value: Any, setting: str) -> Any:
        """Turn `value`, typed on a command line or given in Python, into the declared type."""
        try:
            shaped = self._shape(value) if isinstance(value, str) else value
            parsed = TypeAdapter(self.annotation, config=_PARSING).validate_python(shaped)
        except ValidationError as error:
            reason = error.errors()[0]["msg"]
            raise UsageError(f"{setting}={value}: {reason[0].lower()}{reason[1:]}") from None
        # Not every shell expands the ~ in `labeler.file=~/seeds.csv`, and no recipe does.
        return parsed.expanduser() if isinstance(parsed, Path) else parsed

    def _shape(self, text: str) -> Any:
        kinds = {get_origin(each) or each for each in _alternatives(self.annotation)}
        if NoneType in kinds and (text == "" or (str not in kinds and text.lower() == "none")):
            return None
        items = [item.strip() for item in text.split(",") if item.strip()]
        if kinds & {list, tuple}:
            return items
        if dict in kinds and all("=" in item or ":" in item for item in items):
            return dict(item.rsplit("=" if "=" in item else ":", 1) for item in items)
        return text


def _alternatives(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [each for member in get_args(annotation) for each in _alternatives(member)]
    return [annotation]


def _type_name(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return " | ".join(map(str, get_args(kind)))
    names = {NoneType: "none", tuple: "list", dict: "mapping"}
    kind = get_origin(kind) or kind
    return names.get(kind) or str(getattr(kind, "__name__", kind)).lower()


def options_of(implementation: Any) -> dict[str, Option]:
    """The options of a dataclass, or of any class with an annotated `__init__`."""
    # To a type checker, a class is not hashable enough for a cached function.
    return _options_of(implementation)


@cache
def _options_of(implementation: Any) -> dict[str, Option]:
    generated = hasattr(implementation, "__dataclass_fields__")
    hints = get_type_hints(
        implementation if generated else implementation.__init__, include_extras=True
    )
    return {
        name: Option(name, hints.get(name, Any), _default(implementation, parameter))
        for name, parameter in inspect.signature(implementation).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def _default(implementation: type[Any], parameter: inspect.Parameter) -> Any:
    declared = getattr(implementation, "__dataclass_fields__", {}).get(parameter.name)
    factory = getattr(declared, "default_factory", None)
    return factory() if callable(factory) else parameter.default


def fill_options(
    implementation: type[Any], given: Mapping[str, Any], prefix: str, owner: str
) -> dict[str, Any]:
    """Parse the `given` options and add the defaults. Errors call them `prefix.option`."""
    options = options_of(implementation)
    values = {name: option.default for name, option in options.items()}
    for typed_name, value in given.items():
        name = typed_name.replace("-", "_")
        if name not in options:
            raise UsageError(f"{owner}: {unknown('option', typed_name, options)}")
        values[name] = options[name].parse(value, f"{prefix}.{name}")
    for name, value in values.items():
        if value is inspect.Parameter.empty:
            raise UsageError(f"{owner} needs the setting {prefix}.{name}=...")
    return values
