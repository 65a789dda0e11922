"""Compile numeric loops with Numba."""

import inspect
import logging
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar, cast

import numba
import xxhash
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

# The C wrapper serves only kernels that are passed as values, and is a tenth of the compile time.
_DEFAULTS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(**options: Any) -> Callable[[FunctionT], FunctionT]:
    """`numba.njit` that frees the GIL, keeps the function's type, and caches where it can."""
    options = _DEFAULTS | options

    def compile_lazily(function: FunctionT) -> FunctionT:
        # Numba names a cache file after the function, so other imports get another file.
        function.__qualname__ += f"_{_digest_of_imports(function)}"
        compiled = numba.njit(**options)(function)
        # Raised where neither the install nor the user's cache folder is writable.
        with suppress(RuntimeError):
            compiled._cache = _QuickCache(function)
        return cast(FunctionT, compiled)

    return compile_lazily


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, less its set-up of the whole compiler, which compiled code does not need."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # These two define the symbols that compiled code may link to.
        rtsys.initialize(context)
        import_module("numba.cpython.hashing")
        with suppress(OSError):
            if (loaded := self._load_overload(signature, context)) is not None:
                return loaded
        logging.getLogger(__name__).info("Compiling, on first use only")
        return super().load_overload(signature, context)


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
