"""Treatments are ranked on one test, and a test score is one number wherever it is shown."""

import numpy as np
import pytest

from evolution import api
from evolution.analysis import report
from evolution.analysis.catalogue import exhibits_of
from evolution.studies.divergence import divergence_notes
from sim.tasks.quadruped.task import WallTask
from tests.evolution import tiny
from tests.evolution.analysis.examples import make, rows

WORLD = {"kind": "wall", "steps": 60, "walls": 4}
EXPLOSIVE = {"max_torque": 1, "spring": 2, "segment_mass": 0.1, "head_mass": 0.5}


@pytest.fixture(scope="module")
def worlds(tmp_path_factory):
    others = {"Icy": {"friction": 0.3}, "Plain": {}, "Low": {"max_wall": 0.02, "body": {"spring": 0.6}}}
    design = tiny.design(*(tiny.treatment(name, task=WORLD | own) for name, own in others.items()), replicates=2)
    return tiny.finished(tmp_path_factory.mktemp("worlds") / "worlds.study", design)


def test_each_champion_keeps_its_robot_and_meets_the_same_world(worlds):
    expected = []
    for champion in worlds.champions():
        task = WallTask(steps=60, walls=4, body=champion.task.body)
        expected.append(task.evaluate(champion.network, [champion.genome], task.test_cases()).fitness.mean())
    content = make(worlds, "champions")
    assert [row["test_score"] for row in rows(content, "replicates")] == expected
    assert "max_wall 0.1, friction 2" in content.caption
    assert "heights that training draws from" in content.caption


def test_every_way_to_ask_gives_the_same_test_score(worlds, tmp_path):
    exported = sorted((api.export(worlds, tmp_path) / "champions").iterdir())
    scores = api.scores_table(worlds)["test_score"]
    assert api.evaluate(worlds, cases="test")["fitness"].reshape(6, -1).mean(axis=1).tolist() == scores.tolist()
    assert [api.evaluate(file, cases="test")["fitness"].mean() for file in exported] == scores.tolist()
    assert api.load_controllers(exported[0])[0].task.friction == 0.3


def test_a_report_replaces_the_last_one_and_nothing_else(worlds, study, tmp_path, monkeypatch):
    def only(*keys):
        monkeypatch.setattr(report, "exhibits_of", lambda *given: [e for e in exhibits_of(*given) if e.key in keys])

    only("champions", "outcomes")
    api.report(worlds, tmp_path / "out")
    (tmp_path / "out" / "figures" / "mine.svg").touch()
    only("outcomes")
    api.report(study, tmp_path / "out", overwrite=True)
    names = {path.name for path in (tmp_path / "out").glob("*/*")}
    assert names == {"mine.svg", "outcomes.svg", "outcomes.pdf", "outcomes-shares.csv", "outcomes.tex"}


@pytest.mark.parametrize("engine", ["fast", "ode"])
def test_no_robot_arrives_through_the_air(engine):
    task, network = WallTask(engine=engine, body=EXPLOSIVE, steps=300), api.Treatment().network
    genomes = np.random.default_rng(0).uniform(-1, 1, (12, 336)).astype(np.float32)
    replays = [task.replay(network, genome, api.Case.of(wall_height=0.04)) for genome in genomes]
    flung = [replay for replay in replays if task.outcomes[replay.outcome].name == "diverged"]
    assert len(flung) > 6
    for replay in replays:
        assert replay.frames["bodies"]["position"][:-1, 0, 2].max() <= 1.5


def test_a_run_that_mostly_diverges_says_so_with_the_cause(evoyard, study):
    assert divergence_notes(study, study.runs()) == {}
    settings = [word for name, value in EXPLOSIVE.items() for word in ("--set", f"{name}={value}")]
    said = evoyard("run", "wall-demo", "--generations", 1, "--out", "s.study", *settings).err
    for text in (said, evoyard("status", "s.study").err, make(api.Study("s.study"), "champions").caption):
        assert "Most episodes of" in text
        assert "Lower max_torque" in text
    looping = {"task": WORLD | {"steps": 400}, "network": {"kind": "rnn", "activation": "relu"}}
    with pytest.warns(RuntimeWarning, match="loop of relu units overflows"):
        api.run(tiny.design(tiny.treatment(generations=1, **looping)), "loop.study")


def test_neat_on_the_wall_does_not_overflow_at_its_defaults(tmp_path):
    design = api.Design(treatments=[api.Treatment(algorithm="neat", generations=5)])
    assert not api.generations_table(api.run(design, tmp_path / "s.study"))["diverged"].any()
