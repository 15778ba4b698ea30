import sys
from subprocess import PIPE

import psutil

from sim import workers
from tests.evolution import tiny

PARENT = """
import os
from sim.workers import Workers
workers = Workers(1)
print(workers.processes.submit(os.getpid).result(), flush=True)
input()
"""


def test_a_worker_does_not_outlive_a_killed_parent():
    with tiny.Process(sys.executable, "-c", PARENT, cwd=tiny.ROOT, stdin=PIPE, stdout=PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        assert worker.is_running()
        worker.parent().kill()
        tiny.until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, 60)


def test_a_limit_can_only_lower_the_count(monkeypatch):
    monkeypatch.setattr(workers, "allowed_cores", lambda: 6)
    monkeypatch.setattr(workers, "_limit", [0])
    counts = [workers.limit_cores(limit) or workers.Workers().count for limit in (2, 99, 0)]
    assert counts == [2, 6, 6]
