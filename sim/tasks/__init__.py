"""The built-in tasks. Each registers itself when its module is imported."""

BUILT_IN = ("sim.tasks.quadruped.task", "sim.tasks.lander.task", "sim.tasks.robot.task", "sim.tasks.gymnasium.task")
USUAL = "wall"
