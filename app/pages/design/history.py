"""A design's earlier states, for undo and redo."""

from dataclasses import dataclass

from app.pages.design.plan import Plan

MOST_STEPS = 200


@dataclass(frozen=True)
class Step:
    plan: Plan
    treatment: int  # the one that was edited to get here
    box: object  # that was typed in, if any


class History:
    def __init__(self, plan: Plan) -> None:
        self._steps, self._place = [Step(plan.copy(), 0, None)], 0

    @property
    def can_undo(self) -> bool:
        return self._place > 0

    @property
    def can_redo(self) -> bool:
        return self._place < len(self._steps) - 1

    def note(self, plan: Plan, treatment: int, box: object) -> None:
        """Typing on in one box is one step."""
        if not plan.is_like((last := self._steps[self._place]).plan):
            goes_on = box is not None and box is last.box and not self.can_redo
            self._steps = [*self._steps[: self._place + 1 - goes_on], Step(plan.copy(), treatment, box)][-MOST_STEPS:]
            self._place = len(self._steps) - 1

    def move(self, by: int) -> tuple[Plan, int]:
        """One step back or forward: the plan, and the treatment whose change that undoes or redoes."""
        edited = self._steps[max(self._place, self._place + by)].treatment
        self._place += by
        plan = self._steps[self._place].plan.copy()
        return plan, min(edited, len(plan.treatments) - 1)
