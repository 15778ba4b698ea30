"""The commands that take controllers."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from evolution.commands.display import counted, progress_display, say
from evolution.commands.options import (
    Cores,
    ObstacleOption,
    Overwrite,
    Plugins,
    load_plugins,
    read_assignments,
    read_pair,
    read_value,
)
from evolution.papers.options import Body, Thrusters, Walls
from sim.errors import UserError

TaskOption = Annotated[
    str | None, Option("--task", metavar="TASK", help="For neat-python's JSON: its task, as a design would give it.")
]
SOURCES = "A shipped controller's name, a controller file, a study, or another program's file."


def evaluate(
    controllers: Annotated[list[str], Argument(metavar="CONTROLLERS", help=SOURCES)],
    engine: Annotated[str | None, Option(metavar="NAME", help="The default is the controller's.")] = None,
    body: Body = None,
    obstacle: ObstacleOption = None,
    walls: Walls = None,
    jitter: Annotated[int, Option(metavar="N", help="Repeat each case from N slightly moved starts.")] = 0,
    seed: Annotated[int, Option(metavar="N", help="Draws those starts.")] = 0,
    seeds: Annotated[
        str | None, Option(metavar="FIRST:END", help="Gymnasium's own episodes. The default is 0:100.")
    ] = None,
    thruster: Thrusters = None,
    knob: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Set any slider of the inspector. Repeatable.")
    ] = None,
    perturbation: Annotated[Path | None, Option(metavar="FILE", help="A perturbation saved by the inspector.")] = None,
    cases: Annotated[
        Literal["validation", "test"] | None,
        Option(case_sensitive=False, help="Those that chose the champion, or those of its test score in Results."),
    ] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting of the task. Repeatable.")
    ] = None,
    objective: Annotated[
        str | None, Option(metavar="FORMULA", help="Add a column for this formula over the measures.")
    ] = None,
    task: TaskOption = None,
    workers: Cores = None,
    plugins: Plugins = None,
) -> None:
    """Score controllers, and print a CSV row for each episode."""
    from evolution.papers.shorthands import read_walls, thruster_knobs, trial_of
    from evolution.studies.evaluation import Evaluation, load_controllers
    from evolution.studies.export import write_csv
    from evolution.studies.perturbations import read_case

    load_plugins(plugins)
    trial = trial_of(
        engine=engine,
        body=body,
        obstacle=obstacle,
        objective=objective,
        settings=read_assignments(assignments),
        walls=None if walls is None else read_walls(walls),
        jitter=jitter,
        seed=seed,
        seeds=None if seeds is None else _read_seeds(seeds),
        cases=cases,
        knobs=read_assignments(knob, "--knob") | thruster_knobs(read_assignments(thruster, "--thruster")),
        perturbation=read_case(perturbation) if perturbation else None,
    )
    loaded = [each for source in controllers for each in load_controllers(source, task and read_value(task))]
    evaluation = Evaluation(loaded, trial)
    for note in evaluation.notes():
        say(note)
    episodes = counted(evaluation.episodes, "episode")
    with progress_display() as show:

        def watch(share: float) -> None:
            show(
                "Scoring" if all(task.compiled() for task in evaluation.tasks) else "Compiling kernels", share, episodes
            )

        rows = evaluation.rows(workers, watch)
        shown = list(rows) if sys.stdout.isatty() else None  # on one terminal, rows would run through the bar
        if shown is None:
            write_csv(sys.stdout, evaluation.header, rows)
    if shown is not None:
        write_csv(sys.stdout, evaluation.header, shown)


def convert(
    controller: Annotated[str, Argument(metavar="CONTROLLER", help=SOURCES)],
    out: Annotated[Path, Option(metavar="FILE", help="The controller file to create.")],
    task: TaskOption = None,
    overwrite: Overwrite = False,
) -> None:
    """Save one controller, such as a genome that neat-python exported, as a controller file."""
    from evolution.studies.evaluation import load_controllers
    from evolution.studies.export import save_controller

    if len(found := load_controllers(controller, task and read_value(task))) > 1:
        raise UserError(f"{controller} holds {len(found):,} controllers. Save one from the window, or export a study.")
    save_controller(found[0], out, overwrite)
    say(f"Saved {out}.")


def _read_seeds(text: str) -> range:
    first, end = read_pair(text, ":", "--seeds", "0:100")
    if not 0 <= first < end:
        raise UserError(f'--seeds is "{text}", but FIRST must be at least 0, and END, which is left out, above it.')
    return range(first, end)
