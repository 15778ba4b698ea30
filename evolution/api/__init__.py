"""Evoyard from Python: everything that the commands and the window do.

A table is a dict of equally long NumPy arrays, which `pandas.DataFrame` and `polars.DataFrame` accept as it is.
"""

from evolution.api.controllers import evaluate, replay, robustness, score_genomes, traces, vector_env
from evolution.api.diversity import ancestors, archive_table, behaviour_map, lineage_table, pareto_front, recover
from evolution.api.results import (
    generations_table,
    population,
    runs_table,
    scores_table,
    selection_events,
    statistics_table,
    transfer_table,
)
from evolution.api.studies import add_tests, branch, copy, export, merge, remove_tests, report, resume, run
from evolution.plugins import load_plugin
from evolution.runs.treatment import Treatment
from evolution.studies.design.design import Design, preset_names
from evolution.studies.design.sweeps import Range, Sweep
from evolution.studies.evaluation import load_controllers
from evolution.studies.export import save_controller
from evolution.studies.hosts.estimate import estimate
from evolution.studies.hosts.runner import Runner
from evolution.studies.perturbations import read_case, save_case
from evolution.studies.study import Study
from sim.cases import Case, Change
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.workers import Workers

__all__ = [
    "Case",
    "Change",
    "Controller",
    "Design",
    "Range",
    "Runner",
    "Study",
    "Sweep",
    "Treatment",
    "UserError",
    "Workers",
    "add_tests",
    "ancestors",
    "archive_table",
    "behaviour_map",
    "branch",
    "copy",
    "estimate",
    "evaluate",
    "export",
    "generations_table",
    "lineage_table",
    "load_controllers",
    "load_plugin",
    "merge",
    "pareto_front",
    "population",
    "preset_names",
    "read_case",
    "recover",
    "remove_tests",
    "replay",
    "report",
    "resume",
    "robustness",
    "run",
    "runs_table",
    "save_case",
    "save_controller",
    "score_genomes",
    "scores_table",
    "selection_events",
    "statistics_table",
    "traces",
    "transfer_table",
    "vector_env",
]  # fmt: skip
