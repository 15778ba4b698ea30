"""Says how many runs a design has, and measures what they will cost, a moment after the last edit."""

from dataclasses import dataclass

from PySide6.QtCore import QLocale, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from app.kit.jobs import Jobs
from app.kit.widgets import column, counted, label, set_role
from app.pages.design.plan import Plan
from evolution.analysis.power import replicates_advice
from evolution.studies.design.design import Design
from evolution.studies.hosts.estimate import Estimate, estimate
from sim.errors import UserError
from sim.parsing import parse

SETTLE = 300  # ms without an edit
CAVEAT = "Timed on this machine's first generations. Episodes change length as controllers improve."


@dataclass(frozen=True)
class Checked:
    """A valid design, and what takes too long to find out in the window's thread."""

    design: Design
    variant_counts: list[int]
    advice: str


def _checked(table: dict[str, object]) -> Checked:
    design = parse(Design, table).described_truly()
    return Checked(design, design.variant_counts(), replicates_advice(design))


class Cost(QWidget):
    checked = Signal(Checked)

    def __init__(self) -> None:
        super().__init__()
        self.runs, self.note = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.note.setToolTip(CAVEAT)
        self.advice = label(role="warning", wrap=True)
        self.setLayout(column(self.runs, self.note, self.advice, gap=2))
        self.advice.hide()
        self.jobs = Jobs(self, cores=1)
        self.jobs.failed.connect(self._refuse)
        self._plan: Plan | None = None
        self._measured: tuple[Design, str] | None = None
        self._cores_busy = False
        self._timer = QTimer(self, singleShot=True, interval=SETTLE)
        self._timer.timeout.connect(self._check)

    def show_plan(self, plan: Plan) -> None:
        self._plan = plan
        self.jobs.cancel()
        if self.isVisible():
            self._timer.start()

    def set_cores_busy(self, busy: bool) -> None:
        """A trial beside a running study would slow it, and mislead."""
        was, self._cores_busy = self._cores_busy, busy
        if self._plan and was != busy:
            self.show_plan(self._plan)

    def showEvent(self, event: QShowEvent) -> None:
        self._check()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self.jobs.cancel()

    def _check(self) -> None:
        try:
            if self._plan:
                table = self._plan.table()
                self.jobs.submit(lambda _: _checked(table), self._measure)
        except UserError as error:
            self._refuse(str(error))

    def _measure(self, checked: Checked) -> None:
        self.checked.emit(checked)
        self.advice.setText(checked.advice)
        self.advice.setVisible(bool(checked.advice))
        design, treatments = checked.design, sum(checked.variant_counts)
        runs = counted(treatments * design.replicates, "run")
        factors = f"{counted(treatments, 'treatment')} × {counted(design.replicates, 'replicate')}"
        if self._measured and self._measured[0] == design:
            self._say(runs, f"{factors}\n{self._measured[1]}")
        elif self._cores_busy:
            self._say(runs, f"{factors}\nIts cost is measured once nothing is running.")
        else:
            compiled = all(treatment.task.compiled() for treatment in design.treatments)
            self._say(runs, f"{factors}\n{'Measuring its cost' if compiled else 'Compiling kernels, once only'}…")
            self.jobs.submit(lambda workers: estimate(design, watch=workers.watch), lambda e: self._keep(checked, e))

    def _keep(self, checked: Checked, cost: Estimate) -> None:
        size = QLocale.c().formattedDataSize(
            cost.bytes, int(cost.bytes >= 1e9), QLocale.DataSizeFormat.DataSizeSIFormat
        )
        self._measured = (
            checked.design,
            f"{cost.duration.capitalize()} on {counted(cost.cores, 'core')}\nAbout {size} on disk",
        )
        self._measure(checked)

    def _refuse(self, problem: str) -> None:
        self.advice.hide()
        self._say("Not ready to run", problem[:1].upper() + problem[1:], "error")

    def _say(self, runs: str, note: str, role: str = "muted") -> None:
        self.runs.setText(runs)
        self.note.setText(note)
        set_role(self.note, role)
