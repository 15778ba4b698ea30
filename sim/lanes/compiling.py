"""The ways to compile a function. None allocates, and none holds the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import config, njit
from numba.core.caching import InTreeCacheLocator

from sim.lanes.cache import kernel_folder

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True}  # wrappers for Python double the time to compile


def kernel(function: Function) -> Function:
    """Small: copied into each kernel that calls it. Python cannot call it."""
    return njit(forceinline=True, **_INNER)(function)


def routine(function: Function) -> Function:
    """Large: compiled once, and called. Python cannot call it."""
    return njit(**_INNER)(function)


def template(function: Function) -> Function:
    """Takes other kernels as arguments. Numba can cache such a call only if it expands it in the caller."""
    return njit(inline="always", **_INNER)(function)


def entry(function: Function) -> Function:
    """Called from Python, and kept in the cache with everything that it calls."""
    usual = config.CACHE_LOCATOR_CLASSES
    config.CACHE_LOCATOR_CLASSES = f"{__name__}.{KernelLocator.__name__}"
    try:
        return njit(cache=True, **_OPTIONS)(function)
    finally:
        config.CACHE_LOCATOR_CLASSES = usual


class KernelLocator(InTreeCacheLocator):
    def __init__(self, py_func: Any, py_file: str) -> None:
        super().__init__(py_func, py_file)
        top, _, rest = py_func.__module__.partition(".")
        self._cache_path = str(kernel_folder(rest.split(".")[1] if top == "sim" else "lanes"))
