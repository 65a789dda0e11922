"""Compile numeric loops with Numba."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import xxhash

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

# The C wrapper serves only kernels that are passed as values, and is a tenth of the compile time.
_DEFAULTS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(**options: Any) -> Callable[[FunctionT], FunctionT]:
    """`numba.njit` that frees the GIL, keeps the function's type, and caches where it can."""
    options = _DEFAULTS | options

    def compile_lazily(function: FunctionT) -> FunctionT:
        # Numba names a cache file after the function, so other imports get another file.
        function.__qualname__ += f"_{_digest_of_imports(function)}"
        try:
            return cast(FunctionT, numba.njit(cache=True, **options)(function))
        except RuntimeError:
            # Neither the install nor the user's cache folder is writable.
            return cast(FunctionT, numba.njit(**options)(function))

    return compile_lazily


def _digest_of_imports(function: Callable[..., Any]) -> str:
    """A hash of the numbers, and of other modules' kernels, that `function` can name.

    They are compiled in, but Numba watches only the function's own file, so after an upgrade it
    would go on loading their old versions.
    """
    digest = xxhash.xxh32()
    for name, value in function.__globals__.items():
        if isinstance(value, int | float) and name.isupper():
            digest.update(repr(value).encode())
        elif type(value).__module__.startswith("numba.") and hasattr(value, "__wrapped__"):
            home = inspect.getmodule(value.__wrapped__)
            if home and home.__name__ != function.__module__:
                # Code that was typed in, or shipped without its source, has none to read.
                with suppress(OSError, TypeError):
                    digest.update(inspect.getsource(home).encode())
    return digest.hexdigest()
