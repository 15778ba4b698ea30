"""The evaluate command."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from evolution.commands.display import counted, progress_display
from evolution.commands.options import Cores, read_assignments, read_pair
from sim.errors import UserError

THRUSTERS = ("left", "main", "right")


def evaluate(
    controllers: Annotated[
        list[str],
        Argument(
            metavar="CONTROLLERS",
            help="A shipped champion's name, heuristic, a controller file, a study, or an authors' population.",
        ),
    ],
    engine: Annotated[str | None, Option(metavar="fast|ode|gymnasium", help="The default is the controller's.")] = None,
    body: Annotated[str | None, Option(metavar="paper|authors-2022", help="The default is the controller's.")] = None,
    walls: Annotated[str | None, Option(metavar="M,M,...", help="In metres. The default is the paper's 100.")] = None,
    jitter: Annotated[int, Option(metavar="N", help="Repeat each wall from N slightly moved starts.")] = 0,
    seed: Annotated[int, Option(metavar="N", help="Draws those starts.")] = 0,
    seeds: Annotated[
        str | None, Option(metavar="FIRST:END", help="Stock LunarLander-v3 episodes. The default is 0:100.")
    ] = None,
    thruster: Annotated[
        list[str] | None, Option(metavar="left=0.35", help="Scale the left, main or right thruster. Repeatable.")
    ] = None,
    knob: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Set any slider of the inspector. Repeatable.")
    ] = None,
    perturbation: Annotated[Path | None, Option(metavar="FILE", help="A perturbation saved by the inspector.")] = None,
    cases: Annotated[
        Literal["validation", "test"] | None,
        Option(case_sensitive=False, help="Use the fixed cases, and the fitness, of the controller's own task."),
    ] = None,
    workers: Cores = None,
) -> None:
    """Score controllers, and print a CSV row for each episode."""
    from evolution.studies.evaluation import Evaluation, Trial, load_controllers
    from evolution.studies.export import write_csv
    from evolution.studies.perturbations import read_case

    trial = Trial(
        engine=engine,
        body=body,
        walls=None if walls is None else _read_walls(walls),
        jitter=jitter,
        seed=seed,
        seeds=None if seeds is None else _read_seeds(seeds),
        cases=cases,
        knobs=read_assignments(knob, "--knob") | _read_thrusters(thruster),
        perturbation=read_case(perturbation) if perturbation else None,
    )
    evaluation = Evaluation([each for source in controllers for each in load_controllers(source)], trial)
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


def _read_walls(text: str) -> list[float]:
    try:
        walls = [float(word) for word in text.split(",")]
    except ValueError:
        raise UserError(f'--walls is "{text}", but must be heights in metres, as in 0.02,0.05.') from None
    if wrong := [wall for wall in walls if not 0 <= wall <= 1]:
        raise UserError(f"--walls has {wrong[0]:g}, but each must be from 0 to 1. They are in metres: 20 mm is 0.02.")
    return walls


def _read_seeds(text: str) -> range:
    first, end = read_pair(text, ":", "--seeds", "0:100")
    if not 0 <= first < end:
        raise UserError(f'--seeds is "{text}", but FIRST must be at least 0, and END, which is left out, above it.')
    return range(first, end)


def _read_thrusters(texts: list[str] | None) -> dict[str, Any]:
    powers = {name.lower(): power for name, power in read_assignments(texts, "--thruster").items()}
    if wrong := [name for name in powers if name not in THRUSTERS]:
        raise UserError(f'--thruster names "{wrong[0]}", but must name one of: {", ".join(THRUSTERS)}.')
    return {f"thruster_{name}": power for name, power in powers.items()}
