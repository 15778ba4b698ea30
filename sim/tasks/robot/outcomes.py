"""How a run forward can end."""

from sim.task import Outcome

RUN_OUTCOMES = (
    Outcome("ran", success=True),  # it stayed up, and went at least its own length
    Outcome("made no headway"),
    Outcome("fell over"),
    Outcome("diverged"),
)
RAN, STAYED, TOPPLED, BLEW_UP = range(len(RUN_OUTCOMES))
