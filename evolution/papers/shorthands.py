"""The options of `evaluate` that speak of one paper's task. Each is short for a knob or a setting."""

from collections.abc import Sequence
from typing import Any

from evolution.studies.evaluation import Trial
from sim.errors import UserError

THRUSTERS = ("left", "main", "right")


def trial_of(
    walls: Sequence[float] | None = None, body: str | None = None, obstacle: str | None = None, **fields: Any
) -> Trial:
    """`walls` are heights in metres, and `body` is a variant of the quadruped's. The rest are `Trial`'s fields."""
    if walls is not None:
        fields["along"] = "wall_height", walls
    named = {path: value for path, value in (("body.variant", body), ("obstacle", obstacle)) if value}
    fields["settings"] = {**fields.get("settings", {}), **named}
    return Trial(**fields, spelling={"wall_height": "walls", "body.variant": "body"})


def read_walls(text: str) -> list[float]:
    try:
        walls = [float(word) for word in text.split(",")]
    except ValueError:
        raise UserError(f'--walls is "{text}", but must be heights in metres, as in 0.02,0.05.') from None
    if wrong := [wall for wall in walls if not 0 <= wall <= 1]:
        raise UserError(f"--walls has {wrong[0]:g}, but each must be from 0 to 1. They are in metres: 20 mm is 0.02.")
    return walls


def thruster_knobs(powers: dict[str, Any]) -> dict[str, Any]:
    if wrong := [name for name in powers if name.lower() not in THRUSTERS]:
        raise UserError(f'--thruster names "{wrong[0]}", but must name one of: {", ".join(THRUSTERS)}.')
    return {f"thruster_{name.lower()}": power for name, power in powers.items()}
