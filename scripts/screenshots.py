"""Makes the manual's pictures from the real window: `uv run python -m scripts.screenshots [FOLDER]`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QImage

from app.kit.jobs import Jobs
from app.kit.theme import theme
from app.launch import make_application, open_window
from app.pages.gallery import RESULTS
from app.replay.clock import Clock
from app.replay.picture import Picture
from app.replay.scene import Shot
from app.replay.task_views import view_of
from app.replay.video import VideoFormat, save_video
from app.shell.window import Window
from benchmarks.desk import scratch, screen, wait, wait_until
from evolution.studies.design.design import Design
from evolution.studies.evaluation import load_controllers
from evolution.studies.study import Study
from sim.cases import Case
from sim.terrain.pieces import OBSTACLES, OUTLINES

SIZE = 1366, 768
DARK_PAGE = "watch"
TILE, TILES_ACROSS = QSize(400, 250), 3
POSE = 0.5  # of the way through a replay
POSED_AT = 0.72  # m: where the walker meets each obstacle
ACTS = {"wall-ace": Case.of(wall_height=0.07), "lander-ace-faults": Case.of(3, thruster_left=0.35)}
ACT_FRAMES = 75
RUNNER, RUN = "half-cheetah-ace", range(45)  # steps
EDITS = (("legs", 8), ("segments.1", 0.28), ("legs", 4), ("trunk_length", 0.36), ("bend", 0.2))
EDIT_FRAMES = 12
# One palette, and only what changes, keep it small.
ANIMATION = VideoFormat(
    QSize(896, 504),
    1,
    "-f gif -vf setpts=1.5*PTS,split[a][b];[a]palettegen=128[p];[b][p]paletteuse=dither=none -fps_mode passthrough",
)


def settle(root: QObject) -> None:
    for _ in range(3):  # one piece of work can lead to another
        wait(0.5)
        wait_until(lambda: not any(jobs.busy for jobs in root.findChildren(Jobs)))


def photograph(window: Window, page: str, folder: Path) -> None:
    window.show_page(page)
    for dark in (True, False) if page == DARK_PAGE else (False,):
        theme.apply(dark)
        settle(window)
        for clock in window.pages[page].findChildren(Clock):
            clock.pause()
            clock.seek(round(POSE * clock.last))
        save(as_array(window.grab().toImage()), folder / f"{page}-{'dark' if dark else 'light'}.png")


def as_array(image: QImage) -> np.ndarray:
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


def save(pixels: np.ndarray, path: Path) -> None:
    """A palette keeps it small."""
    Image.fromarray(pixels).quantize(256, Image.Quantize.MAXCOVERAGE, 3, dither=Image.Dither.NONE).save(
        path, optimize=True
    )


def show_obstacles(path: Path) -> None:
    walker, tiles = load_controllers("wall-ace")[0], []
    for obstacle in OUTLINES:
        case = Case.of(obstacle=OBSTACLES.index(obstacle), wall_height=0.07)
        replay = walker.task.replay(walker.network, walker.genome, case)
        step = int(np.abs(replay.frames["bodies"]["position"][:, 0, 0] - POSED_AT).argmin())
        shot = Shot(obstacle, walker.task, replay, None, theme.series(0))
        tiles.append(as_array(Picture(view_of(walker.task).scene(), (shot,), results=False).image(TILE, step)))
    save(np.vstack([np.hstack(tiles[i : i + TILES_ACROSS]) for i in range(0, len(tiles), TILES_ACROSS)]), path)


def film(window: Window) -> Iterator[QImage]:
    for name, case in ACTS.items():
        window.show_controller(load_controllers(name)[0], case)
        settle(window)
        window.inspect.follow.setChecked(False)
        (clock := window.inspect.inspection.clock).pause()
        for frame in range(ACT_FRAMES):
            clock.seek(min(clock.last, round(1.1 * clock.last * frame / ACT_FRAMES)))
            wait(0.01)
            yield frame_of(window)
    window.show_controller(load_controllers(RUNNER)[0])
    window.inspect.follow.setChecked(True)
    window.inspect.side.setChecked(True)
    settle(window)
    for step in RUN:
        clock.seek(step)
        wait(0.01)
        yield frame_of(window)
    window.show_page("build")
    for setting, value in EDITS:
        window.build.form.editors[setting].box.setValue(value)
        settle(window)
        yield from [frame_of(window)] * EDIT_FRAMES


def frame_of(window: Window) -> QImage:
    image = window.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return image.scaled(ANIMATION.size, mode=Qt.TransformationMode.SmoothTransformation)


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "images"
    folder.mkdir(parents=True, exist_ok=True)
    with screen(), scratch():
        app = make_application()
        window = open_window()
        window.resize(*SIZE)
        settle(window)
        window.gallery.stage.preview.inspection.set_case(ACTS["wall-ace"])
        photograph(window, "gallery", folder)
        photograph(window, "build", folder)
        show_obstacles(folder / "obstacles.png")
        window.show_controller(load_controllers("wall-ace")[0], ACTS["wall-ace"])
        photograph(window, "inspect", folder)
        window.design.show_design(Design.load("wall-sweep-small"))
        photograph(window, "design", folder)
        window.show_study(Study(RESULTS / "wall-baselines.study"))
        settle(window)
        window.watch.table.selectRow(len(window.watch.table.runs) - 1)
        photograph(window, "watch", folder)
        window.show_page("results")
        settle(window)
        window.results.list.setCurrentItem(window.results.list.findItems("Walls by r", Qt.MatchFlag.MatchStartsWith)[0])
        photograph(window, "results", folder)
        save_video(film(window), ANIMATION, folder / "tour.gif")
        window.close()
        app.shutdown()  # before its screen goes


if __name__ == "__main__":
    main()
