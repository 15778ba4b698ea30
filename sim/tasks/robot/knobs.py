"""What a case can do to a robot."""

from functools import lru_cache
from math import pi

from sim.cases import Knob
from sim.tasks.robot.model.anatomy import Anatomy, identifier


def motor_knob(name: str) -> str:
    return f"motor_{identifier(name)}"


def contact_measure(foot: str) -> str:
    return f"contact_{identifier(foot)}"


@lru_cache(maxsize=64)
def robot_knobs(anatomy: Anatomy, gravity: float, friction: float, has_target: bool) -> tuple[Knob, ...]:
    shove = float(f"{2 * anatomy.mass:.1g}")  # about 2 m/s
    shoves = {"low": -10 * shove, "high": 10 * shove, "unit": "N s", "group": "Shove", "usual": (-shove, shove)}
    bearing = Knob("bearing", "Target bearing", "Positive is to the left.", 0, -pi, pi, "rad", usual=(-pi / 2, pi / 2))
    return (
        *([bearing] if has_target else []),
        Knob("friction", "Friction", "Scales every contact's friction.", friction, 0.1, 10, "×", usual=(0.1, 2)),
        Knob(
            "gravity",
            "Gravity",
            "The pull downward.",
            gravity,
            min(0, gravity),
            max(50, gravity),
            "m/s²",
            usual=(1, 20),
        ),
        Knob("mass", "Mass", "Scales every part's mass.", 1, 0.1, 10, "×", usual=(0.5, 2)),
        *(
            Knob(motor_knob(motor.name), motor.name, "Scales this motor's force.", 1, 0, 4, "×", "Motors", usual=(0, 2))
            for motor in anatomy.motors
        ),
        *(
            Knob(f"shove_{axis}", f"Shove {axis}", "An impulse on the trunk.", 0, momentary=True, **shoves)  # type: ignore[arg-type]
            for axis in ("xz" if anatomy.root == "planar" else "xyz")
        ),
    )
