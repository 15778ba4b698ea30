"""What a pilot senses, does and earns. It serves both engines."""

from sim.lanes import Lanes, Mask, dot, kernel, maximum, minimum, splat, sqrt, where
from sim.tasks.lander.craft import ACTIONS, HEIGHT, LEG_DOWN, OBSERVATIONS, PAD_EDGES, PAD_LEVEL, WIDTH
from sim.tasks.lander.frame import PilotedCraft
from sim.tasks.lander.task import LanderTask

DT = LanderTask.time_step
X, Y, X_VELOCITY, Y_VELOCITY, ANGLE, SPIN, RIGHT_LEG, LEFT_LEG = range(len(OBSERVATIONS))
NOTHING, LEFT, MAIN, RIGHT = range(len(ACTIONS))
LANDED, CRASHED, OUT_OF_BOUNDS, TIMED_OUT = range(len(LanderTask.outcomes) - 1)
MAIN_FUEL, SIDE_FUEL = 0.3, 0.03  # reward lost in a step, however weak the thruster


@kernel
def observe(flight: PilotedCraft) -> None:
    """Read the sensors, and score the step that led here."""
    _sense(flight)
    seen, score = flight.observation, flight.score
    landed = flight.asleep > 0.0
    lost = ~landed & ((flight.crashed > 0.0) | (abs(seen[X]) >= 1.0))
    score.done = where(landed | lost | (score.steps >= flight.rules.steps), 1.0, 0.0)
    failure = where(flight.crashed > 0.0, CRASHED, OUT_OF_BOUNDS)
    score.outcome = where(landed, LANDED, where(lost, failure, TIMED_OUT))
    x = flight.poses[0].x
    score.on_pad = where(landed & (x >= PAD_EDGES[0]) & (x <= PAD_EDGES[1]), 1.0, 0.0)

    distance = sqrt(seen[X] * seen[X] + seen[Y] * seen[Y])
    moved = score.steps > 0.0
    score.reward += where(moved, where(landed, 100.0, where(lost, -100.0, _reward(flight, distance))), 0.0)
    _pay_stages(flight, where(moved, flight.distance - distance, 0.0), moved & ~lost, landed)
    flight.distance = distance
    _measure(flight)
    _measure_impact(flight)

    behavioural = score.stage_1
    for stage, bonus in ((2, score.stage_2), (3, score.stage_3), (4, score.stage_4)):
        behavioural += where(flight.rules.last_stage >= stage, bonus, 0.0)
    score.fitness = where(flight.rules.by_reward > 0.0, score.reward, behavioural)


@kernel
def act(flight: PilotedCraft) -> None:
    """Fire the thruster whose output is largest; the first, in a tie."""
    knobs, action, best = flight.knobs, splat(NOTHING), flight.outputs[NOTHING]
    for other in (LEFT, MAIN, RIGHT):
        action = where(flight.outputs[other] > best, other, action)
        best = maximum(best, flight.outputs[other])
    action = where(flight.score.done > 0.0, NOTHING, where(knobs.manual >= 0.0, knobs.manual, action))
    flight.action = action
    flight.power[0] = where(action == LEFT, knobs.thruster_left, 0.0)
    flight.power[1] = where(action == MAIN, knobs.thruster_main, 0.0)
    flight.power[2] = where(action == RIGHT, knobs.thruster_right, 0.0)


@kernel
def _sense(flight: PilotedCraft) -> None:
    seen, hull = flight.observation, flight.poses[0]
    seen[X] = (hull.x - WIDTH / 2) * (2 / WIDTH)
    seen[Y] = (hull.y - (PAD_LEVEL + LEG_DOWN)) * (2 / HEIGHT)
    seen[X_VELOCITY] = flight.velocity.x * (WIDTH / 2 * DT)
    seen[Y_VELOCITY] = flight.velocity.y * (HEIGHT / 2 * DT)
    seen[ANGLE] = hull.z
    seen[SPIN] = flight.spin * (20 * DT)
    seen[RIGHT_LEG], seen[LEFT_LEG] = flight.on_ground[0], flight.on_ground[1]
    for i in range(len(seen)):
        flight.sensors[i] = seen[i]


@kernel
def _reward(flight: PilotedCraft, distance: Lanes) -> Lanes:
    """Gymnasium's reward for a step that does not end the episode: the rise in its potential, less fuel."""
    seen, before = flight.observation, flight.shaping
    speed = sqrt(seen[X_VELOCITY] * seen[X_VELOCITY] + seen[Y_VELOCITY] * seen[Y_VELOCITY])
    flight.shaping = 10.0 * (seen[RIGHT_LEG] + seen[LEFT_LEG]) - 100.0 * (distance + speed + abs(seen[ANGLE]))
    return flight.shaping - before - _fuel(flight)


@kernel
def _fuel(flight: PilotedCraft) -> Lanes:
    return where(flight.action == MAIN, MAIN_FUEL, where(flight.action == NOTHING, 0.0, SIDE_FUEL))


@kernel
def _measure(flight: PilotedCraft) -> None:
    """A contact is measured at the step before it, as the step that finds it has already slowed the craft."""
    score, hull = flight.score, flight.poses[0]
    score.energy += _fuel(flight)
    score.final_x, score.final_y = hull.x - WIDTH / 2, hull.y - (PAD_LEVEL + LEG_DOWN)
    flight.has_touched += flight.on_ground[0] + flight.on_ground[1] + flight.crashed
    aloft = flight.has_touched == 0.0
    score.contact_time = where(aloft, score.steps * DT, score.contact_time)
    score.contact_x = where(aloft, score.final_x, score.contact_x)
    score.contact_y = where(aloft, score.final_y, score.contact_y)
    score.contact_angle = where(aloft, hull.z, score.contact_angle)
    score.contact_speed = where(aloft, sqrt(dot(flight.velocity, flight.velocity)), score.contact_speed)


@kernel
def _measure_impact(flight: PilotedCraft) -> None:
    score, seen, aloft = flight.score, flight.observation, flight.legs_have_touched == 0.0
    flight.legs_have_touched += flight.on_ground[0] + flight.on_ground[1]
    fastest = where(score.steps > 1.0, minimum(score.impact_vy, seen[Y_VELOCITY]), seen[Y_VELOCITY])
    fastest = where(flight.crashed > 0.0, score.impact_vy, fastest)  # only Box2D slows a crash's own step
    score.impact_x = where(aloft, seen[X], score.impact_x)
    score.impact_vy = where(aloft, where(flight.legs_have_touched > 0.0, seen[Y_VELOCITY], fastest), score.impact_vy)


@kernel
def _pay_stages(flight: PilotedCraft, approach: Lanes, earns: Mask, landed: Mask) -> None:
    """Every stage's bonus is counted, whether or not it is part of fitness yet."""
    rules, score, action = flight.rules, flight.score, flight.action
    climb, angle = flight.observation[Y_VELOCITY], flight.observation[ANGLE]
    falling = climb < -rules.fall_speed
    flying = ~falling & (climb <= 0.0)
    level = abs(angle) <= rules.level_angle
    flight.state = where(flying, where(level, where(approach > 0.0, 3.0, 2.0), 1.0), 0.0)

    ungated = rules.gated == 0.0
    correcting = action == where(angle > 0.0, RIGHT, LEFT)
    hover = where(flying, rules.stage_bonus, where(falling & (action == MAIN), rules.effort_bonus, 0.0))
    stabilise = where(level, rules.stage_bonus, where(correcting, rules.effort_bonus, -rules.tilt_penalty))
    score.stage_1 += where(earns, hover, 0.0)
    score.stage_2 += where(earns & (ungated | flying), stabilise, 0.0)
    score.stage_3 += where(earns & (ungated | flying & level), rules.approach_bonus * maximum(approach, 0.0), 0.0)
    # Landing also pays all that hovering to the end would have, so that it is never better to wait.
    forgone = 2.0 * rules.stage_bonus * (rules.steps - score.steps)
    score.stage_4 = where(landed, forgone + rules.landing_bonus * (0.5 + 0.5 * score.on_pad), 0.0)
