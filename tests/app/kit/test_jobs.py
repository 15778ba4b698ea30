import threading
import time

import pytest

from app.kit.jobs import Jobs
from sim.errors import UserError


@pytest.fixture
def jobs():
    jobs = Jobs()
    yield jobs
    jobs.shutdown()


def endless(workers):
    while True:
        workers.watch(0.5)
        threading.Event().wait(0.005)


def test_the_latest_request_wins(qtbot, jobs):
    results = []
    jobs.submit(endless, results.append)
    for number in range(5):
        jobs.submit(lambda _, number=number: number, results.append)
    qtbot.waitUntil(lambda: not jobs.busy)
    assert results == [4]


def test_work_that_is_not_interrupted_is_delivered_in_the_windows_thread(qtbot, jobs):
    results = []
    for number in range(3):
        jobs.submit(lambda _, n=number: n, lambda n: results.append((n, threading.get_ident())), interrupt=False)
    qtbot.waitUntil(lambda: not jobs.busy)
    assert results == [(0, threading.get_ident()), (2, threading.get_ident())]


def test_a_users_error_is_reported_and_any_other_is_raised(qtbot, jobs):
    def refuse(_):
        raise UserError("No.")

    with qtbot.waitSignal(jobs.failed) as failure:
        jobs.submit(refuse, print)
    assert failure.args == ["No."]
    with qtbot.captureExceptions() as raised, qtbot.waitSignal(jobs.busy_changed, check_params_cb=lambda b: not b):
        jobs.submit(lambda _: 1 / 0, print)
    assert [kind for kind, *_ in raised] == [ZeroDivisionError]


def test_shutdown_cancels_work_under_way(qtbot, jobs):
    results = []
    with qtbot.waitSignal(jobs.progress):
        jobs.submit(endless, results.append)
    jobs.shutdown()
    qtbot.waitUntil(lambda: not jobs.busy)
    assert results == []


def test_shutdown_leaves_no_thread_feeding_a_busy_process(qtbot, jobs):
    def overfill(workers):
        futures = [workers.processes.submit(time.sleep, 60), workers.processes.submit(len, bytes(10**6))]
        workers.gather(futures, lambda: 0.0)

    with qtbot.waitSignal(jobs.progress):
        jobs.submit(overfill, print)
    jobs.shutdown()
    qtbot.waitUntil(lambda: not any("Feeder" in thread.name for thread in threading.enumerate()))
