"""How the command line declares the papers' shorthands. Importing this is quick."""

from typing import Annotated

from typer import Option

Body = Annotated[str | None, Option(metavar="paper|authors-2022", help="The default is the controller's.")]
Walls = Annotated[str | None, Option(metavar="M,M,...", help="In metres. The default is the paper's 100.")]
Thrusters = Annotated[
    list[str] | None, Option(metavar="left=0.35", help="Scale the left, main or right thruster. Repeatable.")
]
