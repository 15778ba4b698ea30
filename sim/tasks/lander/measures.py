"""What each flight reports. Those at first contact are of the step before it, or of the last if there was none."""

from sim.task import Measure

STAGES = ("Hover", "Stabilise", "Orient", "Land")

EARNINGS = {
    "reward": Measure("Gymnasium's own score.", usual=(-400, 320)),
    "on_pad": Measure("1 if it came to rest between the flags, and otherwise 0.", usual=(0, 1)),
    **{f"stage_{number}": Measure(f"The bonus of the stage {name}.") for number, name in enumerate(STAGES, 1)},
}
MEASURES = EARNINGS | {
    "energy": Measure(
        "Fuel, as Gymnasium charges it: 0.3 a step for the main thruster, and 0.03 for a side.", "", (0, 150)
    ),
    "final_x": Measure("How far right of the pad's middle it ended.", "m", (-10, 10)),
    "final_y": Measure("How far above its height at rest on the pad it ended.", "m", (-2, 10)),
    "contact_time": Measure("When it first touched the ground.", "s", (0, 20)),
    "contact_x": Measure("How far right of the pad's middle it first touched the ground.", "m", (-10, 10)),
    "contact_y": Measure("Its height at first contact, as for final_y.", "m", (-2, 4)),
    "contact_speed": Measure("Its speed at first contact.", "m/s", (0, 15)),
    "contact_angle": Measure("Its tilt at first contact. Positive is anticlockwise.", "rad", (-1.5, 1.5)),
    # The axes of pyribs's lunar-lander tutorial.
    "impact_x": Measure("Gymnasium's x when a leg first touched, or else at the end.", usual=(-1, 1)),
    "impact_vy": Measure("Gymnasium's y velocity when a leg first touched, or else its least.", usual=(-3, 0)),
}
