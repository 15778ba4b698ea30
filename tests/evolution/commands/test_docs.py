"""The manual's commands and examples run, on designs that are shrunk to a moment's work."""

import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pytest

import resources
from evolution.commands.cli import cli
from evolution.studies.creating import create_study
from evolution.studies.design.design import Design
from evolution.studies.hosts import starting
from evolution.studies.perturbations import read_case
from evolution.studies.study import Study
from evolution.studies.style import Style
from sim.tasks.quadruped.task import WallTask
from tests.evolution.tiny import EVOYARD, ROOT

SMALL = {"steps": 5, "generations": 1}


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(f"```{language}\n(.*?)```", page(name), re.DOTALL)
    assert found
    return found


@pytest.fixture(autouse=True)
def shrunk(monkeypatch, tmp_path):
    def create_small(path, design, *options, **named):
        walls = {"walls": 20} if design.treatments[0].task.kind == "wall" else {}
        return create_study(
            path, design.changed(SMALL | walls | {"replicates": min(design.replicates, 2)}), *options, **named
        )

    monkeypatch.setattr(starting, "create_study", create_small)
    monkeypatch.setattr("evolution.studies.hosts.estimate.TRIAL_SECONDS", 0)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        "commands.md",
        "clusters.md",
        "tutorial.md",
        "reproduction.md",
        "gymnasium.md",
        "plugins.md",
        "questions.md",
        "builder.md",
        "robots.md",
    ],
)
def test_commands_run(evoyard, unload, name):
    for file, text in re.findall(r"Save this as `([\w.]+)`:\n\n```\w+\n(.*?)```", page(name), re.DOTALL):
        Path(file).write_text(text, encoding="utf-8")
    for line in "".join(blocks(name, "sh")).splitlines():
        command, _, file = re.sub(r"(--generations \d)000", r"\1", line).partition(" > ")
        answer = evoyard(*shlex.split(command)[1:])
        if file:
            Path(file).write_text(answer.out, encoding="utf-8")


def test_every_link_leads_somewhere():
    for source in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", source.read_text(encoding="utf-8")):
            target = source.parent / (file or source.name)
            assert target.exists(), source
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], source


def test_every_command_is_listed():
    listed = set(re.findall(r"^\| `(\w+)[ `]", page("commands.md"), re.MULTILINE))
    assert listed >= {command.name for command in cli.registered_commands} - {"open"}


def test_python_examples_run():
    names = {}
    for block in blocks("api.md", "python") + blocks("formats.md", "python"):
        exec(block, names)
    np.testing.assert_equal(names["best_fitness"], names["study"].history(1)["best_fitness"])
    assert names["evaluate"](names["by_cma"])["fitness"].mean() > 0  # random pilots score about -400
    assert names["archive"].stats.num_elites > 20


def test_example_files_mean_what_the_page_says():
    design, perturbation = blocks("formats.md", "toml")
    variants = Design.from_toml(design).variants()
    assert (len(variants), variants[0].treatment.name) == (10, "Lexicase, fuzz 1, count 2")
    Path("case.toml").write_text(perturbation)
    WallTask().check(read_case(Path("case.toml")))


def test_the_examples_of_questions_and_styles_are_valid():
    designs = [Design.from_toml(block) for block in blocks("questions.md", "toml")]
    assert [len(design.tests) for design in designs] == [1, 0, 0, 2]
    [style] = blocks("analysis.md", "toml")
    assert len(Style(**tomllib.loads(style)).of_each(Study(resources.FOLDER / "results" / "wall-baselines.study"))) == 5


def test_the_settings_page_is_current():
    made = subprocess.run([*EVOYARD, "settings"], capture_output=True, encoding="utf-8", check=True).stdout
    assert page("settings.md") == made, "Run: evoyard settings > docs/settings.md"
