"""Faults in a controller, which every task offers."""

from functools import cache

from sim.cases import Knob
from sim.networks.graph import MAX_NODES

GROUP = "Controller"


@cache
def fault_knobs(sensors: tuple[str, ...]) -> tuple[Knob, ...]:
    return (
        Knob(
            "sensor_noise",
            "Sensor noise",
            "The standard deviation of the noise added to every sensor, in its own unit.",
            neutral=0,
            low=0,
            high=10,
            usual=(0, 0.5),
            group=GROUP,
        ),
        Knob(
            "dead_sensor",
            "Dead sensor",
            "A sensor that reads zero.",
            neutral=-1,
            low=-1,
            high=len(sensors) - 1,
            choices=("none", *sensors),
            group=GROUP,
        ),
        Knob(
            "dead_neuron",
            "Dead neuron",
            "A hidden neuron whose output is zero, counted from 0 through the layers; -1 is none.",
            neutral=-1,
            low=-1,
            high=MAX_NODES - 1,
            choices=("none", *map(str, range(MAX_NODES))),
            group=GROUP,
        ),
        Knob(
            "wipe_memory",
            "Wipe memory",
            "Reset a recurrent network to its first state.",
            neutral=0,
            low=0,
            high=1,
            choices=("no", "yes"),
            momentary=True,
            group=GROUP,
        ),
    )
