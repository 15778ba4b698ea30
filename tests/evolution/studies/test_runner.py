import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from evolution.runs.advance import advance_together
from evolution.studies.creating import create_study
from evolution.studies.hosts import cores as hosts
from evolution.studies.hosts import slices
from evolution.studies.hosts.progress import Pace, Phase, in_words
from evolution.studies.hosts.runner import Runner
from evolution.studies.store.database import writing
from evolution.studies.store.rows import RunInfo, Status
from sim.tasks.quadruped.task import WallTask
from tests.evolution import tiny


@pytest.fixture(autouse=True)
def short_slices(monkeypatch):
    monkeypatch.setattr(hosts.Cores, "slice_seconds", 0.01)


@pytest.fixture
def endless(tmp_path):
    return create_study(tmp_path / "s.study", tiny.design(tiny.treatment(generations=tiny.ENDLESS), replicates=2))


@contextmanager
def running(study, **options):
    runner = Runner(study.path, **options)
    with ThreadPoolExecutor(1) as thread:
        ended = thread.submit(runner.run, linger=True)
        try:
            yield runner
        finally:
            runner.stop()
        ended.result()


def statuses(study):
    return [run.status.value for run in study.runs()]


@pytest.mark.parametrize("workers", [1, 16])
def test_every_algorithm_has_the_same_history_on_any_number_of_workers(tmp_path, workers):
    study = create_study(tmp_path / "s.study", tiny.every_algorithm(12))
    progress = Runner(study.path, workers).run()
    assert (progress.share, set(statuses(study))) == (1, {"done"})
    tiny.assert_undisturbed(study)


@pytest.mark.parametrize(("replicates", "cores"), [(1, [4]), (3, [1, 1, 2]), (4, [1, 1, 1, 1])])
def test_cores_are_shared_among_the_runs(tmp_path, monkeypatch, replicates, cores):
    first_slices = []

    def spy(treatment, turns, workers):
        if turns[0].checkpoint is None:
            first_slices.append(workers.count)
        return advance_together(treatment, turns, workers)

    monkeypatch.setattr(slices, "advance_together", spy)
    Runner(create_study(tmp_path / "s.study", tiny.design(replicates=replicates)).path, workers=4).run()
    assert sorted(first_slices) == cores


def test_stopping_keeps_every_reported_generation_and_leaves_nothing_behind(endless):
    threads, reports = set(threading.enumerate()), []
    with running(endless, workers=2, report=reports.append):
        tiny.all_advance(endless)
        assert endless.being_written()
    assert [run.generations for run in reports[-1].runs] == [run.generations for run in endless.runs()]
    assert (reports[-1].phase, statuses(endless)) == (Phase.STOPPED, ["waiting", "waiting"])
    assert reports[-1].seconds_left > 0
    assert set(threading.enumerate()) <= threads
    assert list(endless.path.parent.iterdir()) == [endless.path]
    tiny.assert_undisturbed(endless)


def test_single_runs_can_be_paused_resumed_cancelled_and_retried(endless, monkeypatch):
    monkeypatch.setattr("evolution.studies.hosts.grouping.MOST_TOGETHER", 1)

    def expect(*wanted):
        tiny.until(lambda: statuses(endless) == list(wanted))

    with running(endless, workers=1) as runner:
        expect("running", "waiting")
        runner.pause([1])
        expect("paused", "running")
        runner.cancel([2])
        expect("paused", "cancelled")
        tiny.until(lambda: runner.progress.phase is Phase.PAUSED and endless.runs()[1].generations)
        runner.resume()
        expect("running", "cancelled")
        runner.cancel([1])
        runner.retry([2])
        expect("cancelled", "running")
    tiny.assert_undisturbed(endless)


def test_a_failed_run_does_not_stop_the_others_and_can_be_retried(tmp_path, monkeypatch):
    def flaky(treatment, turns, workers):
        if any(turn.replicate == 2 for turn in turns):
            raise MemoryError("no room")
        return advance_together(treatment, turns, workers)

    study = create_study(tmp_path / "s.study", tiny.design(replicates=3))
    runner = Runner(study.path, workers=1)
    with monkeypatch.context() as patch:
        patch.setattr(slices, "advance_together", flaky)
        runner.run()
    assert statuses(study) == ["done", "failed", "done"]
    assert study.runs()[1].error == "MemoryError: no room"
    runner.retry()
    runner.run()
    assert {(run.status, run.error) for run in study.runs()} == {(Status.DONE, "")}
    tiny.assert_undisturbed(study)


def test_stopping_does_not_wait_for_a_long_generation(endless, monkeypatch):
    def forever(*arguments):
        while True:
            arguments[-1].watch(0)
            threading.Event().wait(0.01)

    monkeypatch.setattr(slices, "advance_together", forever)
    with running(endless, workers=1):
        tiny.until(lambda: "running" in statuses(endless))
    assert statuses(endless) == ["waiting", "waiting"]


def test_it_says_when_kernels_are_compiling_and_can_be_stopped_then(endless, monkeypatch):
    def compile_forever(task, workers):
        while True:
            workers.watch(0)

    def report(progress):
        if progress.phase is Phase.COMPILING:
            runner.stop()

    monkeypatch.setattr(WallTask, "compiled", lambda task: False)
    monkeypatch.setattr(WallTask, "prepare", compile_forever)
    runner = Runner(endless.path, report=report)
    assert runner.run().share == 0


def test_a_slow_reader_does_not_hold_the_runs_up(endless):
    with running(endless, workers=1) as runner:
        tiny.until(lambda: endless.runs()[0].generations)
        with writing(endless.path):
            held_at = runner.progress.runs[0].generations
            for _ in range(3):  # past the moment when a save falls due
                tiny.until(lambda seen=runner.progress: runner.progress is not seen)
            assert runner.progress.runs[0].generations > held_at
    assert endless.runs()[0].generations > held_at


def test_many_runs_move_to_processes_and_survive_the_death_of_one(endless, monkeypatch):
    def workers():
        return [child for child in psutil.Process().children() if "LokyProcess" in " ".join(child.cmdline())]

    def spy(host, future):
        in_process.append(future not in host._drops)
        return result(host, future)

    in_process, result, others = [], hosts.Cores.result, set(workers())
    monkeypatch.setattr(hosts, "THREADS_FIRST", 0)
    monkeypatch.setattr(hosts.Cores, "result", spy)
    monkeypatch.setattr(
        slices, "advance_together", lambda *arguments: threading.Event().wait(0.2) or advance_together(*arguments)
    )
    with running(endless, workers=4):
        tiny.until(lambda: sum(in_process) > 4)
        assert len(set(workers()) - others) == 2  # one for each run, however many cores there are
        (set(workers()) - others).pop().kill()
        tiny.until(lambda: not any(in_process[-4:]))
    assert statuses(endless) == ["waiting", "waiting"]
    assert set(workers()) <= others
    tiny.assert_undisturbed(endless)


def test_time_left_counts_an_untried_treatment_by_its_episodes():
    pace = Pace()
    pace.episodes = {"small": 10, "large": 100}
    runs = [RunInfo(id=1, treatment=name, replicate=1, seed=1, stream=1, target=50) for name in pace.episodes]
    assert pace.seconds_for(runs) is None
    pace.add("small", generations=4, seconds=2)
    assert pace.seconds_for(runs) == pytest.approx(50 * 0.5 + 50 * 5)
    assert [in_words(seconds) for seconds in (45, 720, 12_600)] == ["45 s", "12 min", "3.5 h"]
