"""From the network's outputs to torques. Both engines use this."""

from sim.lanes import WIDTH, Lanes, clamp, columns, kernel, logistic, routine
from sim.lanes.arrays import load
from sim.tasks.quadruped.scoring import add_up, joint_work
from sim.tasks.quadruped.state import Constants, Knobs, Observed
from sim.tasks.quadruped.task import MOTOR_KNOBS

FIRST_MOTOR = Knobs.row_of(MOTOR_KNOBS[0])


@routine
def drive(world: Observed) -> None:
    add_up(world)
    constants, knobs, work = world.constants, columns(world.knobs), world.totals.work
    for joint in range(len(world.angles)):
        angle = world.angles[joint]
        work += joint_work(world, joint)
        target = constants.lowest_target[joint] + constants.travel[joint] * logistic(world.outputs[joint])
        torque = pd_torque(target, angle, world.last_angles[joint], constants)
        world.targets[joint] = target
        world.torques[joint] = torque * load(knobs, (FIRST_MOTOR + joint) * WIDTH)
        world.last_angles[joint] = angle
    world.totals.work = work


@kernel
def pd_torque(target: Lanes, angle: Lanes, last_angle: Lanes, motor: Constants) -> Lanes:
    """Equation 1. Damping acts on the change per step, not per second."""
    torque = motor.spring * (target - angle) - motor.damper * (angle - last_angle)
    return clamp(torque, motor.least_torque, motor.most_torque)
