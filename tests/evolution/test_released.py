"""What release 0.1.0 stored. Its files are as that release wrote them, and are never made again."""

import csv
import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

from evolution import api
from evolution.runs import checkpoints
from evolution.runs.advance import Until, advance
from evolution.runs.run import Run
from evolution.studies.design.setting_paths import differences, plain, walk
from evolution.studies.environment import changes_since

DATA = Path(__file__).parents[1] / "data" / "released" / "0.1.0"
every_algorithm = pytest.mark.parametrize("kind", ["ga", "ssga", "es", "adam-es", "cma-es", "neat"])


def copy_of(kind, folder):
    return api.Study(shutil.copy(DATA / kind / "half.study", folder))


@every_algorithm
def test_a_study_exports_as_it_did_and_reading_it_writes_nothing(kind, tmp_path):
    (folder := tmp_path / "read-only").mkdir()
    study = copy_of(kind, folder)
    study.path.chmod(0o444)
    folder.chmod(0o555)
    stamps = folder.stat().st_mtime_ns, study.path.stat().st_mtime_ns  # root could write, whatever the mode
    out = api.export(study, tmp_path / "export")
    assert study.design.variants()[0].treatment == study.treatment(study.treatment_names()[0])
    assert (folder.stat().st_mtime_ns, study.path.stat().st_mtime_ns) == stamps
    for name in ("generations.csv", "runs.csv", "treatments.json"):
        assert (out / name).read_bytes() == (DATA / kind / "export" / name).read_bytes()
    for old in (DATA / kind / "export" / "champions").iterdir():
        then, now = (json.loads(path.read_text()) for path in (old, out / "champions" / old.name))
        for key, value in then.items():
            assert value.items() <= now[key].items() if isinstance(value, dict) else now[key] == value


@every_algorithm
def test_a_half_finished_study_resumes_with_the_history_that_it_would_have_had(kind, tmp_path):
    """Its episodes are so short that another CPU's rounding changes no selection."""
    table = api.generations_table(api.resume(copy_of(kind, tmp_path), workers=1))
    with (DATA / kind / "finished.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == len(table["generation"]) == 8
    for name in rows[0].keys() - {"treatment"}:
        np.testing.assert_allclose(table[name], [float(row[name] or "nan") for row in rows], 2e-3, 2e-3, err_msg=name)


@every_algorithm
def test_a_controller_scores_what_it_did(kind):
    [controller] = api.load_controllers(next((DATA / kind / "export" / "champions").iterdir()))
    recorded = api.runs_table(DATA / kind / "half.study")["champion_fitness"][0]
    assert api.evaluate(controller, cases="validation")["fitness"].mean() == pytest.approx(recorded, 1e-3, 1e-3)


@every_algorithm
def test_state_that_does_not_fit_is_refused(kind):
    study = api.Study(DATA / kind / "half.study")
    treatment, saved = study.treatment(study.treatment_names()[0]), checkpoints.decode(study.checkpoint(1))
    Run.load(treatment, checkpoints.encode(saved))
    wrong = [saved | {"state version": 99}, saved | {"fitness": saved["fitness"][1:]}]
    for name in saved.keys() - {"ledger", "form"}:
        wrong.append({f"{key} 2" if key == name else key: value for key, value in saved.items()})
    for state in wrong:
        with pytest.raises(api.UserError, match="cannot go on"):
            advance(treatment, 1, 1, checkpoints.encode(state), Until(5))


def test_a_change_of_rounding_is_said_and_allowed(tmp_path, monkeypatch):
    study = api.resume(copy_of("ga", tmp_path), generations=5)
    assert not changes_since(study, study.runs())
    monkeypatch.setattr(type(study.task(study.treatment_names()[0])), "revision", "another")
    [change] = changes_since(study, study.runs())
    assert (change.split()[0], api.resume(study, generations=6).runs()[0].generations) == ("kernels", 6)


def test_a_stored_champion_with_saturated_outputs_keeps_its_score_when_it_is_exported(tmp_path):
    study = api.Study(DATA / "sigmoid-neat.study")
    api.save_controller(study.champion(1), tmp_path / "pilot.json")
    scores = [api.evaluate(source, cases="validation")["fitness"].mean() for source in (study, tmp_path / "pilot.json")]
    assert scores[0] == scores[1] == pytest.approx(api.runs_table(study)["champion_fitness"][0], abs=60)


def test_designs_and_perturbations_keep_their_meaning():
    for name in ("design.toml", "lander-design.toml"):
        design = api.Design.load(DATA / name)
        for stored, treatment in zip(
            tomllib.loads((DATA / name).read_text())["treatments"], design.treatments, strict=True
        ):
            assert set(differences(stored, plain(treatment))).isdisjoint(dict(walk(stored)))
    assert api.read_case(DATA / "perturbation.toml").changes
