import os
import subprocess
import sys

from sim.kernel_cache import SIM

PROGRAM = """
from sim.cases import Case
from sim.controllers.files import read_controllers
from benchmarks.wall_accuracy import DATA

(walker,) = read_controllers(DATA / "walker.json")
cases = [Case.of(seed, wall_height=0.09) for seed in range(20)]
print(walker.task.compiled(), walker.task.evaluate(walker.network, [walker.genome], cases).fitness.tolist())
"""


def run_with_cache(folder):
    environment = os.environ | {"EVOYARD_CACHE": str(folder)}
    return subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=SIM.parent, env=environment, capture_output=True, text=True
    )


def test_the_first_scores_on_a_new_machine_equal_all_later_ones(tmp_path):
    (cold, first), (warm, later) = (run_with_cache(tmp_path).stdout.split(" ", 1) for _ in range(2))
    assert (cold, warm) == ("False", "True")
    assert first == later


def test_a_cache_that_cannot_be_made_is_named_with_the_way_out(tmp_path):
    (tmp_path / "file").touch()
    assert "Set EVOYARD_CACHE to another folder." in run_with_cache(tmp_path / "file" / "cache").stderr.splitlines()[-1]
