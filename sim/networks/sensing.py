"""The mean and spread of what each lane's controller senses during an episode."""

from sim.lanes import WIDTH, Lanes, Memory, kernel
from sim.lanes.arrays import load, store


@kernel
def note_sensors(sensors: Memory, readings: Lanes, moments: Memory) -> None:
    """`moments` is the count of readings, each sensor's mean, then each one's sum of squared departures from that.

    This is Welford's update, which leaves a constant sensor with no spread at all.
    """
    store(moments, 0, readings)
    share = 1.0 / readings
    for i in range(len(sensors)):
        means, squares = (1 + i) * WIDTH, (1 + len(sensors) + i) * WIDTH
        value, mean = load(sensors, i * WIDTH), load(moments, means)
        moved = mean + (value - mean) * share
        store(moments, means, moved)
        store(moments, squares, load(moments, squares) + (value - mean) * (value - moved))
