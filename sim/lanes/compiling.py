"""The ways to compile a function. None allocates, and none holds the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import config, njit
from numba.core.caching import InTreeCacheLocator
from numba.extending import overload

from sim.errors import UserError
from sim.kernel_cache import KernelSet

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True}  # wrappers for Python double the time to compile
_sets: dict[Any, KernelSet] = {}  # by entry


def kernel(function: Function) -> Function:
    """Small: copied into each kernel that calls it. Python cannot call it."""
    return njit(forceinline=True, **_INNER)(function)


def routine(function: Function) -> Function:
    """Large: compiled once, and called. Python cannot call it."""
    return njit(**_INNER)(function)


def template(function: Function) -> Function:
    """Takes other kernels as arguments. Numba can cache such a call only if it expands it in the caller."""
    return njit(inline="always", **_INNER)(function)


def by_record(**functions: Callable[..., Any]) -> Callable[..., Any]:
    """One kernel that is whichever of these is named after the record that is its first argument."""

    def chosen(*arguments: Any) -> Any:
        raise NotImplementedError

    @overload(chosen, jit_options={"forceinline": True, **_INNER}, strict=False)
    def choose(*arguments: Any) -> Any:
        return functions[arguments[0].hint.__name__].py_func  # type: ignore[attr-defined]

    return chosen


def entry(kernels: KernelSet | None = None) -> Callable[[Function], Function]:
    """Called from Python, and kept in the set's cache with everything that it calls. Call `kernels.ensure` first."""

    def compiled(function: Function) -> Function:
        if kernels is None:
            return njit(**_OPTIONS)(function)
        _sets[function] = kernels
        usual = config.CACHE_LOCATOR_CLASSES
        config.CACHE_LOCATOR_CLASSES = f"{__name__}.{KernelLocator.__name__}"
        try:
            return njit(cache=True, **_OPTIONS)(function)
        finally:
            config.CACHE_LOCATOR_CLASSES = usual

    return compiled


class KernelLocator(InTreeCacheLocator):
    """Only the process that compiles a set writes to its folder, so a whole one may be read-only."""

    def __init__(self, py_func: Any, py_file: str) -> None:
        super().__init__(py_func, py_file)
        self.kernels = _sets[py_func]

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> Any:
        return cls(py_func, py_file) if py_func in _sets else None

    def get_cache_path(self) -> str:
        return str(self.kernels.folder)

    def get_source_stamp(self) -> str:
        return self.kernels.digest

    def ensure_cache_path(self) -> None:
        """Numba calls this once it has compiled something. Such code must not be run."""
        if not self.kernels.being_compiled_here:
            raise UserError(f"The kernels in {self.kernels.folder} went missing while they loaded. Start again.")
