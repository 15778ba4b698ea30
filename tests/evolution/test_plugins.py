import json
import re
import sys
from pathlib import Path

import pytest

from evolution import api
from evolution.algorithms.tiebreaks import Tiebreak
from evolution.metrics import describe_metric
from evolution.plugins import installed_plugins, load_plugin
from evolution.runs.advance import Until, advance
from evolution.runs.latest import latest_population, selection_events
from evolution.runs.treatment import Treatment, usable_kinds
from evolution.studies.design.design import Design
from sim.errors import UserError
from sim.pluggable import loaded_plugins
from tests.evolution import tiny
from tests.evolution.toy import Toy

MANUAL = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text(encoding="utf-8")
EXAMPLE, DESIGN = (re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1] for language in ("python", "toml"))


@pytest.fixture
def load(tmp_path, unload):
    def load(text):
        (tmp_path / "cautious.py").write_text(text, encoding="utf-8-sig", newline="\r\n")
        return load_plugin(tmp_path / "cautious.py")

    return load


def on_toy(treatment):
    return treatment.replace(task=Toy(), network="linear", generations=20)


def test_the_manuals_example_runs(load):
    assert sorted(load(EXAMPLE)) == ["best-worst-case", "hardest-and-random", "truncation", "worst-score"]
    cautious, truncation = map(on_toy, Design.from_toml(DESIGN).treatments)
    assert "hardest-and-random" in usable_kinds("cases", cautious.task, cautious.algorithm, cautious.network)
    checkpoint, records, _ = advance(cautious, 1, 1)
    latest = latest_population(cautious, checkpoint)
    assert latest.cases[0] == Toy().graded_cases()[-1]
    assert records[-1]["worst_score"] == latest.fitness.min()
    assert describe_metric("worst_score", Treatment().task).unit == "m"
    ties = [event for event in selection_events(cautious, checkpoint) if event.tied]
    assert ties
    assert all(latest.fitness[e.winner].min() == latest.fitness[list(e.tied)].min(axis=1).max() for e in ties)
    records = advance(truncation, 1, 1).records
    assert records[-1]["best_fitness"] > records[0]["best_fitness"]


def test_settings_open_unchanged_without_their_plugin_but_do_not_run(load, unload):
    load(EXAMPLE)
    design = Design.from_toml(DESIGN + '[[sweeps]]\ntreatment = "Truncation"\nsetting = "keep"\nvalues = [2, 3]')
    checkpoint = advance(on_toy(design.treatments[0]), 1, 1).checkpoint
    saved = design.to_toml()
    unload()
    opened = Design.from_toml(saved)
    assert opened.to_toml() == saved
    assert (opened.treatments[0].cases.kind, opened.treatments[0].episodes_per_generation) == (
        "hardest-and-random",
        150,
    )
    assert len(latest_population(on_toy(opened.treatments[0]), checkpoint).controllers) == 50
    for variant in opened.variants():
        with pytest.raises(UserError, match=r'plug-in "cautious\.py", which is not loaded'):
            advance(variant.treatment, 1, 1)
    assert not loaded_plugins()
    with pytest.raises(UserError, match="must be one of"):
        Design.from_toml(DESIGN)
    load(EXAMPLE)
    assert Design.from_toml(saved).to_toml() == saved


def test_a_kind_declared_in_a_script_is_saved_like_a_plugins(unload):
    class Mine(Tiebreak, kind="mine"):
        pass

    saved = Treatment(algorithm={"selection": {"tiebreak": Mine()}}).model_dump()
    unload()
    assert Treatment.model_validate(saved).model_dump() == saved
    assert "plugin" not in Treatment().model_dump_json()


def test_an_installed_plugin_runs_only_when_it_is_named(tmp_path, monkeypatch, unload):
    (tmp_path / "cautious_package.py").write_text(EXAMPLE)
    (info := tmp_path / "cautious-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: cautious\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[evoyard.plugins]\ncautious = cautious_package\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "cautious" in installed_plugins()
    Treatment(cases={"kind": "hardest-and-random", "plugin": "cautious"})
    assert "cautious_package" not in sys.modules
    assert load_plugin("cautious") == load_plugin("cautious")
    assert Treatment(cases="hardest-and-random").cases.model_dump()["plugin"] == "cautious"
    del sys.modules["cautious_package"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EXAMPLE + "1 / 0", rf"cautious.py, line {EXAMPLE.count(chr(10)) + 1}: .*ZeroDivisionError"),
        ("def", "SyntaxError.*line 1"),
        ("x = 1", "adds nothing"),
        (EXAMPLE.replace('"best-worst-case"', '"random"'), 'kind "random" must be .* not already taken'),
        (EXAMPLE + 'from sim.task import Task\nclass Mine(Task, kind="mine"): ...', "has no engine"),
    ],
    ids=range(5),
)
def test_a_bad_plugin_is_explained_and_adds_nothing(load, text, message):
    before = Tiebreak.members()
    with pytest.raises(UserError, match=message):
        load(text)
    assert Tiebreak.members() == before


@pytest.mark.parametrize("source", ["nowhere.py", "nowhere"])
def test_a_missing_plugin_is_named(source):
    with pytest.raises(UserError, match="nowhere"):
        load_plugin(source)


@pytest.mark.parametrize(
    ("old", "new", "treatment", "message"),
    [
        ("rng.choice(best, events)", "best", 1, "must give 100 parents"),
        ("self.count - 1", "self.count", 0, "gave 4 cases, but its size is 3"),
        ('{"worst_score": snapshot', '{"best_fitness": snapshot', 0, "already taken"),
    ],
)
def test_a_plugin_that_breaks_its_contract_stops_the_run(load, old, new, treatment, message):
    load(EXAMPLE.replace(old, new))
    with pytest.raises(UserError, match=message):
        advance(on_toy(Design.from_toml(DESIGN).treatments[treatment]), 1, 1)


def saved_from_the_manual(folder, name):
    (folder / name).write_text(re.search(rf"`{name}`:\n\n```\w+\n(.*?)```", MANUAL, re.DOTALL)[1], encoding="utf-8")
    return folder / name


def test_the_manuals_task_and_algorithm_learn_resume_exactly_and_open_without_their_code(tmp_path, unload):
    for name in ("docking.py", "climber.py"):
        load_plugin(saved_from_the_manual(tmp_path, name))
    design = Design.load(saved_from_the_manual(tmp_path, "docking.toml"))
    study = api.resume(api.run(design.changed({"generations": 7}), tmp_path / "s.study"), generations=20)
    tiny.assert_undisturbed(study)
    history = study.history(1)
    assert history["validation_fitness"][-1] > history["validation_fitness"][0]
    assert (history["mean_effort"].min() > 0, history["sigma"][-1] < 0.5) == (True, True)
    level, sloping = (api.traces(study.champion(1), api.Case.of(0, slope=slope)) for slope in (0, 0.5))
    assert sloping["sensors.velocity"][1] - level["sensors.velocity"][1] == pytest.approx(0.05, abs=1e-6)
    before = api.export(study, tmp_path / "with")
    unload()
    after = api.export(study.path, tmp_path / "without")
    for file in before.rglob("*.*"):
        read = json.loads if file.suffix == ".json" else bytes
        assert read(file.read_bytes()) == read((after / file.relative_to(before)).read_bytes())
    assert "cannot be tested" in api.report(study.path, tmp_path / "report").read_text()
    with pytest.raises(UserError, match="not loaded"):
        api.resume(study.path, generations=21)


def test_a_schedule_sees_the_last_generation_and_its_memory_is_checkpointed(tmp_path, unload):
    load_plugin(saved_from_the_manual(tmp_path, "adaptive.py"))
    treatment, checkpoint = on_toy(Treatment(cases="adaptive")), None
    whole = advance(treatment, 1, 1)
    for generation in range(1, 21):
        checkpoint = advance(treatment, 1, 1, checkpoint, Until(generation)).checkpoint
    close = sum(record["best_fitness"] > -0.2 for record in whole.records[:-1])
    assert (checkpoint, close > 0) == (whole.checkpoint, True)
    assert latest_population(treatment, checkpoint).cases == [Toy().graded_cases()[close]]


def test_edited_code_is_loaded_again_and_a_study_goes_on_with_it_only_when_told(load, tmp_path):
    load(EXAMPLE)
    study = api.run(tiny.design(tiny.treatment(metrics=["worst-score"])), tmp_path / "s.study")
    load(EXAMPLE.replace("snapshot.fitness.min()", "42"))
    for totals in ({"generations": 7}, {"replicates": 2}):
        with pytest.raises(UserError, match=r"cautious\.py has been edited"):
            api.resume(study, **totals)
    assert [run.status for run in study.runs()] == ["done"]
    api.resume(study, generations=7, edited_plugins=True)
    assert api.resume(study, generations=8).history(1)["worst_score"][-2:].tolist() == [42, 42]


def test_an_error_in_a_plugin_names_its_file_and_line_even_from_another_process(tmp_path, unload):
    file = saved_from_the_manual(tmp_path, "docking.py")
    file.write_text(text := file.read_text().replace("episode.fitness -= abs(position)", "episode.fitness -= 1 / 0"))
    load_plugin(file)
    line = text[: text.index("1 / 0")].count("\n") + 1
    with pytest.raises(UserError, match=rf"docking\.py, line {line}: ZeroDivisionError"):
        api.run(Design(treatments=[{"task": "docking"}]), tmp_path / "s.study", workers=1)
