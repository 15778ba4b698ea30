import os
import shutil
import subprocess
import sys

import pytest

from sim import kernel_cache
from sim.engines.python.kernels import KERNELS
from sim.kernel_cache import SIM
from sim.tasks.quadruped.task import WallTask

PROGRAM = """
import numpy as np
from sim.cases import Case
from sim.networks.shapes import Rnn
from sim.task import Task

task, network = Task.model_validate("gymnasium"), Rnn(layers=(9,))
was_ready, genome = task.compiled(), np.sin(np.arange(network.genes(4, 2)))
print(was_ready, task.replay(network, genome, Case(seed=0)).frames["outputs"].tobytes().hex())
"""


def run_with_cache(folder):
    environment = os.environ | {"EVOYARD_CACHE": str(folder)}
    return subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=SIM.parent, env=environment, capture_output=True, text=True
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A copy of the smallest set of kernels."""
    KERNELS.ensure()
    copy = shutil.copytree(KERNELS.folder, tmp_path / KERNELS.folder.name)
    monkeypatch.setattr(kernel_cache, "_folder", lambda kernels: copy)
    return copy


@pytest.mark.parametrize("pattern", ["*.nbc", "*.nbi", "compiled"])
@pytest.mark.parametrize("harm", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[::-1], None])
def test_any_harm_to_any_file_is_noticed(folder, pattern, harm):
    assert KERNELS.is_whole()
    file = next(folder.glob(pattern))
    file.write_bytes(harm(file.read_bytes())) if harm else file.unlink()
    assert not KERNELS.is_whole()


def test_a_whole_cache_is_only_read_and_a_damaged_one_heals_to_the_same_bits(folder):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in (folder.parent, *folder.parent.rglob("*"))}

    for file in folder.iterdir():
        file.touch()
    before = stamps()
    ready, first = run_with_cache(folder.parent).stdout.split()
    assert (ready, stamps()) == ("True", before)
    next(folder.glob("*.nbc")).write_bytes(b"\x80")
    assert run_with_cache(folder.parent).stdout.split() == ["False", first]
    assert KERNELS.is_whole()


def test_a_cache_that_cannot_be_made_is_named_with_the_way_out(tmp_path):
    (tmp_path / "file").touch()
    assert "Set EVOYARD_CACHE to another folder." in run_with_cache(tmp_path / "file" / "cache").stderr.splitlines()[-1]


def test_an_edit_to_any_kernel_that_a_task_uses_moves_its_cache(tmp_path):
    sim = shutil.copytree(SIM, tmp_path / "sim", ignore=shutil.ignore_patterns("__pycache__"))

    def digest_after_editing(name):
        with (sim / name).open("a") as source:
            source.write("\n")
        return kernel_cache._digest.__wrapped__(sim, WallTask.kernels.sources)

    edited = ("tasks/quadruped/fast/solver.py", "lanes/functions.py", "networks/forward.py", "task.py")
    digests = [digest_after_editing(name) for name in edited]
    assert len(set(digests)) == len(edited)
    assert digest_after_editing("tasks/lander/craft.py") == digests[-1]
