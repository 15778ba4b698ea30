from importlib.util import find_spec

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

# Reference engines that lack a wheel somewhere. scripts/test refuses to run without PyODE.
MISSING = {module: name for module, name in {"ode": "PyODE", "Box2D": "Box2D"}.items() if not find_spec(module)}


def skipped_if_it_needs_what_is_missing(report):
    if not (MISSING and report.failed):
        return report
    errors = (line for line in report.longreprtext.splitlines() if line.startswith("E "))  # and not the source
    text = "".join(errors)
    for module, name in MISSING.items():
        if any(sign in text for sign in (f"No module named '{module}'", f"needs {name}", f"{name} is not installed")):
            report.outcome, report.longrepr = "skipped", (report.nodeid, 0, f"{name} is not installed")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return skipped_if_it_needs_what_is_missing((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return skipped_if_it_needs_what_is_missing((yield))
