"""No reader, writer or failed start may harm a study."""

import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import PureWindowsPath
from threading import Event

import numpy as np
import pytest

from evolution import api
from evolution.analysis.catalogue import standing
from evolution.files import HOST, sweep
from evolution.studies.creating import create_study
from evolution.studies.hosts import runner as runners
from evolution.studies.hosts.progress import Phase
from evolution.studies.hosts.runner import Runner
from evolution.studies.store import reading
from evolution.studies.store.database import address_of, check_integrity
from sim.engines.compiled.engine import FastEngine
from sim.results import Scores
from tests.evolution import tiny

HALF_A_COMMIT = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE runs SET generations = 999")
db.execute("UPDATE metrics SET data = zeroblob(9000)")
print(flush=True)
sys.stdin.readline()
db.execute("COMMIT")
"""


@pytest.fixture
def without_locks(monkeypatch):
    connect = sqlite3.connect

    def unlocked(address, *rest, **options):
        return connect(f"{address}&vfs=unix-none" if "mode=ro" in str(address) else address, *rest, **options)

    monkeypatch.setattr(sqlite3, "connect", unlocked)


@pytest.mark.parametrize("killed", [True, False])
def test_a_reader_sees_the_last_whole_state_and_leaves_a_half_done_commit_alone(study, without_locks, killed):
    files = study.path, study.path.with_name(f"{study.path.name}-journal")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    whole = study.path.read_bytes()
    with tiny.Process(sys.executable, "-c", HALF_A_COMMIT, study.path, **pipes) as writer:
        writer.stdout.readline()
        if killed:
            writer.kill()
            writer.wait()
        before = [file.read_bytes() for file in files]
        assert before[0] != whole
        assert [len(study.history(run)["diversity"]) for run in study.runs()] == [6] * 4
        assert [file.read_bytes() for file in files] == before
        if not killed:
            writer.communicate("\n")
    assert study.runs()[0].generations == (6 if killed else 999)
    check_integrity(study.path)


def test_a_read_is_done_again_if_the_file_changed_under_it(study):
    def work(db):
        tries.append(len(tries))
        if len(tries) == 1:
            os.utime(study.path, (1, 1))
            raise sqlite3.DatabaseError
        return "whole"

    tries = []
    assert (reading.read(study.path, work), tries) == ("whole", [0, 1])


@pytest.mark.parametrize("put", [shutil.move, shutil.copyfile])
@pytest.mark.parametrize("other", ["another study", "an older copy"])
def test_a_writer_writes_nothing_into_a_file_that_took_its_place(study, tmp_path, put, other):
    live = create_study(tmp_path / "live.study", tiny.design(tiny.treatment(generations=tiny.ENDLESS)))
    intruder = study.path if other == "another study" else api.copy(live, tmp_path / "older.study").path
    content, runner = intruder.read_bytes(), Runner(live.path, workers=1)
    with ThreadPoolExecutor(1) as thread:
        ended = thread.submit(runner.run, linger=True)
        tiny.all_advance(live)
        runner.pause()
        tiny.until(lambda: runner.progress.phase is Phase.PAUSED and list(runner.progress.runs) == live.runs())
        put(intruder, live.path)
        runner.resume()
        with pytest.raises(api.UserError, match="was replaced"):
            ended.result()
    assert live.path.read_bytes() == content


@pytest.mark.parametrize("cause", ["no scheduler", "too many workers", "every run fails"])
def test_overwriting_keeps_the_old_study_until_the_new_one_is_under_way(study, monkeypatch, cause):
    before, options = (
        study.path.read_bytes(),
        {"no scheduler": {"scheduler": "nonsense://"}, "too many workers": {"workers": 9999}},
    )
    with monkeypatch.context() as patch:
        patch.setattr("evolution.studies.hosts.slices.advance_together", lambda *_: 1 / 0)
        with pytest.raises(api.UserError):
            api.run(tiny.design(), study.path, overwrite=True, **options.get(cause, {}))
    assert ([*study.path.parent.iterdir()], study.path.read_bytes()) == ([study.path], before)
    tiny.assert_undisturbed(new := api.run(tiny.design(replicates=3), study.path, overwrite=True))
    assert [run.name for run in new.runs() if run.status == "done"] == [f"Tiny, replicate {n}" for n in (1, 2, 3)]


def test_scratch_files_go_once_their_process_has(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as dead:
        pass
    kept = [f".a.study.{HOST}-{os.getpid()}.part", f".a.study.0000000f-{dead.pid}.part", ".notes.part"]
    for name in (*kept, f".a.study.{HOST}-{dead.pid}.part", f".b.csv.{dead.pid}.part"):
        (tmp_path / name).touch()
    sweep(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == set(kept)


def test_workers_run_nothing_from_the_current_folder(tmp_path):
    for name in ("random", "signal", "numpy", "pickle"):
        (tmp_path / f"{name}.py").write_text("print('intruder'); open('ran', 'w')")
    command = [*tiny.EVOYARD, "evaluate", "heuristic", "--seeds", "0:2", "--engine", "gymnasium", "--workers", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (len(done.stdout.splitlines()), (tmp_path / "ran").exists()) == (3, False)


def test_a_slow_generation_shows_its_progress_and_stopping_loses_none_of_its_episodes(tmp_path, monkeypatch):
    def stalling(engine, episodes, workers, prefetch):
        asked.append(len(episodes))
        scores = run(engine, episodes, workers, prefetch)
        if len(asked) == 1:
            partial = Scores.pending(len(episodes), engine.task.extras)
            partial[:12] = scores[:12]
            episodes.so_far = lambda: partial
            while True:
                workers.watch(0)
                Event().wait(0.01)
        return scores

    def report(progress):
        if progress.under_way:
            seen.append((progress.slow_generation, progress.share))
            runner.stop()

    study = create_study(tmp_path / "s.study", tiny.design())
    study.task("Tiny").prepare()
    asked, seen, run = [], [], FastEngine.run
    monkeypatch.setattr(FastEngine, "run", stalling)
    monkeypatch.setattr(runners, "SLOW", 0.05)
    (runner := Runner(study.path, workers=1, report=report)).run()
    assert (seen[-1], study.runs()[0].generations) == (("generation 1 is 75% done", 0.75 / 6), 0)
    tiny.assert_undisturbed(api.resume(study))
    assert (asked[:2], study.journals()) == ([16, 4], {})


def test_a_merge_that_lacks_a_shard_says_so_and_can_be_completed(evoyard, tmp_path):
    design = tiny.design(tiny.treatment("A"), tiny.treatment("B"), replicates=3)
    shards = [api.run(design, f"{index}.study", shard=(index, 3)) for index in (1, 2, 3)]
    assert standing(shards[0]).startswith("Finished runs: 2 of the 6")
    assert "Still missing: 2 runs" in evoyard("merge", "1.study", "3.study", "--out", "all.study").err
    assert standing(api.Study("all.study")).startswith("Finished runs: 4 of 6")
    resumed, merged = api.resume(api.copy("all.study", "copy.study")), api.merge(shards[1:2], "all.study")
    assert standing(merged) == "All 6 runs are finished."
    np.testing.assert_equal(*(api.generations_table(each, ["best_fitness"]) for each in (resumed, merged)))


def test_a_windows_share_has_an_address_with_no_host():
    assert address_of(PureWindowsPath(r"\\server\share\a b.study")) == "file:////server/share/a%20b.study"
    assert address_of(PureWindowsPath(r"C:\a.study")) == "file:///C:/a.study"
