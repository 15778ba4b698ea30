"""What is being inspected: a controller, what is done to it, and the episodes that follow. Widgets only show this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from app.kit.jobs import Jobs
from app.replay.clock import Clock
from app.replay.describing import knobs_in
from app.replay.task_views import view_of
from sim.cases import Case, Change, Knob
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.pluggable import require_plugins
from sim.results import Replay
from sim.task import Task
from sim.workers import Workers


@dataclass(frozen=True, eq=False)
class Episode:
    """A controller's replay, and its ghost: a pinned episode, or else the same start undisturbed, if anything was."""

    controller: Controller
    replay: Replay
    ghost: Replay | None = None
    ghost_is_pinned: bool = False  # so it may be another controller's


def _value(knob: Knob, step: int, changes: Sequence[Change]) -> float:
    earliest = step if knob.momentary else 0
    made = {
        change.step: change.value for change in changes if change.knob == knob.name and earliest <= change.step <= step
    }
    return made[max(made)] if made else knob.neutral


def _same_robot(one: Task, other: Task) -> bool:
    """Whether one's frames can be drawn, and timed, as the other's."""
    alike = (one.label, one.time_step, one.outcomes) == (other.label, other.time_step, other.outcomes)
    return alike and all(
        getattr(one, name) == getattr(other, name) for name in one.robot_settings if "sensors" not in name
    )


class Inspection(QObject):
    """Every edit simulates again in the background, and drops whatever was under way. Call `shutdown` when done."""

    controller_changed = Signal()  # the controller or its engine; `replay` is None until `replayed`
    case_changed = Signal()
    rival_changed = Signal()
    replayed = Signal()  # `episodes` is new, or is empty after a failure
    activity_changed = Signal(str)  # what is being waited for; it comes from the background thread
    failed = Signal(str)

    def __init__(self, parent: QObject | None = None, ghosts: bool = True) -> None:
        super().__init__(parent)
        self.controller: Controller | None = None  # its task names the engine
        self.rival: Controller | None = None  # shown beside it, in the same case
        self.undisturbed = Case()  # the task's showcase, with the chosen seed
        self.changes: tuple[Change, ...] = ()
        self.episodes: tuple[Episode, ...] = ()  # the last results: the controller's, then the rival's
        self.pinned: Episode | None = None  # the ghost, whatever else is changed
        self.clock = Clock(self)
        self.jobs = Jobs(self, cores=1)
        self.jobs.failed.connect(self._fail)
        self._ghosts = ghosts
        self._both_engines = False  # the rival is the controller itself, and follows it
        self._prepared: set[tuple[str, str]] = set()

    @property
    def case(self) -> Case:
        return self.undisturbed.changed(*self.changes)

    @property
    def episode(self) -> Episode | None:
        """The last result, if it belongs to `controller`."""
        return next((episode for episode in self.episodes[:1] if episode.controller is self.controller), None)

    @property
    def replay(self) -> Replay | None:
        return self.episode.replay if self.episode else None

    @property
    def ghost(self) -> Replay | None:
        return self.episode.ghost if self.episode else None

    @property
    def knobs(self) -> dict[str, Knob]:
        """Those that act in the present case, labelled for it."""
        assert self.controller
        return knobs_in(self.controller.task, self.case)

    def value(self, knob: str, step: int = 0) -> float:
        """What a knob is set to at a step."""
        assert self.controller
        return _value(self.controller.task.knobs[knob], step, (*self.undisturbed.changes, *self.changes))

    def show_controller(self, controller: Controller) -> None:
        """Another controller of the same kind of task meets the same changes and the same rival."""
        before, self.controller = self.controller, controller
        if before is None or before.task.label != controller.task.label:
            self.undisturbed, self.changes = controller.task.showcase(), ()
            self.rival, self._both_engines = None, False
            self.clock.seek(0)
        elif before.task.showcase() != controller.task.showcase():
            self.undisturbed = controller.task.showcase().replace(seed=self.undisturbed.seed)
        knobs = controller.task.knobs  # it may have fewer sensors, or other motors
        self.changes = tuple(
            change
            for change in self.changes
            if (knob := knobs.get(change.knob)) and knob.low <= change.value <= knob.high
        )
        if self.pinned and not _same_robot(self.pinned.controller.task, controller.task):
            self.pinned = None
        if self._both_engines:
            self.rival = self._on_other_engine()
        self._simulate()
        self.controller_changed.emit()
        self.rival_changed.emit()
        self.case_changed.emit()

    def set_engine(self, engine: str) -> None:
        assert self.controller
        if self.rival:
            self.rival = self.rival.on_engine(engine)
        self.show_controller(self.controller.on_engine(engine))

    def compare(self, rival: Controller | None, both_engines: bool = False) -> None:
        assert self.controller
        if rival and rival.task.label != self.controller.task.label:
            raise UserError(
                f'"{rival.name}" is for the {rival.task.label} task, so it cannot be compared with a controller of '
                f"the {self.controller.task.label} task."
            )
        self.rival, self._both_engines = rival, both_engines
        self._simulate()
        self.rival_changed.emit()

    def pin(self, episode: Episode | None) -> None:
        """Make an episode the ghost. With None, the ghost is the undisturbed one again."""
        self.pinned = episode
        self._simulate()

    def compare_engines(self) -> None:
        self.compare(self._on_other_engine(), both_engines=True)

    def set_knobs(self, values: Mapping[str, float], step: int = 0) -> None:
        """Set knobs from a step on. One that is put back to what it would be anyway loses its change."""
        assert self.controller
        knobs = self.controller.task.knobs
        changes = [change for change in self.changes if change.knob not in values or change.step != step]
        for knob, value in values.items():
            if value != _value(knobs[knob], step, (*self.undisturbed.changes, *changes)):
                changes.append(Change(knob=knob, value=value, step=step))
        if set(changes) != set(self.changes):
            self.set_case(Case(seed=self.undisturbed.seed, changes=tuple(changes)))

    def remove(self, *changes: Change) -> None:
        gone = set(changes)
        self.set_case(Case(seed=self.undisturbed.seed, changes=tuple(c for c in self.changes if c not in gone)))

    def reset(self) -> None:
        self.remove(*self.changes)

    def set_seed(self, seed: int | None) -> None:
        if seed != self.undisturbed.seed:
            self.set_case(Case(seed=seed, changes=self.changes))

    def set_case(self, case: Case) -> None:
        """Take a case's seed and changes. Raises `UserError`, and changes nothing, if the task cannot run it."""
        assert self.controller
        self.controller.task.check(case)
        self.undisturbed = self.undisturbed.replace(seed=case.seed)
        self.changes = tuple(change for change in case.changes if change not in self.undisturbed.changes)
        self._simulate()
        self.case_changed.emit()

    def shutdown(self) -> None:
        self.clock.pause()
        self.jobs.shutdown()

    def _on_other_engine(self) -> Controller:
        assert self.controller
        task = self.controller.task
        return self.controller.on_engine(next((name for name in task.engines if name != task.engine), task.engine))

    def _ghost_case(self) -> Case:
        """A person who takes the controls flies against the controller in the same conditions."""
        assert self.controller
        cockpit = view_of(self.controller.task).cockpit
        unflown = [change for change in self.changes if not cockpit or change.knob != cockpit.knob]
        return self.undisturbed.changed(*unflown) if len(unflown) < len(self.changes) else self.undisturbed

    def _simulate(self) -> None:
        controllers = [controller for controller in (self.controller, self.rival) if controller]
        ghost_case = self._ghost_case() if self._ghosts and self.changes else None
        known = [
            (e.controller, r) for e in self.episodes for r in (e.replay, None if e.ghost_is_pinned else e.ghost) if r
        ]
        flown = ghost_case not in (None, self.undisturbed)
        pinned = None if flown else self.pinned
        self.jobs.submit(partial(self._run, controllers, self.case, pinned or ghost_case, known), self._show)

    def _run(
        self,
        controllers: list[Controller],
        case: Case,
        ghost: Episode | Case | None,
        known: list[tuple[Controller, Replay]],
        workers: Workers,
    ) -> tuple[Episode, ...]:
        def replay(controller: Controller, case: Case) -> Replay:
            for owner, found in known:
                if owner is controller and found.case == case:
                    return found
            require_plugins(task := controller.task)
            if (task.kind, task.engine) not in self._prepared:
                first_use = "Compiling the engine. This happens only once."
                self.activity_changed.emit("Loading the engine…" if task.compiled() else first_use)
                task.prepare(workers)
                self._prepared.add((task.kind, task.engine))
            self.activity_changed.emit(f"Simulating on {task.engine}…")
            return task.replay(controller.network, controller.genome, case, workers, view_of(task).scene.wants_pictures)

        def ghost_of(controller: Controller) -> Replay | None:
            if isinstance(ghost, Episode):
                return ghost.replay if _same_robot(ghost.controller.task, controller.task) else None
            return replay(controller, ghost) if ghost else None

        return tuple(
            Episode(each, replay(each, case), ghost_of(each), isinstance(ghost, Episode)) for each in controllers
        )

    def _show(self, episodes: tuple[Episode, ...]) -> None:
        self.episodes = episodes
        self.replayed.emit()
        if episodes:
            steps = max(replay.steps for e in episodes for replay in (e.replay, e.ghost) if replay)
            self.clock.set_length(steps, episodes[0].controller.task.time_step)

    def _fail(self, message: str) -> None:
        self._show(())
        self.clock.set_length(0, self.clock.time_step)
        self.failed.emit(message)
