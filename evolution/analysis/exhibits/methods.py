"""A methods paragraph, made from the study's own settings."""

from collections.abc import Collection, Iterator
from functools import partial

from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Content, Exhibit, Options
from evolution.analysis.exhibits import marks
from evolution.analysis.power import FEWEST_REPLICATES
from evolution.runs.treatment import Treatment, usual_treatment
from evolution.studies.design.setting_paths import BUDGETS, in_words, plain
from sim.conditions import Condition
from sim.settings import Part, Settings, about
from sim.workers import Workers

# Each part of a treatment, and how a sentence brings it in.
PARTS = {
    "task": "the task was",
    "network": "the network was",
    "algorithm": "the algorithm was",
    "cases": "the schedule of cases was",
}
OWN_CLAUSES = {"name", "objective", "conditions", "generations", "episodes", *PARTS}


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    yield Exhibit("methods", "Methods", partial(_methods, cohort, options.paired))


def _settings(settings: Settings, usual: object, skip: Collection[str] = (), every_main: bool = True) -> Iterator[str]:
    """Those that are not as `usual` or their default has them and, if `every_main`, all that are not advanced."""
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        default = getattr(usual, name) if type(usual) is type(settings) else field.default
        if not (info := about(field)) or name in skip:
            continue
        if value == default and (info.advanced or not every_main or value is False or value in (None, ())):
            continue
        label = info.label if info.label.isupper() else (info.label or name.replace("_", " ")).lower()
        if isinstance(value, Part) and (every_main or type(value) is not type(default)):
            yield f"{label} {_part(value, default)}"
        elif isinstance(value, Settings):
            yield from _settings(value, default, (), every_main)
        elif isinstance(value, bool):
            yield f"{label} {'on' if value else 'off'}"
        else:
            yield f"{label} {_value(value)} {info.unit}".strip()


def _value(value: object) -> str:
    if isinstance(value, tuple):
        return " and ".join(map(_value, value)) or "none"
    return value.describe() if isinstance(value, Condition) else "none" if value is None else in_words(plain(value))


def _part(part: Part, usual: object) -> str:
    listed = ", ".join(_settings(part, usual))
    return f"{part.title} ({listed})" if listed else part.title


def _clauses(cohort: Cohort, name: str) -> list[str]:
    treatment: Treatment = cohort.study.treatment(name)
    usual = usual_treatment(treatment.task.kind)
    clauses = [f"{words} {_part(getattr(treatment, part), getattr(usual, part))}" for part, words in PARTS.items()]
    if not treatment.scoring().is_own:
        clauses.append(f"the objective was {treatment.objective}")
    if treatment.conditions:
        clauses.append(f"training and validation drew {_value(treatment.conditions)}")
    clauses += [f"it had {each}" for each in [", ".join(_settings(treatment, usual, OWN_CLAUSES))] if each]
    return clauses


def _scale(cohort: Cohort, name: str) -> str:
    lengths = sorted(run.generations for run in cohort.runs[name])
    length = f"{lengths[0]:,}" + f" to {lengths[-1]:,}" * (lengths[0] < lengths[-1])
    count = "one run" if len(lengths) == 1 else f"{len(lengths):,} replicates"
    episodes = cohort.study.treatment(name).episodes_per_generation
    return f"{count} of {length} generations, with {episodes:,} episodes in each"


def _departure(cohort: Cohort, first: str, name: str) -> str:
    changed = _settings(cohort.study.treatment(name), cohort.study.treatment(first), ("name", *BUDGETS), False)
    parts = [", ".join(changed), *[_scale(cohort, name)] * (_scale(cohort, name) != _scale(cohort, first))]
    return f'"{name}" had {", and ".join(filter(None, parts)) or "the same"}'


def _methods(cohort: Cohort, paired: bool, workers: Workers) -> Content:
    study, runs = cohort.study, [run for runs in cohort.runs.values() for run in runs]
    first, *others = cohort.names
    departures = "; ".join(_departure(cohort, first, name) for name in others)
    made = [each for name in cohort.names for each in study.environments(cohort.runs[name][0]).values()]
    versions = " and ".join(dict.fromkeys(str(each["evoyard"]) for each in made if "evoyard" in each))
    seeds = list(dict.fromkeys(run.seed for run in runs))
    cases = {len(study.treatment(name).validation_cases()) for name in cohort.names}
    sentences = [
        f"Controllers were evolved with Evoyard {versions}".strip()
        + f", from the seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}.",
        f'In the treatment "{first}", {"; ".join(_clauses(cohort, first))}.',
        f"It had {_scale(cohort, first)}.",
        "Other settings had their defaults.",
        f"The others differed from it as follows: {departures}." * bool(others),
        f"A run's champion was its best controller on {' or '.join(f'{n:,}' for n in sorted(cases))} validation cases.",
        marks.test_note(cohort),
    ]
    if cohort.tests:
        listed = "; ".join(test.describe() or "no change" for test in cohort.tests)
        sentences.append(f"Champions also met these tests: {listed}.")
    if sum(len(own) >= FEWEST_REPLICATES for own in cohort.runs.values()) > 1:
        test = "Wilcoxon's signed-rank test, on replicates paired by seed" if paired else "Mann and Whitney's U test"
        sentences.append(
            f"Treatments were compared by {test}, two-sided, with Holm's correction at the 5% level. Intervals are 95% "
            "percentile bootstrap intervals over replicates."
        )
    return Content(" ".join(filter(None, sentences)))
