import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evolution.studies.copying import save_copy
from evolution.studies.creating import create_study, extend_study
from evolution.studies.hosts.runner import Runner
from evolution.studies.merging import merge_studies
from evolution.studies.store import columns
from evolution.studies.store.database import first_transaction
from evolution.studies.store.locking import sole_writer
from evolution.studies.study import Study
from sim.errors import UserError
from sim.tasks.quadruped.task import WallTask
from tests.evolution import tiny

REUSING_FIXTURES = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows limits files in other ways")


def alter(path, statement, *values):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement, values)


def read_everything(path):
    study = Study(path)
    read = [study.title, study.design]
    for run in study.runs():
        history = {name: column.tobytes() for name, column in study.history(run).items()}
        champion = study.champion(run)
        read += [run, history, study.kept(run), champion and str(champion.genome), study.checkpoint(run)]
        read += [study.environments(run), study.treatment(run.treatment), study.swept(run.treatment)]
    return read


@given(st.lists(st.tuples(st.integers(1, 1_500), st.booleans()), min_size=1, max_size=5), st.integers(0, 3_000))
def test_a_metric_reads_back_exactly_however_it_was_appended(pieces, start):
    expected = np.empty(0)
    with first_transaction(":memory:", "s") as db:
        for length, measured in pieces:
            values = np.random.default_rng(length).normal(size=length) if measured else np.full(length, np.nan)
            columns.append(db, 1, len(expected), {"m": values} if measured else {})
            expected = np.concatenate([expected, values])
        np.testing.assert_array_equal(columns.read(db, 1, "m", start, len(expected)), expected[start:])


def test_history_can_be_read_from_where_a_reader_left_off(study):
    whole, rest = study.history(1), study.history(1, ["best_fitness"], start=4)
    assert {name: list(column) for name, column in rest.items()} == {
        "generation": [5, 6],
        "best_fitness": list(whole["best_fitness"][4:]),
    }


def test_a_champion_scores_what_was_recorded(study):
    for run in study.runs():
        for kept in study.kept(run):
            champion = study.champion(run, kept.generation)
            scores = champion.task.evaluate(champion.network, [champion.genome], champion.task.validation_cases())
            assert scores.fitness.mean() == kept.fitness


def test_it_records_what_made_it(study):
    (recorded,) = study.environments(1).values()
    assert recorded["physics"] == f"wall fast {WallTask.physics_version}"
    assert recorded["numpy"] == np.__version__
    assert recorded["cpu"]
    assert study.settings("A")["task"]["gravity"] == WallTask().gravity


def test_changed_physics_is_refused_but_results_still_open(study, monkeypatch):
    extend_study(study.path, generations=9)
    before = study.path.read_bytes()
    monkeypatch.setattr(WallTask, "physics_version", 10**6)
    for attempt in (Runner(study.path).run, lambda: extend_study(study.path, replicates=3)):
        with pytest.raises(UserError, match=r'ran on the physics "wall fast \d+", but .* "wall fast 1000000"'):
            attempt()
    assert study.path.read_bytes() == before
    assert len(study.champions()) == 4


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged or incomplete"),
        (lambda path: os.truncate(path, path.stat().st_size - 1), "damaged or incomplete"),
        (lambda path: os.truncate(path, 0), "not an Evoyard study"),
        (lambda path: path.write_text("a,b\n" * 99), "not an Evoyard study"),
        (lambda path: alter(path, "PRAGMA application_id = 0"), "not an Evoyard study"),
        (lambda path: alter(path, "PRAGMA user_version = 2"), "newer Evoyard"),
        (lambda path: alter(path, "CREATE TRIGGER t AFTER INSERT ON runs BEGIN DELETE FROM metrics; END"), "tables"),
    ],
    ids=["halved", "a byte short", "empty", "text", "foreign", "newer", "trigger"],
)
def test_an_unusable_file_is_refused_and_left_as_it_is(study, finished_once, spoil, message):
    spoil(study.path)
    before = study.path.read_bytes()
    for attempt in (
        Study,
        Runner,
        lambda path: extend_study(path, 9),
        lambda p: merge_studies([finished_once.path], p),
    ):
        with pytest.raises(UserError, match=message):
            attempt(study.path)
    assert study.path.read_bytes() == before
    assert list(study.path.parent.iterdir()) == [study.path]


def test_a_second_writer_is_refused_and_a_reader_is_not(study, finished_once, monkeypatch):
    monkeypatch.setattr("evolution.studies.store.locking.PATIENCE", 0)
    attempts = (
        Runner(study.path).run,
        lambda: extend_study(study.path, 9),
        lambda: merge_studies([finished_once.path], study.path),
        lambda: create_study(study.path, tiny.design(), overwrite=True),
    )
    with sole_writer(study.path):
        for attempt in attempts:
            with pytest.raises(UserError, match="being written by another"):
                attempt()
        assert read_everything(study.path) == read_everything(finished_once.path)


def test_nothing_is_overwritten_unasked(study, finished_once):
    for attempt in (lambda: create_study(study.path, tiny.design()), lambda: save_copy(finished_once.path, study.path)):
        with pytest.raises(UserError, match="already exists"):
            attempt()
    assert study.path.read_bytes() == finished_once.path.read_bytes()
    assert len(create_study(study.path, tiny.design(), overwrite=True).runs()) == 1


@on_posix
def test_a_full_disk_stops_the_study_and_damages_nothing(study):
    import resource

    extend_study(study.path, generations=tiny.ENDLESS)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (study.path.stat().st_size, usual[1]))
    try:
        with pytest.raises(UserError, match=r"disk.*What was saved is safe"):
            Runner(study.path, workers=1).run()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    extend_study(study.path, generations=max(run.generations for run in study.runs()) + 1)
    Runner(study.path, workers=1).run()
    tiny.assert_undisturbed(study)


@on_posix
def test_a_read_only_folder_or_file_is_refused_but_can_be_read(study):
    def evoyard(*arguments):
        powerless = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (
            os.geteuid() == 0
        )  # root may write anywhere
        return subprocess.run([*powerless, *tiny.EVOYARD, *arguments], capture_output=True, text=True)

    extend_study(study.path, generations=9)
    before, folder = study.path.read_bytes(), study.path.parent
    study.path.chmod(0o444)
    file_refusal = evoyard("resume", study.path)
    folder.chmod(0o555)
    folder_refusal, status = evoyard("resume", study.path), evoyard("status", study.path)
    folder.chmod(0o755)
    assert (file_refusal.returncode, folder_refusal.returncode, status.stdout.count("6/9")) == (2, 2, 4)
    assert "is read-only" in file_refusal.stderr
    assert "cannot be written in that folder: Permission denied" in folder_refusal.stderr
    assert study.path.read_bytes() == before


@REUSING_FIXTURES
@given(st.data())
def test_damaged_bytes_give_only_clear_errors(study, finished_once, data):
    content = bytearray(finished_once.path.read_bytes())
    used = np.flatnonzero(np.frombuffer(content, np.uint8))
    for place, byte in data.draw(st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=9)):
        content[used[int(place * len(used))]] = byte
    study.path.write_bytes(content)
    with suppress(UserError):
        assert read_everything(study.path)


CELLS = [
    *(("runs", name) for name in ("treatment", "replicate", "target", "generations", "seconds", "status")),
    *(("champions", name) for name in ("generation", "leads", "genome")),
    *(("metrics", name) for name in ("name", "first", "data")),
    *(("treatments", name) for name in ("name", "settings", "swept")),
    *[("about", "value"), ("checkpoints", "data"), ("environments", "versions")],
]
JUNK = st.integers(-(2**63), 2**63 - 1) | st.integers(-9, 9) | st.binary() | st.sampled_from(["", "{}", "[]", "x", "1"])


@REUSING_FIXTURES
@given(st.sampled_from(CELLS), JUNK)
def test_edited_cells_give_only_clear_errors(study, finished_once, cell, junk):
    study.path.write_bytes(finished_once.path.read_bytes())
    with suppress(sqlite3.IntegrityError):
        alter(study.path, f"UPDATE {cell[0]} SET {cell[1]} = ? WHERE rowid = 1", junk)
    with suppress(UserError):
        assert read_everything(study.path)


def test_a_changed_number_is_noticed_and_not_copied(study, tmp_path):
    with closing(sqlite3.connect(study.path)) as db:
        (blob,) = db.execute("SELECT data FROM metrics WHERE rowid = 1").fetchone()
    alter(study.path, "UPDATE metrics SET data = ? WHERE rowid = 1", blob[:12] + bytes([blob[12] ^ 1]) + blob[13:])
    for attempt in (lambda: study.history(1), lambda: save_copy(study.path, tmp_path / "copy.study")):
        with pytest.raises(UserError, match=r"finished\.study is damaged"):
            attempt()
    assert list(tmp_path.iterdir()) == [study.path]
