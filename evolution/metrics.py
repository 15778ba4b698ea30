"""What a run records in each generation, and the further measurements that a treatment can ask for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from evolution.algorithms.moment import Fitness
from evolution.objectives import OWN, Objective
from sim.cases import Case
from sim.networks.shapes import Genomes
from sim.pluggable import Pluggable
from sim.results import Scores
from sim.settings import EVOYARD, Part, setting
from sim.task import Task

Metrics = dict[str, float]  # one generation's metrics by name; one that is measured at intervals is absent between them
FITNESS = "fitness"  # as a unit, it stands for the task's own


SCORED = ("best_fitness", "mean_fitness", "validation_fitness")  # these follow a treatment's objective


@dataclass(frozen=True)
class MetricInfo:
    label: str
    unit: str = ""
    help: str = ""


METRICS = {
    "generation": MetricInfo("Generation", help="Counted from 1."),
    "best_fitness": MetricInfo("Best fitness", FITNESS, "The best combined score on this generation's cases."),
    "mean_fitness": MetricInfo("Mean fitness", FITNESS, "The population's mean combined score."),
    "task_fitness": MetricInfo(
        "Task's own fitness", FITNESS, "Its mean over this generation's episodes, where the objective is another."
    ),
    "diversity": MetricInfo("Diversity", help="The mean Euclidean distance between two genomes."),
    "behavioural_diversity": MetricInfo(
        "Behavioural diversity", help="The mean distance between two individuals' measures, as a share of their ranges."
    ),
    "coverage": MetricInfo("Coverage", help="The share of the map's cells that hold an elite."),
    "qd_score": MetricInfo("QD-score", help="The sum of every elite's lead over the map's floor."),
    "front_size": MetricInfo("Front size", "individuals", "How many of the population no other member dominates."),
    "locus_variance": MetricInfo("Locus variance", help="The mean variance of a gene: the wall paper's Equation 3."),
    "tiebreaks": MetricInfo("Tiebreaks", "individuals", "How many took part in lexicase selection's tiebreaks."),
    "selection_depth": MetricInfo("Selection depth", "cases", "How many cases a lexicase event used, on average."),
    "validation_fitness": MetricInfo("Validation fitness", FITNESS, "The champion's mean on the validation cases."),
    "success_rate": MetricInfo("Success rate", help="The share of validation cases in which the champion succeeds."),
    "diverged": MetricInfo(
        "Diverged", "episodes", "This generation's episodes whose numbers overflowed, or whose robot was flung."
    ),
    "stage": MetricInfo("Stage", help="How many stages of fitness are unlocked."),
    "species": MetricInfo("Species", help="How many species NEAT's population has."),
    "nodes": MetricInfo("Hidden nodes", help="The mean number in a NEAT network."),
    "links": MetricInfo("Links", help="The mean number of enabled links in a NEAT network."),
    "sigma": MetricInfo("Step size", help="The scale of an evolution strategy's samples."),
    **{
        f"{gate}_gate_moved": MetricInfo(
            f"{gate.capitalize()} gate moved", help="The root mean square distance of its genes from where they began."
        )
        for gate in ("input", "forget", "output")
    },
    "episodes": MetricInfo("Episodes", help="Training and validation episodes so far."),
    "steps": MetricInfo("Steps", help="The steps of those episodes."),
}


# A plug-in's metric may not take these. It may take the rest, in a run that does not record them.
RESERVED = METRICS.keys() - {"behavioural_diversity", "coverage", "qd_score", "front_size"}


def mean_measures(objective: Objective, batches: Sequence[Scores]) -> Metrics:
    """Over a generation's episodes: the measures that the task records or the objective names, and each objective."""
    task, episodes = objective.task, sum(scores.steps.size for scores in batches)
    names = {f"mean_{name}": name for name in (*task.recorded_extras, *objective.names) if name != OWN}
    names |= {} if objective.is_own else {"task_fitness": OWN}
    record = {
        metric: float(np.concatenate([task.measured(scores, name) for scores in batches]).sum()) / episodes
        for metric, name in names.items()
    }
    if several := [scores.objectives for scores in batches if scores.objectives is not None]:
        means = np.concatenate(several).mean(axis=(0, 1)).tolist()
        record |= {f"objective_{number}": mean for number, mean in enumerate(means, 1)}
    return record


def describe_metric(name: str, task: Task | None = None, objective: str = OWN) -> MetricInfo:
    """A label and a unit for any name in a record, even one from a plug-in that is not loaded."""
    known = METRICS | {key: info for kind in Metric.members().values() for key, info in kind.gives.items()}
    for kind in Task.members().values():
        for extra, label in kind.extra_labels.items():
            known[f"mean_{extra}"] = MetricInfo(label, FITNESS, "Its mean over this generation's episodes.")
    for extra, measure in (task.extra_measures if task else {}).items():
        label = f"Mean {extra.removeprefix('mean_').replace('_', ' ')}"
        known.setdefault(f"mean_{extra}", MetricInfo(label, measure.unit, measure.help))
    for number, formula in enumerate(objective.split(";"), 1):
        known[f"objective_{number}"] = MetricInfo(formula.strip(), help="Its mean over this generation's episodes.")
    info = known.get(name, MetricInfo(name.replace("_", " ").capitalize()))
    if name in SCORED and objective.strip().lower() != OWN:
        return MetricInfo(info.label.replace("fitness", "objective"), help=f"{info.help} The objective is {objective}.")
    if task and name == "success_rate":
        return replace(info, label=task.success_label)
    return replace(info, unit=task.fitness_unit if task else "") if info.unit == FITNESS else info


@dataclass(frozen=True)
class Snapshot:
    """A generation that has just been scored."""

    generation: int
    task: Task
    genomes: Genomes
    cases: Sequence[Case]
    fitness: Fitness  # (individuals, cases)
    evaluate: Callable[[Genomes, Sequence[Case]], Scores]  # runs more episodes, which count toward the totals
    memory: dict[str, Any] = field(default_factory=dict)  # a plug-in's own, which checkpoints keep


class Metric(Pluggable, Part):
    """A further measurement of each generation."""

    gives: ClassVar[dict[str, MetricInfo]] = {}

    def measure(self, snapshot: Snapshot) -> Metrics:
        raise NotImplementedError


class Specialists(Metric, kind="specialists", title="Specialists and generalists"):
    """Scores the whole population on every graded case or, if the task has none, on its validation cases."""

    gives: ClassVar[dict[str, MetricInfo]] = {
        "specialists": MetricInfo("Specialists", "individuals", "They succeed somewhere, but are not generalists."),
        "generalists": MetricInfo("Generalists", "individuals", "They succeed on a large share of all cases."),
    }

    every: int = setting(500, ge=1, le=10**7, source=EVOYARD, unit="generations", help="How often to count.")
    share: float = setting(0.5, gt=0, le=1, source=EVOYARD, help="A generalist succeeds on this share of the cases.")

    def measure(self, snapshot: Snapshot) -> Metrics:
        if snapshot.generation > 1 and snapshot.generation % self.every:
            return {}
        task = snapshot.task
        scores = snapshot.evaluate(snapshot.genomes, task.graded_cases() or task.validation_cases())
        rate = task.succeeded(scores.outcome).mean(axis=1)
        general = rate >= self.share
        return {"specialists": float(((rate > 0) & ~general).sum()), "generalists": float(general.sum())}
