import shutil
import signal
import sys
from dataclasses import dataclass

import pytest

import main
from evolution.studies.hosts.slices import treatment_of
from evolution.studies.study import Study
from sim import pluggable
from sim.settings import Part
from tests.evolution import tiny


@pytest.fixture(scope="session")
def finished_once(tmp_path_factory):
    plan = tiny.design(tiny.treatment("A"), tiny.treatment("B", "neat"), replicates=2)
    return tiny.finished(tmp_path_factory.mktemp("studies") / "finished.study", plan)


@pytest.fixture
def study(finished_once, tmp_path):
    """Treatments A and B, with two replicates of six generations each."""
    return Study(shutil.copy(finished_once.path, tmp_path / "finished.study"))


@pytest.fixture
def unload(monkeypatch):
    before = {family: family.members() for family in Part.__subclasses__()}

    def unload():
        monkeypatch.setattr(pluggable, "_installed", {})
        treatment_of.cache_clear()
        for family, kinds in before.items():
            family.kinds = dict(kinds)

    unload()
    yield unload
    unload()


@dataclass
class Answer:
    code: int
    out: str
    err: str


@pytest.fixture
def evoyard(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, in the test's own folder."""

    def command(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["evoyard", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main.main()
        answer = Answer(ended.value.code or 0, *capsys.readouterr())
        assert answer.code == code, answer.err
        return answer

    monkeypatch.chdir(tmp_path)
    usual = signal.getsignal(signal.SIGTERM)
    yield command
    signal.signal(signal.SIGTERM, usual)
