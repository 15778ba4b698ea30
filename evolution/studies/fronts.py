"""The trade-offs between a run's objectives, in its latest population."""

from dataclasses import dataclass

import numpy as np

from evolution.algorithms.moment import Fitness, Indices
from evolution.algorithms.pareto import front_ranks
from evolution.runs.latest import latest_cases
from evolution.runs.run import Run
from evolution.studies.latest_run import open_run
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.errors import UserError


@dataclass(frozen=True, eq=False)
class Front:
    generation: int
    names: list[str]  # the objectives' formulas
    values: Fitness  # (members, objectives), combined over the cases
    ranks: Indices  # 0 on the Pareto front
    controllers: list[Controller]
    cases: list[Case]

    def describe(self, member: int) -> str:
        values = zip(self.names, self.values[member].tolist(), strict=True)
        return ", ".join(f"{name}: {value:.4g}".replace(": -", ": −") for name, value in values)


def has_front(study: Study, run: RunInfo) -> bool:
    treatment = study.treatment(run.treatment)
    return ";" in treatment.objective.rstrip("; \n") and hasattr(treatment.algorithm.state_type, "objectives")


def read_front(study: Study, run: RunInfo) -> Front:
    return front_of(open_run(study, run), run.name)


def front_of(run: Run, name: str) -> Front:
    if (objectives := getattr(run.state, "objectives", None)) is None:
        raise UserError("A front needs several objectives, parted by semicolons, and the algorithm nsga2 or ga.")
    now = run.now
    values = np.column_stack([now.combine(each) for each in np.moveaxis(objectives, 2, 0)])
    controllers = [
        Controller(f"{name}, generation {now.generation}, member {i}", run.task, run.treatment.network, genome)
        for i, genome in enumerate(run.genomes(), 1)
    ]
    names = [formula.text for formula in run.objective.formulas]
    return Front(now.generation, names, values, front_ranks(values), controllers, latest_cases(run))
