"""How the followed run's population did on each case, and which cases decided its selections."""

from app.kit.widgets import counted, row
from app.pages.watch.tabs.tab import RunTab
from app.replay.heat import HeatPlot
from evolution.studies.case_history import CaseHistory, case_history
from evolution.studies.latest_run import open_run
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.workers import Workers


class CasesTab(RunTab):
    title = "Cases"
    tip = "The chosen run's score on each case over the generations"
    hint = "A gap is a case that those generations did not meet."
    found: CaseHistory | None

    def __init__(self) -> None:
        super().__init__()
        self.scores, self.deciding = HeatPlot(), HeatPlot("magma")
        self.arrange(row((self.scores, 1), (self.deciding, 1)))

    @staticmethod
    def applies(study: Study, run: RunInfo, metrics: list[str]) -> bool:
        return "behavioural_diversity" in metrics

    def read(self, study: Study, run: RunInfo, workers: Workers) -> CaseHistory:
        return case_history([open_run(study, run)])

    def draw(self, run: RunInfo) -> None:
        found = self.found
        assert found
        self.scores.set_names(self.score_name("Mean score"), "Generation", found.axis)
        self.scores.show_values(found.scores.T, found.extent)
        self.deciding.setVisible(found.deciding is not None)
        if found.deciding is not None:
            self.deciding.set_names("Share of selections decided", "Generation")
            self.deciding.show_values(found.deciding.T, found.extent)
        self.summary.setText(f"Each column is {counted(found.span, 'generation')}. {run.name}")
