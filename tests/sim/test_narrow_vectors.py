"""The physics checks again, on kernels compiled for 128-bit and 256-bit vectors, whatever this machine has."""

import os
import platform
import sys
from contextlib import ExitStack
from subprocess import PIPE, STDOUT

import pytest

from sim.lanes.numbers import VECTOR_BITS
from tests.evolution import tiny

CPUS = {128: ("x86-64-v2", "+sse4.2"), 256: ("x86-64-v3", "+avx2,+fma")}
CHECKS = (
    "tests/sim/lanes",
    "tests/sim/networks/test_forward.py",
    "tests/sim/tasks/quadruped/test_physics.py",
    "tests/sim/tasks/lander/test_fast.py",
)
RUN = (
    "import sys, pytest; from sim.lanes.numbers import VECTOR_BITS as b; print(b); sys.exit(pytest.main(sys.argv[1:]))"
)


@pytest.mark.timeout(900)
@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="Other CPUs have one width")
@pytest.mark.skipif(VECTOR_BITS == 128, reason="The rest of the suite has the only width that this CPU runs")
def test_narrower_kernels_pass_the_physics_checks():
    with ExitStack() as stack:
        runs = {
            bits: stack.enter_context(
                tiny.Process(
                    *(sys.executable, "-c", RUN, "-q", "-p", "no:cacheprovider", "-p", "no:xvfb", *CHECKS),
                    env=os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features},
                    cwd=tiny.ROOT,
                    stdout=PIPE,
                    stderr=STDOUT,
                )
            )
            for bits, (name, features) in CPUS.items()
            if bits < VECTOR_BITS
        }
        for bits, run in runs.items():
            output, _ = run.communicate()
            assert (output.split()[0], run.returncode) == (str(bits), 0), output
