"""Where a recorded robot touches the ground and obstacles."""

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.engines.compiled.engine import simulator_of
from sim.lanes import WIDTH, allocate, as_floats
from sim.tasks.quadruped.fast.scratch import HEAD, SLOTS, World
from sim.tasks.quadruped.simulator import step_once
from sim.tasks.quadruped.state import State
from sim.tasks.quadruped.task import WallTask


def step_frames(task: WallTask, frames: NDArray[np.void]) -> NDArray[np.void]:
    """The fast engine's `World` after one step from each frame, whichever engine recorded it."""
    states = np.zeros(len(frames), State.dtype())
    states["knobs"] = frames["knobs"]
    simulator_of(task).start([Case()] * len(frames), states)
    for name in ("score", "bodies", "torques"):
        states[name] = frames[name]
    memory, worlds = allocate(World.rows()), np.empty(len(frames), World.dtype())
    for first in range(0, len(frames), WIDTH):
        some = states[first : first + WIDTH]
        State.write(memory, some)
        step_once(memory)
        as_floats(worlds)[first : first + WIDTH] = memory.T[: len(some)]
    return worlds


def contact_points(task: WallTask, frames: NDArray[np.void]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Each frame's contacts, (frames, n, 3), and the body that makes each, (frames, n), which is -1 for none."""
    touches = step_frames(task, frames)["touches"]
    group = np.arange(HEAD + 1)[:, None]
    used = np.arange(SLOTS) < touches["count"][..., None]
    bodies = np.where(group == HEAD, 0, 1 + 2 * group + (touches["contacts"]["on_shin"] > 0))
    points = np.where(used[..., None], touches["contacts"]["point"], 0)
    return points.reshape(len(frames), -1, 3), np.where(used, bodies, -1).reshape(len(frames), -1)
