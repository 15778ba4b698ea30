import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from evolution.analysis.catalogue import exhibits_of
from evolution.analysis.claims.findings import above, alike, below, higher, mostly, overall
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Options, Verdict
from evolution.analysis.exhibits import claims
from evolution.papers.lander import claims as lander
from evolution.papers.wall import claims as wall
from evolution.studies.creating import extend_study
from evolution.studies.design.design import Design
from sim.workers import Workers
from tests.evolution import tiny
from tests.evolution.analysis.examples import make, rows, walls

SUPPORTED, CONTRADICTED, UNDECIDED = Verdict
FIVE = np.arange(5.0)
SAMPLES = {"low": FIVE, "mixed": FIVE + 0.5, "high": FIVE + 10, "few": FIVE[:3] + 20}


def verdicts(findings):
    return [finding.verdict for finding in findings]


def test_higher_follows_the_exact_test_and_its_correction():
    found = higher("x", SAMPLES, [("high", "low"), ("low", "high"), ("mixed", "low"), ("few", "low")])
    assert verdicts(found) == [SUPPORTED, CONTRADICTED, UNDECIDED, UNDECIDED]
    assert found[0].holm_p == pytest.approx(3 * 2 / 252)  # two of the 252 ways to split ten are so extreme
    assert np.isnan(found[3].holm_p)
    assert verdicts(higher("x", SAMPLES, [("high", "low")] * 7)) == [UNDECIDED] * 7


def test_alike_needs_a_narrow_interval_and_not_just_a_failed_test():
    # The standard error of either difference is 1, and t is 2.306 at 8 degrees of freedom.
    assert alike("x", SAMPLES, "mixed", "low", 3).interval == pytest.approx((0.5 - 2.306, 0.5 + 2.306), abs=1e-3)
    cases = ("mixed", 3), ("mixed", 1), ("high", 3), ("few", 100)
    found = [alike("x", SAMPLES, first, "low", margin) for first, margin in cases]
    assert verdicts(found) == [SUPPORTED, UNDECIDED, CONTRADICTED, UNDECIDED]
    assert alike("x", {"a": np.ones(4)}, "a", "a", 0.1).verdict is SUPPORTED


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(4, 20), st.floats(-2, 2))
def test_a_bound_is_decided_exactly_when_scipys_t_test_is(seed, size, bound):
    sample = np.random.default_rng(seed).normal(size=size)
    t, p = stats.ttest_1samp(sample, bound)
    expected = [UNDECIDED] * 2 if p >= 0.05 else [SUPPORTED, CONTRADICTED][:: 1 if t > 0 else -1]
    assert verdicts([above("x", sample, bound), below("x", sample, bound)]) == expected


@pytest.mark.parametrize(
    ("holds", "of", "verdict"), [(15, 20, SUPPORTED), (14, 20, UNDECIDED), (0, 6, CONTRADICTED), (0, 5, UNDECIDED)]
)
def test_mostly_has_the_sign_tests_critical_values(holds, of, verdict):
    assert mostly("x", np.arange(of) < holds).verdict is verdict


def test_a_claim_stands_only_with_all_its_parts():
    yes, no, maybe = (above("x", FIVE, bound) for bound in (-5, 9, 2))
    assert [overall(parts) for parts in ([yes, yes], [yes, maybe], [yes, maybe, no])] == [
        SUPPORTED,
        UNDECIDED,
        CONTRADICTED,
    ]


@pytest.mark.parametrize(
    ("paper", "presets"),
    [(wall.PAPER, ("wall-baselines", "wall-sweep-small")), (lander.PAPER, ("lander-paper", "lander-long"))],
)
def test_the_presets_have_the_treatments_for_every_claim(paper, presets):
    roles = {paper.role_of(each.treatment) for name in presets for each in Design.load(name).variants()}
    assert roles >= {role for claim in paper.claims for role in (*claim.roles, *claim.optional)}


def test_a_finished_study_is_judged_by_its_settings_and_not_its_names(tmp_path):
    small = {"replicates": 4, "generations": 10, "population": 6, "steps": 10, "walls": 5, "validation_starts": 1}
    design = Design.load("wall-baselines").changed(small)
    renamed = [each.replace(name=f"T{number}") for number, each in enumerate(design.treatments)]
    study = tiny.finished(tmp_path / "s.study", design.replace(treatments=renamed))
    content = make(study, "claims")
    assert [row["Claim"] for row in rows(content, "verdicts")] == ["1", "2", "5"]
    assert rows(content, "verdicts")[0]["Scale"] == "4 × 10 generations"
    [row] = [row for row in rows(content, "tests") if row["Test"] == "Late diversity: 1.1F 5E above Random"]
    last = {
        name: [study.history(r)["diversity"][-1] for r in study.runs() if r.treatment == name] for name in ("T4", "T2")
    }
    assert row["Estimate"] == pytest.approx(np.mean(last["T4"]) - np.mean(last["T2"]))
    fewer = Cohort(study, [run for run in study.runs() if run.treatment != "T1" or run.replicate == 1], {})
    with Workers(1) as workers:
        verdicts = next(claims.exhibits(fewer, Options())).make(workers).tables[0]
    assert [row[-1] for row in verdicts.rows] == ["1 to 4 × 10 generations", *["4 × 10 generations"] * 2]
    extend_study(study.path, generations=11)
    for other in (study, walls()):  # unfinished, and without the treatments
        assert "claims" not in [exhibit.key for exhibit in exhibits_of(other, Options())]


def test_a_claim_is_tested_as_far_as_it_can_be_and_names_what_is_missing(tmp_path):
    task = {"kind": "wall", "steps": 10, "walls": 5}
    design = tiny.design(*(tiny.treatment(f"{n}", task=task, cases={"count": n}) for n in (1, 5)), replicates=4)
    content = make(tiny.finished(tmp_path / "s.study", design), "claims")
    tests = [(row["Test"], row["Verdict"]) for row in rows(content, "tests") if row["Claim"] == "3"]
    assert tests[0][0] == "Test score (m): 1.1F 5E above 1.1F 1E"
    assert tests[1:] == [("Not in this study: 1.1F 10E, 1.1F 20E", UNDECIDED)]
