"""However a study is disturbed, each algorithm ends with the history of an undisturbed local run."""

import json
import signal
import subprocess
import sys
from contextlib import ExitStack
from math import ceil

import pytest

from evolution.algorithms.algorithm import Algorithm
from evolution.studies.creating import Shard, create_study, extend_study
from evolution.studies.hosts.runner import Runner
from evolution.studies.merging import merge_studies
from evolution.studies.study import Study
from sim.errors import UserError
from tests.evolution import tiny
from tests.evolution.tiny import EVOYARD, Process

RUNS = len(Algorithm.members())  # an endless run keeps its place, so each needs one


def test_killed_and_resumed(tmp_path):
    study = create_study(tmp_path / "s.study", tiny.every_algorithm(tiny.ENDLESS))
    journal = tmp_path / "s.study-journal"
    # Imports crawl while runs with such short episodes hold the GIL, so they come first.
    evoyard = [sys.executable, "-c", "import cmaes, neat, main; main.main()"]
    for in_mid_save in (False, True):
        with Process(*evoyard, "resume", study.path, "--workers", RUNS, stderr=subprocess.DEVNULL, cwd=tiny.ROOT):
            tiny.all_advance(study)
            if in_mid_save:
                tiny.until(journal.exists, pause=0.0005)
        assert {run.status.value for run in study.runs()} == {"waiting"}
    extend_study(study.path, generations=min(run.generations for run in study.runs()) + 2)
    Runner(study.path, workers=1).run()
    assert {run.status.value for run in study.runs()} == {"done"}
    tiny.assert_undisturbed(study)


def test_killed_with_a_save_half_written(study):
    before = study.path.read_bytes()
    writer = (
        "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('PRAGMA cache_size = 1');"
        "db.execute('UPDATE checkpoints SET data = zeroblob(500000)'); os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", writer, study.path])
    assert study.path.read_bytes() != before
    tiny.assert_undisturbed(Study(study.path))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupted(tmp_path, number):
    study = create_study(tmp_path / "s.study", tiny.design(tiny.treatment(generations=tiny.ENDLESS)))

    def listen():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it

    with Process(*EVOYARD, "resume", study.path, stderr=subprocess.PIPE, preexec_fn=listen) as process:
        tiny.all_advance(study)
        process.send_signal(number)
        said = process.communicate()[1]
    assert process.returncode == 128 + number
    assert "evoyard resume" in said
    assert "Traceback" not in said
    assert list(tmp_path.iterdir()) == [study.path]
    tiny.assert_undisturbed(study)


def test_run_in_shards_and_merged(tmp_path):
    design = tiny.every_algorithm(5, replicates=2)
    shards = [tiny.finished(tmp_path / f"{i}.study", design, shard=Shard(index=i, of=3)) for i in (3, 1, 2)]
    assert sorted(len(shard.runs()) for shard in shards) == [(design.run_count + i) // 3 for i in range(3)]
    merge_studies([shard.path for shard in shards], tmp_path / "all.study")
    merged = Study(tmp_path / "all.study")
    assert [(run.treatment, run.replicate, run.stream, run.generations) for run in merged.runs()] == [
        (treatment.name, replicate, replicate, 5) for treatment in design.treatments for replicate in (1, 2)
    ]
    tiny.assert_undisturbed(merged)


def test_run_on_a_scheduler_that_loses_a_worker_and_then_goes(tmp_path, monkeypatch):
    study = create_study(tmp_path / "s.study", tiny.every_algorithm(tiny.ENDLESS))
    monkeypatch.setattr("evolution.studies.hosts.cluster.Cluster.slice_seconds", 0.1)
    dask, card = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", card]
    quiet = {"stderr": subprocess.DEVNULL, "cwd": tiny.ROOT}
    with ExitStack() as stack:
        scheduler = stack.enter_context(Process(*dask, "scheduler", "--port", 0, *local, **quiet))
        workers = [
            stack.enter_context(
                Process(
                    *dask, "worker", "--nthreads", ceil(RUNS / 2), "--no-nanny", "--preload", "cmaes", *local, **quiet
                )
            )
            for _ in range(2)
        ]
        tiny.until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        at_the_kill = []

        def report(progress):
            counts = [run.generations for run in progress.runs]
            if not at_the_kill and all(counts):  # every run has a thread, so both workers are busy
                workers[0].kill()
                at_the_kill.extend(counts)
            elif at_the_kill:  # each run gives way once it has moved on, as half the threads are left
                moved = [run.id for run, old in zip(progress.runs, at_the_kill, strict=True) if run.generations > old]
                runner.pause(moved)

        runner = Runner(study.path, scheduler=json.loads(card.read_text())["address"], report=report)
        assert {run.status.value for run in runner.run().runs} == {"paused"}
        runner.report = lambda progress: progress.phase == "running" and scheduler.kill()
        runner.resume()
        with pytest.raises(UserError, match="has gone"):
            runner.run()
    assert {run.status.value for run in study.runs()} == {"waiting"}
    tiny.assert_undisturbed(study)
