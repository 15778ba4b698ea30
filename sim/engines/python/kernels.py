"""The one step of a network that plain Python needs. It is the same code that the fast engines run."""

import numpy as np
from numpy.typing import NDArray

from sim.kernel_cache import KernelSet
from sim.lanes import WIDTH, Memory, allocate, entry, splat
from sim.networks.forward import NetworkState, forward
from sim.networks.noise import impair
from sim.networks.packing import Packed, PackedNetworks, pack
from sim.networks.sensing import note_sensors
from sim.networks.shapes import Linear

KERNELS = KernelSet("networks", ("networks", "engines/python/kernels.py"), f"{__name__}:warm_up")
FAULTS = ("sensor_noise", "dead_sensor", "wipe_memory", "dead_neuron")


@entry(KERNELS)
def _step(
    inputs: int,
    actuators: int,
    choice: int,
    layers: NDArray[np.void],
    weights: NDArray[np.float32],
    wiring: NDArray[np.int32],
    starts: NDArray[np.int64],
    lanes: NDArray[np.int64],
    values: NDArray[np.float32],
    sensors: Memory,
    outputs: Memory,
    moments: Memory,
    faults: NDArray[np.float32],
    seed: int,
    step: int,
) -> bool:
    """Whether all is finite. It takes no tuples, as Numba needs longer to check one than a small network to run."""
    lanes[1, 0] = faults[3]
    impair(sensors, 0, values[0], seed, step * inputs, (faults[0], faults[1], faults[2]))
    if len(moments):
        note_sensors(sensors, splat(step + 1.0), moments)
    networks = PackedNetworks(inputs, actuators, choice, layers, weights, wiring, starts)
    forward(networks, NetworkState(lanes[0], lanes[1], values), sensors, outputs)
    total = 0.0
    for row in range(len(sensors)):
        total += sensors[row, 0]
    for row in range(len(outputs)):
        total += outputs[row, 0]
    return total * 0.0 == 0.0


class LoneNetwork:
    """One of the packed networks, in the first lane. Fill `sensors` and `faults`, call `step`, and read `outputs`."""

    def __init__(self, packed: Packed, genome: int, sensing: bool = False) -> None:
        lanes, values = np.full((2, WIDTH), -1), allocate(WIDTH, packed.values)
        lanes[0, 0] = genome
        inputs, outputs = packed.networks.inputs, packed.networks.outputs
        memories = allocate(inputs), allocate(outputs), allocate(sensing * (1 + 2 * inputs))
        self.sensors, self.outputs, self.moments = (memory[:, 0] for memory in memories)
        self.values, self.faults = values[0], np.array([0, -1, 0, -1], np.float32)
        self._arguments = (*packed.networks, lanes, values, *memories, self.faults)

    def step(self, seed: int, step: int) -> bool:
        return _step(*self._arguments, seed, step)


def warm_up() -> None:
    LoneNetwork(pack(Linear(), np.zeros((1, 2), np.float32), 1, 1), 0).step(0, 0)
