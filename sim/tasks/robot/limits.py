"""How large a robot may be. Kernels have room for these, so that one set of them serves every robot."""

# On either engine
MAX_POSITIONS = 80
MAX_SPEEDS = 64
MAX_MOTORS = 48
MAX_FEET = 16
MAX_SENSORS = 176

# On the fast engine
MAX_FREEDOMS = 32
MAX_SHAPES = 64
MAX_CONTACTS = 640  # places for contacts with the ground
MAX_PAIRS = 1024  # of shapes that may touch each other
MAX_SELF_ROWS = 48  # at one time: four for each contact between parts, or one if it has no friction
BLOCK_CONTACTS = {"sphere": 3, "capsule": 6, "box": 12}  # the most that one shape has with obstacles at one time
