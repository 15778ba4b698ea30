import csv
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from evolution.studies.creating import extend_study
from evolution.studies.design.design import Design, preset_names
from evolution.studies.hosts import slices
from evolution.studies.hosts.runner import Runner
from evolution.studies.study import Study
from sim.controllers.files import read_controllers
from tests.evolution import tiny

SMALL = ("--set", "steps=10", "--generations", 3, "--workers", 1)


def rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_printed_preset_is_the_same_design(evoyard):
    assert [line.split()[0] for line in evoyard("presets").out.splitlines()] == preset_names()
    for options in ((), ("--full",)):
        assert Design.from_toml(evoyard("presets", "wall-demo", *options).out) == Design.load("wall-demo")


def test_run_resume_and_export(evoyard):
    answer = evoyard("run", "wall-lexicase", "--out", "a.study", "--replicates", 1, "--seed", 7, *SMALL)
    assert (answer.out, answer.err.splitlines()[-1]) == ("", "Saved a.study: 1 run, 1 done.")
    evoyard("resume", "a.study", "--generations", 4, "--replicates", 2, "--workers", 1)
    evoyard("export", "a.study", "--out", "out")
    study, table = Study("a.study"), rows("out/generations.csv")
    assert [(row["replicate"], row["generation"]) for row in table] == [(r, g) for r in "12" for g in "1234"]
    for name in ("best_fitness", "mean_fitness", "diversity", "tiebreaks", "episodes", "steps"):
        assert [float(row[name]) for row in table[4:]] == list(study.history(2)[name])
    assert int(table[-1]["steps"]) == 10 * int(table[-1]["episodes"])
    assert [row["seed"] for row in rows("out/runs.csv")] == ["7", "7"]
    saved = [read_controllers(path)[0] for path in sorted(Path("out/champions").iterdir())]
    assert [list(each.genome) for each in saved] == [list(each.genome) for each in study.champions()]
    assert "already exists" in evoyard("export", "a.study", "--out", "out", code=2).err
    evoyard("export", "a.study", "--out", "out", "--overwrite")


def test_a_metric_that_a_run_lacks_is_empty(evoyard, study):
    evoyard("export", study.path, "--out", "out")
    assert [row["species"].isdigit() or row["species"] for row in rows("out/generations.csv")] == [""] * 12 + [
        True
    ] * 12


def test_merged_shards_export_the_same_bytes_as_one_run(evoyard):
    for shard, name in (("1/1", "whole"), ("1/2", "one"), ("2/2", "two")):
        evoyard("run", "wall-demo", "--out", name, "--replicates", 3, "--shard", shard, *SMALL)
    evoyard("merge", "two", "one", "--out", "merged")
    for name in ("whole", "merged"):
        evoyard("export", name, "--out", f"{name}-out")
    whole, merged = ({f.name: f.read_bytes() for f in Path(f"{n}-out").rglob("*.*")} for n in ("whole", "merged"))
    assert whole == merged


def test_hostile_names_stay_text(evoyard, tmp_path):
    names = ["=1+1", "<b>x", "../x", "..\\X", "@SUM(1)", "CON", 'a,"b"\nc', "a\rb", "\x1b[31m", "é" * 200]
    study = tiny.finished(tmp_path / "s.study", tiny.design(*(tiny.treatment(n, generations=1) for n in names)))
    evoyard("export", study.path, "--out", "deep/out")
    cells = [f"'{name}" if name[0] in "=@" else name.replace("\r", "\n") for name in names]
    assert [row["treatment"] for row in rows("deep/out/generations.csv")] == cells
    assert len(list(tmp_path.glob("deep/out/champions/*.json"))) == len(names)
    assert {path.name for path in (*tmp_path.iterdir(), *tmp_path.glob("deep/*"))} == {"s.study", "deep", "out"}
    assert evoyard("evaluate", study.path, "--walls", 0).out.splitlines()[1].startswith('"\'=1+1, replicate 1"')
    assert "\x1b" not in evoyard("status", study.path).out


def test_a_branch_runs_alone(evoyard, study):
    evoyard("resume", study.path, "--generations", 7, "--workers", 1)
    options = ("--treatment", "A", "--replicate", 2, "--name", "Icy", "--set", "friction=0.1", "--generations", 9)
    evoyard("branch", study.path, *options, "--workers", 1)
    assert [(run.name, run.generations) for run in study.runs()][-2:] == [
        ("B, replicate 2", 7),
        ("Icy, replicate 2", 9),
    ]
    assert study.task("Icy").friction == 0.1


def test_a_failed_run_is_reported_and_tried_again_on_resume(evoyard, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(slices, "advance_together", lambda *_: 1 / 0)
        answer = evoyard("run", "wall-demo", "--out", "s.study", *SMALL, code=1)
    assert "failed after 0 generations: ZeroDivisionError" in answer.err
    assert "1 done" in evoyard("resume", "s.study").err


def test_cancelled_runs_go_on_only_when_asked(evoyard, study):
    extend_study(study.path, generations=7)
    runner = Runner(study.path, workers=1)
    runner.cancel([1])
    runner.pause()
    runner.run()
    assert "1 cancelled, 3 done" in evoyard("resume", study.path, "--workers", 1).err
    assert "4 done" in evoyard("resume", study.path, "--cancelled").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run wall-dmeo --out x", 'nearest preset is "wall-demo"'),
        ("run wall-demo --out x --set fuz=1.2", 'Did you mean "algorithm.selection.fuzz"?'),
        ("run wall-demo --out x --set fuzz=0.5", "fuzz is 0.5, but must be at least 1"),
        ("run wall-demo --out x --set fuzz", "--set"),
        ("run wall-demo --out x --set kind=es", "could mean"),
        ("run wall-demo --out x --generations 0", "at least 1"),
        ("run wall-demo --out x --generations -1", "generations is -1"),
        ("run wall-demo --out x --replicates 99999999", "replicates is 99999999"),
        ("run wall-demo --out x --shard 0/2", "index is 0"),
        ("run wall-demo --out x --shard 3/2", "no shard 3 of 2"),
        ("run wall-demo --out x --shard half", "--shard"),
        ("run wall-demo --out x --workers 0", "--workers"),
        ("run wall-demo --out x --plugin no.py", "no such plug-in"),
        ("run wall-demo --out x --scheduler nonsense://x", "No Dask scheduler"),
        ("run wall-demo --out no/x", "folder no does not exist"),
        ("run wall-demo --out .", "already exists"),
        ("resume x.study", "does not exist"),
        ("export . --out x", "is a folder"),
        ("presets wall", "no preset"),
        ("rnu", "No such command"),
        ("missing.study", "does not exist"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_nothing(evoyard, tmp_path, arguments, message):
    assert message in evoyard(*arguments.split(), code=2).err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "opened"), [((), None), (("a b",), Path("a b")), (("open", "a b"), Path("a b"))], ids=str
)
def test_no_command_opens_the_window(evoyard, monkeypatch, arguments, opened):
    launched = []
    monkeypatch.setitem(sys.modules, "app.launch", SimpleNamespace(launch=launched.append))
    Path("a b").touch()
    evoyard(*arguments)
    assert launched == [opened]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_window_says_so(evoyard, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "no display" in evoyard(code=2).err


def imports_of(*arguments):
    headless = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-X", "importtime", *tiny.EVOYARD[1:], *map(str, arguments)]
    log = subprocess.run(command, env=headless, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_help_imports_nothing_heavy():
    imported = imports_of("--help")
    assert "typer" in imported
    assert not imported & {"numpy", "pydantic", "numba", "PySide6", "rich"}


def test_a_plug_in_runs_only_when_named_and_no_command_needs_qt(evoyard, tmp_path):
    Path("mine.py").write_text(
        "from evolution.metrics import Metric\n"
        "class Answer(Metric, kind='answer'):\n"
        "    def measure(self, snapshot): return {'answer': 42}\n"
    )
    imported = imports_of(
        "--plugin", "mine.py", "run", "wall-demo", "--out", "s", "--set", "metrics=['answer']", *SMALL
    )
    assert "numba" in imported
    assert not imported & {"PySide6", "app"}
    evoyard("export", "s", "--out", "out")
    assert [row["answer"] for row in rows("out/generations.csv")] == ["42"] * 3
    assert '"mine.py", which is not loaded' in evoyard("resume", "s", "--generations", 5, code=2).err


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        assert subprocess.run([*tiny.EVOYARD, "presets"], stdout=pipe, stderr=subprocess.PIPE).stderr == b""


def test_doctor_reports_on_this_machine(evoyard):
    report = {line[:20].strip(): line[20:] for line in evoyard("doctor").out.splitlines()}
    assert "worlds at once" in report["Vector width"]
    assert report["wall on ode"] == report["lander on gymnasium"] == "installed"
    assert report["OpenGL"][0].isdigit()
