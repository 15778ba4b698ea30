"""A task's settings as the table that `sensing` reads, and its frames as others see them."""

from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from sim.engines.compiled.simulator import laid_over, restated
from sim.tasks.robot.knobs import contact_measure, motor_knob
from sim.tasks.robot.model.anatomy import Root
from sim.tasks.robot.model.compiling import posed
from sim.tasks.robot.standard import Marker
from sim.tasks.robot.state import Frame, Marking, Observed
from sim.tasks.robot.task import RobotTask


def marking_of(task: RobotTask) -> NDArray[np.void]:
    anatomy, rules, model = task.anatomy, task.rules, task.mj_model
    axes = posed(model, anatomy.rest).xmat[anatomy.trunk].reshape(3, 3)
    x_slide = int(model.jnt_axis[0, 0] == 0)
    slides = (model.qpos0[x_slide], 0, model.qpos0[1 - x_slide]) if anatomy.root == "planar" else 0
    values = {
        "root": get_args(Root).index(anatomy.root),
        "x_slide": x_slide,
        "root_offset": model.body_pos[anatomy.trunk] - slides,
        "rest_up": axes[2],
        "rest_ahead": axes[0],
        "speeds": model.nv,
        "motor_count": model.nu,
        "foot_count": len(anatomy.feet),
        "sensor_count": len(task.sensor_list),
        "feels": any(sensor.field not in ("qpos", "qvel", "feet") for sensor in task.sensor_list),
        "has_target": task.goal == "target",
        "marker": get_args(Marker).index(rules.marker),
        "period": task.time_step,
        "per_metre": rules.speed_weight / task.time_step,
        "alive_bonus": rules.alive_bonus,
        "control_cost": rules.control_cost,
        "lowest": rules.heights[0],
        "highest": rules.heights[1],
        "max_tilt": rules.max_tilt,
        "max_speed": rules.max_speed,
        "length": anatomy.length,
        "scale": task.scale,
        "target_distance": task.target(0)[0],
        "target_radius": task.target(0)[2],
    }
    table = np.zeros((), Marking.dtype())
    for name, value in values.items():
        table[name] = value
    for i, sensor in enumerate(task.sensor_list):
        table["sensors"][i] = Observed.row_of(sensor.field) + sensor.item, sensor.limit
    for i, motor in enumerate(anatomy.motors):
        span = 1.0 if task.standard else max(motor.high - motor.rest, motor.rest - motor.low)
        table["motors"][i] = motor.rest, span, 1 / span, motor.low, motor.high
    return table


def shown_frame(task: RobotTask) -> np.dtype[np.void]:
    anatomy, frame = task.anatomy, Frame.dtype()
    feet, motors = len(anatomy.feet), len(anatomy.motors)
    counts = {"qpos": len(anatomy.positions), "qvel": len(anatomy.speeds), "feet": feet}
    counts |= dict.fromkeys(("outputs", "controls", "torques"), motors)
    measures = ("steps", "fitness", "outcome", "done", *task.extras)
    return restated(
        frame,
        score=_named(frame["score"], "contacts", [contact_measure(foot.name) for foot in anatomy.feet], measures),
        knobs=_named(frame["knobs"], "motors", [motor_knob(motor.name) for motor in anatomy.motors], task.knobs),
        **{name: (np.float32, (count,)) for name, count in counts.items()},
    )


def _named(record: np.dtype[np.void], row: str, names: list[str], kept: Any) -> np.dtype[np.void]:
    """With a field for each item of `row`, and only the fields that are `kept`."""
    fields: Any = dict(record.fields or {})
    fields |= {name: (np.float32, fields[row][1] + 4 * i) for i, name in enumerate(names)}
    return laid_over(record, {name: field for name, field in fields.items() if name in kept})
