"""The manual's Slurm scripts, on this machine. `evoyard` is given a tiny design, and `srun` starts one task."""

import os
import re
import shlex
import signal
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from evolution.studies.creating import extend_study
from evolution.studies.study import Study
from tests.evolution import tiny

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Slurm runs on Linux")
ARRAY, DASK = re.findall(
    r"```bash\n(#!/bin/bash.*?)```", (tiny.ROOT / "docs" / "clusters.md").read_text("utf-8"), re.DOTALL
)


@pytest.fixture
def sbatch(tmp_path):
    (folder := tmp_path / "bin").mkdir()
    for name, line in {
        "srun": 'exec "$@"',
        "evoyard": f'exec {shlex.join(tiny.EVOYARD)} "${{@/wall-sweep/tiny.toml}}"',
    }.items():
        (folder / name).write_text(f"#!/bin/bash\n{line}\n")
        (folder / name).chmod(0o755)
    path = os.pathsep.join([str(folder), str(Path(sys.executable).parent), os.environ["PATH"]])

    @contextmanager
    def submit(script, **variables):
        own = {"PATH": path, "PYTHONPATH": str(tiny.ROOT), "SLURM_JOB_ID": "7", "INTERFACE": "lo", **variables}
        with tiny.Process("bash", "-c", script, cwd=tmp_path, env=os.environ | own, start_new_session=True) as job:
            try:
                yield job
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(job.pid, signal.SIGKILL)

    return submit


def progress(path):
    return Study(path).runs()[0].generations if path.exists() else 0


def test_an_array_task_saves_at_its_time_limit_and_goes_on_when_submitted_again(sbatch, tmp_path):
    tiny.design(tiny.treatment(generations=tiny.ENDLESS), replicates=40).save(tmp_path / "tiny.toml")
    part = tmp_path / "part-3.study"
    for _ in range(2):
        before = progress(part)
        with sbatch(ARRAY, SLURM_ARRAY_TASK_ID="3") as job:
            tiny.until(lambda before=before: progress(part) > before)
            os.killpg(job.pid, signal.SIGTERM)
            assert job.wait() == 143
    assert [run.replicate for run in Study(part).runs()] == [3]
    tiny.assert_undisturbed(Study(part))


def test_the_dask_job_stays_private_ends_with_its_scheduler_and_can_be_submitted_again(sbatch, tmp_path):
    tiny.design(tiny.treatment(generations=tiny.ENDLESS)).save(tmp_path / "tiny.toml")
    study = tmp_path / "sweep.study"
    with sbatch(DASK) as job:
        tiny.until(lambda: progress(study))
        family = psutil.Process(job.pid).children(recursive=True)
        listening = [c.laddr for each in family for c in each.net_connections() if c.status == psutil.CONN_LISTEN]
        assert {address.ip for address in listening} == {"127.0.0.1"}
        assert not {address.port for address in listening} & {8786, 8787}
        next(each for each in family if "scheduler" in each.cmdline()[:3]).kill()
        assert job.wait() != 0
        tiny.until(lambda: all(map(_has_ended, family)), 30)
    extend_study(study, generations=(total := progress(study) + 3))
    with sbatch(DASK) as job:
        assert job.wait() == 0
    assert progress(study) == total
    assert not list(tmp_path.glob("*.json"))


def _has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_the_dask_job_ends_if_its_scheduler_cannot_start(sbatch):
    with sbatch(DASK, INTERFACE="no-such-network") as job:
        assert job.wait(120) == 1
