"""Where compiled kernels are kept.

Numba's own cache notices edits only to the file that defines a function, and would run stale physics. So the folder is
named after everything that goes into a task's kernels.
"""

import hashlib
import os
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryFile

from platformdirs import user_cache_path

from sim.errors import UserError

SIM = Path(__file__).parents[1]
SHARED_KERNELS = ("lanes", "networks", "engines/compiled")


def cache_root() -> Path:
    return Path(os.environ.get("EVOYARD_CACHE") or user_cache_path("evoyard")).absolute()


@cache
def kernel_folder(package: str) -> Path:
    """The folder for the kernels of `sim.<package>`."""
    from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

    # Cluster nodes of several types may share one home folder.
    chosen = [os.environ.get(f"NUMBA_CPU_{name}") for name in ("NAME", "FEATURES")]
    cpu = get_host_cpu_name(), get_host_cpu_features().flatten(), chosen
    digest = hashlib.sha256(repr((sys.version_info[:2], version("numba"), cpu)).encode())
    digest.update((SIM / "task.py").read_bytes())  # it holds the time step
    for folder in (*SHARED_KERNELS, f"tasks/{package}"):
        for source in sorted((SIM / folder).rglob("*.py")):
            digest.update(source.read_bytes())
    kernels = cache_root() / f"{package}-{digest.hexdigest()[:16]}"
    try:
        kernels.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=kernels).close()
    except OSError as error:
        raise UserError(
            f"Compiled kernels cannot be kept in {cache_root()}: {error.strerror}. Set EVOYARD_CACHE to another folder."
        ) from None
    return kernels
