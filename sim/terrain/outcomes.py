"""How an attempt to reach a target beyond an obstacle can end."""

from sim.task import Outcome

# From the best to the worst. The middle four say where the robot was when its time ran out.
OUTCOMES = (
    Outcome("reached target", success=True),
    Outcome("passed obstacle"),
    Outcome("stuck on obstacle"),  # the centre of some part is past its near side
    Outcome("stopped at obstacle"),
    Outcome("did not reach obstacle"),
    Outcome("missed target"),  # where there is no obstacle
    Outcome("fell over"),
    Outcome("diverged"),
)
ARRIVED, PASSED, STUCK, STOPPED, SHORT, MISSED, FELL, FLUNG = range(len(OUTCOMES))
