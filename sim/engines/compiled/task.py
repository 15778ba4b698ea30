"""What a task adds to its description if it has kernels of its own."""

from typing import Any, ClassVar

from sim.kernel_cache import KernelSet
from sim.task import Task

FAST, REFERENCE = "sim.engines.compiled.engine:FastEngine", "sim.engines.compiled.engine:ReferenceEngine"
SHARED_SOURCES = ("task.py", "networks", "engines/compiled")  # of every task's kernels; the first holds the time step


class CompiledTask(Task):
    kernels: ClassVar[KernelSet]
    simulator: ClassVar[str]  # "module:class" of its `Simulator`
    stepper: ClassVar[str]  # "module:class" of its `Stepper`
    environment_settings: ClassVar[dict[str, Any]] = {}  # the defaults that differ in a vector environment

    @property
    def revision(self) -> str:
        return self.kernels.digest

    def require_reference(self) -> None:
        """Say how to install the reference engine's library, if it is missing."""
