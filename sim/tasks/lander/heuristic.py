"""Gymnasium's own pilot, as a network, so that it runs, is drawn and is perturbed like any other controller.

Its rule picks the largest of (0.05, turn, lift, -turn), where `turn` and `lift` are piecewise linear in the
observation. One layer of ReLUs can therefore hold it exactly.
"""

import numpy as np

from sim.controllers.controller import Controller
from sim.networks.shapes import FeedForward
from sim.tasks.lander.task import LanderTask

MAX_TILT = 0.4  # rad
DEAD_BAND = 0.05
SILENCE = 1000  # a weight from the leg flags that no observation can outweigh


def heuristic() -> Controller:
    x, y, x_velocity, y_velocity, angle, spin, right_leg, left_leg, one = np.eye(9)
    in_flight = -SILENCE * (right_leg + left_leg)
    wanted_tilt = 0.5 * x + x_velocity
    steady = -0.5 * angle - spin
    units = [  # each unit's sum, then its weight in `turn` and in `lift`
        (wanted_tilt + MAX_TILT * one + in_flight, 0.5, 0),  # these three clamp the wanted tilt
        (wanted_tilt - MAX_TILT * one + in_flight, -0.5, 0),
        (MAX_TILT * one + in_flight, -0.5, 0),
        (steady + in_flight, 1, 0),
        (-steady + in_flight, -1, 0),
        (x + in_flight, 0, 0.275),  # stay higher when further from the pad
        (-x + in_flight, 0, 0.275),
        (y + in_flight, 0, -0.5),
        (-y + in_flight, 0, 0.5),
        (y_velocity, 0, -0.5),
        (-y_velocity, 0, 0.5),
    ]
    hidden = np.column_stack([total for total, _, _ in units])
    output = np.array([*((0, turn, lift, -turn) for _, turn, lift in units), (DEAD_BAND, 0, 0, 0)])
    return Controller(
        "heuristic",
        LanderTask(leg_inputs=True).stock(),
        FeedForward(layers=(len(units),), activation="relu", bias=True),
        np.concatenate((hidden.ravel(), output.ravel()), dtype=np.float32),
    )
