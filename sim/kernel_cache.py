"""Where compiled kernels are kept, and how they get there. `python -m sim.kernel_cache` compiles a set.

That always happens in a process of its own. Compiling holds the GIL for many seconds, and the code that the compiling
process keeps rounds differently from the copy that it saves, so only the saved copy may score an episode.
"""

import hashlib
import json
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from subprocess import PIPE, Popen, TimeoutExpired
from tempfile import TemporaryFile
from typing import Any

from platformdirs import user_cache_path

from sim.errors import UserError
from sim.workers import WATCH_INTERVAL, Workers

SIM = Path(__file__).parent
COMPILER = "EVOYARD_COMPILER"  # the name of the set that this process compiles
MANIFEST = "compiled"  # the checksum of each of a set's files


def cache_root() -> Path:
    return Path(os.environ.get("EVOYARD_CACHE") or user_cache_path("evoyard")).absolute()


@dataclass(frozen=True)
class KernelSet:
    """The `entry` functions that are compiled together."""

    name: str
    sources: tuple[str, ...]  # the files and folders under `sim` that go into them, beside `lanes`
    warm_up: str  # "module:function", which calls each of them

    @property
    def digest(self) -> str:
        return _digest(SIM, self.sources)

    @property
    def folder(self) -> Path:
        """Numba notices edits only to the file that defines a function, so the name comes from every source."""
        return _folder(self)

    @property
    def being_compiled_here(self) -> bool:
        return os.environ.get(COMPILER) == self.name

    def is_whole(self) -> bool:
        """Whether every file is in the cache, just as it was written."""
        try:
            stamps = tuple((file.name, *_stamp(file)) for file in os.scandir(self.folder))
            return _matches_manifest(self.folder, stamps)
        except (OSError, ValueError):
            return False

    def ensure(self, workers: Workers | None = None) -> None:
        """Compile them if they are missing or damaged."""
        if self.being_compiled_here or self.is_whole():
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=self.folder).close()
        except OSError as error:
            raise UserError(
                f"Compiled kernels cannot be kept in {cache_root()}: {error.strerror}. "
                "Set EVOYARD_CACHE to another folder."
            ) from None
        command = [sys.executable, "-m", __name__, self.name, self.warm_up, *self.sources]
        found = os.pathsep.join(filter(None, [str(SIM.parent), os.environ.get("PYTHONPATH")]))
        environment = {COMPILER: self.name, "EVOYARD_CACHE": str(self.folder.parent), "PYTHONPATH": found}
        options: Any = {"cwd": SIM.parent, "env": os.environ | environment, "start_new_session": True}
        with Popen(command, stderr=PIPE, text=True, **options) as compiler:
            try:
                while True:
                    with suppress(TimeoutExpired):
                        _, complaints = compiler.communicate(timeout=WATCH_INTERVAL)
                        break
                    if workers and workers.watch:
                        workers.watch(0.0)
            finally:
                compiler.kill()
        if compiler.returncode or not self.is_whole():
            raise RuntimeError(f"The {self.name} kernels did not compile.\n{complaints}")

    def compile(self) -> None:
        from filelock import FileLock

        with FileLock(self.folder.with_suffix(".lock")):  # whoever comes second waits, and finds the work done
            if not self.is_whole():
                for file in self.folder.iterdir():
                    file.unlink()
                resolve_name(self.warm_up)()
                (self.folder / MANIFEST).write_text(json.dumps(_checksums(self.folder)))


@cache
def _digest(sim: Path, sources: tuple[str, ...]) -> str:
    digest = hashlib.sha256()
    for source in ("lanes", *sources):
        for file in sorted((sim / source).rglob("*.py")) or [sim / source]:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


@cache
def _folder(kernels: KernelSet) -> Path:
    from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

    # Cluster nodes of several types may share one home folder.
    chosen = [os.environ.get(f"NUMBA_CPU_{name}") for name in ("NAME", "FEATURES")]
    machine = get_host_cpu_name(), get_host_cpu_features().flatten(), chosen, sys.version_info[:2]
    digest = hashlib.sha256(repr((kernels.digest, machine, version("numba"), version("llvmlite"))).encode())
    return cache_root() / f"{kernels.name}-{digest.hexdigest()[:16]}"


def _stamp(file: os.DirEntry[str]) -> tuple[int, int, int]:
    facts = file.stat()
    return facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


@lru_cache(maxsize=16)
def _matches_manifest(folder: Path, stamps: object) -> bool:
    """The files are read again only when their stamps change."""
    return bool(found := _checksums(folder)) and json.loads((folder / MANIFEST).read_bytes()) == found


def _checksums(folder: Path) -> dict[str, str]:
    return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in folder.glob("*.nb[ic]")}


if __name__ == "__main__":
    KernelSet(sys.argv[1], tuple(sys.argv[3:]), sys.argv[2]).compile()
