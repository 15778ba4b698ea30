import subprocess
import sys

PROGRAM = """
import tempfile, threading
from threadpoolctl import threadpool_info
from evolution import api
from evolution.runs.advance import one_blas_thread

def threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

design = api.Design(treatments=[{"task": {"kind": "wall", "steps": 5}, "generations": 2}], replicates=2)
design.treatments[0].task.prepare()
before, during = threads(), set()
for _ in range(2):
    with tempfile.TemporaryDirectory() as folder:
        api.run(design, folder + "/a.study", report=lambda progress: progress.share < 1 and during.update(threads()))
    assert (during, threads()) == ({1}, before)

one_blas_thread()
other = threading.Thread(target=lambda: (one_blas_thread(), during.update(threads())))
other.start()
other.join()
assert during == {1}
"""


def test_runs_use_one_blas_thread_whichever_thread_set_the_limit_and_give_the_others_back():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)
