"""Scores can be compared only if their episodes were chosen and marked in the same way."""

from dataclasses import replace
from typing import Any

from sim.controllers.controller import Controller
from sim.task import Task

# Each task's settings that choose and mark episodes, as against those that shape its world and its robot.
MARKING = {
    "wall": ("max_wall", "walls", "jitter_distance", "jitter_angle"),
    "lander": (
        *("fitness", "last_stage", "steps", "start_angles", "angle_unit", "middle_angle", "side_angle"),
        *("fault_share", "faulty_thruster", "fault_power", "level_angle", "fall_speed"),
        *("stage_bonus", "effort_bonus", "tilt_penalty", "approach_bonus", "landing_bonus"),
    ),
}


def marking(task: Task) -> tuple[tuple[str, Any], ...]:
    return tuple((field, getattr(task, field)) for field in MARKING.get(task.kind, ()))


def marked_like(controller: Controller, task: Task) -> Controller:
    return replace(controller, task=controller.task.replace(**dict(marking(task))))
