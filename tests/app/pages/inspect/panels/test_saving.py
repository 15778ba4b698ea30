import csv
from xml.etree import ElementTree

import numpy as np
import pytest

from sim.cases import Case


@pytest.fixture
def saved(opening, with_file, tmp_path):
    def save(controller, tab, suffix):
        page, path = (panel := opening(controller, tab)).window(), tmp_path / f"{tab}{suffix}"
        command = "This tab's data as CSV…" if suffix == ".csv" else f"This tab as {suffix[1:].upper()}…"
        assert with_file(page, command, path) == f"Saved {path}"
        return panel, list(csv.DictReader(path.read_text().splitlines())) if suffix == ".csv" else path

    return save


@pytest.mark.parametrize(
    ("tab", "word"), [("Network", "tilt"), ("Gait", "Forward (m)"), ("Robustness", "Wall height (m)")]
)
def test_a_tab_is_saved_as_vectors_with_its_words_as_text(saved, walker, tab, word):
    root = ElementTree.parse(saved(walker, tab, ".svg")[1]).getroot()
    assert word in "".join(root.itertext())
    assert not root.findall(".//{*}image")
    assert len(root.findall(".//{*}g")) > 100
    pdf = saved(walker, tab, ".pdf")[1].read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/Subtype /Image" not in pdf


def test_the_robustness_data_are_the_scores_of_its_cases(saved, walker):
    panel, rows = saved(walker, "Robustness", ".csv")
    scores = walker.task.evaluate(walker.network, walker.genome[None], panel.trial.cases(walker.task)[30:33])
    assert (float(rows[10]["wall_height"]), len(rows)) == (panel.trial.values[10], 100)
    assert float(rows[10]["mean"]) == pytest.approx(scores.fitness.mean())


def test_the_gaits_data_give_each_foots_share_of_the_time(saved, walker):
    panel, rows = saved(walker, "Gait", ".csv")
    steps = {row["step"] for row in rows if row["part"] == "rear left"}
    replay = panel.inspection.replay
    assert len(steps) / replay.steps == pytest.approx(replay.extras["contact_rear_left"], abs=0.03)


def test_the_networks_data_hold_its_weights(saved, walker):
    weights = np.array([row["weight"] for row in saved(walker, "Network", ".csv")[1]], np.float32)
    assert np.isin(weights, walker.genome).all()
    assert len(weights) > 0.8 * len(walker.genome)


@pytest.mark.parametrize("tab", ["This flight", "Many starts"])
def test_the_landers_tabs_save_each_of_their_curves(saved, pilot, tab):
    assert len({row["plot"] for row in saved(pilot, tab, ".csv")[1]}) >= 3


def test_measures_are_shown_and_saved_beside_the_ghosts(saved, opening, drawn, walker):
    panel = opening(walker, "Measures")
    panel.inspection.set_knobs({"gravity": 2})
    cases = [Case.of(wall_height=0.02, gravity=2), Case.of(wall_height=0.02)]
    heavy, usual = walker.task.evaluate(walker.network, walker.genome[None], cases).extras["energy"][0]
    tile = drawn(panel).tiles["energy"]
    assert (tile.value.text(), tile.ghost.text(), tile.rival.isVisible()) == (
        f"{heavy:#.3g} J",
        f"ghost {usual:#.3g} J",
        False,
    )
    rows = {row["measure"]: row for row in saved(walker, "Measures", ".csv")[1]}
    assert list(rows) == list(walker.task.measures)
    assert float(rows["energy"]["ghost"]) == usual
