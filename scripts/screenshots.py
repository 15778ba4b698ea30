"""Makes the manual's pictures from the real window: `uv run python -m scripts.screenshots [FOLDER]`."""

import sys
from pathlib import Path

from PySide6.QtCore import QObject

from app.inspect.clock import Clock
from app.jobs import Jobs
from app.launch import make_application, open_window
from app.theme import theme
from app.window import Window
from benchmarks.desk import scratch, screen, wait, wait_until
from evolution.studies.design import Design

SIZE = 1366, 768
POSE = 0.55  # of the way through a replay


def settle(root: QObject) -> None:
    for _ in range(3):  # one piece of work can lead to another
        wait(0.5)
        wait_until(lambda: not any(jobs.busy for jobs in root.findChildren(Jobs)))


def photograph(window: Window, page: str, folder: Path) -> None:
    window.show_page(page)
    for dark in (False, True):
        theme.apply(dark)
        settle(window)
        for clock in window.pages[page].findChildren(Clock):
            clock.pause()
            clock.seek(round(POSE * clock.last))
        window.grab().save(str(folder / f"{page}-{'dark' if dark else 'light'}.png"))


def study_design() -> Design:
    """Three of the wall paper's treatments, made small enough for two minutes."""
    baselines = Design.load("wall-baselines").changed({"replicates": 4, "generations": 300, "max_wall": 0.04})
    chosen = [each for each in baselines.treatments if each.name.startswith(("Direct", "Random", "Lexicase"))]
    return baselines.replace(treatments=chosen, sweeps=(), title="Lexicase against two baselines", description="")


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "images"
    folder.mkdir(parents=True, exist_ok=True)
    with screen(), scratch():
        app = make_application()
        window = open_window()
        window.resize(*SIZE)
        photograph(window, "gallery", folder)
        if champion := window.gallery.stage.controller:
            window.show_controller(champion)
        photograph(window, "inspect", folder)
        window.design.show_design(Design.load("wall-sweep"))
        window.show_page("design")
        window.design.form.verticalScrollBar().setValue(10_000)
        photograph(window, "design", folder)
        window.start(study_design())
        wait_until(lambda: not window.hosting)
        window.watch.table.selectRow(len(window.watch.table.runs) - 1)
        for page in ("watch", "results"):
            photograph(window, page, folder)
        window.close()
        app.shutdown()  # before its screen goes


if __name__ == "__main__":
    main()
