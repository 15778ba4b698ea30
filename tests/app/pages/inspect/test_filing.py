import csv
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from imageio_ffmpeg import get_ffmpeg_exe, read_frames
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLabel

from app.kit.theme import theme
from app.replay import video
from evolution.studies.perturbations import read_case
from sim.controllers.files import read_controllers


def test_a_picture_is_the_view_at_twice_the_size(inspecting, walker, with_file, tmp_path, pixels):
    page = inspecting(walker)
    page.inspection.clock.seek(300)
    assert with_file(page, "Picture…", tmp_path / "walk") == f"Saved {tmp_path / 'walk.png'}"
    image = QImage(str(tmp_path / "walk.png"))
    assert image.width() == 2 * page.viewport.width()
    shown = QLabel()
    shown.setPixmap(shown.pixmap().fromImage(image))
    ratio = pixels.count(shown, theme.series(0), 40) / pixels.count(page.viewport, theme.series(0), 40)
    assert ratio == pytest.approx(4, rel=0.25)


@pytest.mark.parametrize(
    ("command", "name", "size"), [("MP4 video…", "a: b%d.mp4", (1280, 720)), ("GIF animation…", "a.gif", (640, 360))]
)
def test_a_video_shows_the_episode_at_the_chosen_speed(inspecting, walker, with_file, tmp_path, command, name, size):
    page = inspecting(replace(walker, task=walker.task.replace(steps=128)))
    page.inspection.clock.set_speed(8)
    shares = []
    page.files.notice.jobs.progress.connect(shares.append)
    assert with_file(page, command, tmp_path / name).startswith("Saved")
    about, *frames = read_frames(str(tmp_path / name))
    assert (about["size"], len(frames)) == (size, 128 // 16 + 25)
    first, last = (np.frombuffer(frames[i], np.uint8).reshape(-1, 3).astype(int) for i in (0, -1))
    assert (np.abs(first - last).max(axis=1) > 40).mean() > 0.01
    assert (last[:, 2] - last[:, 0] > 100).mean() > 0.01  # the robot is still blue
    assert shares == sorted(shares)
    assert len(set(shares)) == 9


@pytest.mark.parametrize("stop", [lambda notice: notice.cancel.click(), lambda notice: notice.jobs.shutdown()])
def test_a_video_that_is_cut_short_leaves_no_file(qtbot, inspecting, walker, with_file, settle, tmp_path, stop):
    page, folder = inspecting(walker), tmp_path / "videos"
    folder.mkdir()
    with_file(page, "MP4 video…", folder / "walk.mp4", wait=False)
    qtbot.waitUntil(page.files.notice.cancel.isVisible, timeout=60_000)
    assert list(folder.iterdir())
    stop(page.files.notice)
    settle(page)
    assert not list(folder.iterdir())


def test_a_failed_encoding_keeps_the_old_file(tmp_path):
    path, broken = tmp_path / "old.mp4", replace(video.FORMATS[".gif"], options="-f nonsense")
    path.write_text("old")
    with pytest.raises(video.UserError, match="was not saved"):
        video.save_video([QImage(broken.size, QImage.Format.Format_RGB32)] * 5, broken, path)
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("name", "column", "recorded"),
    [
        ("walker", "bodies.rear_right_shin.position.z", lambda frames: frames["bodies"]["position"][:, 4, 2]),
        ("walker", "torques.front_left_knee", lambda frames: frames["torques"][:, 11]),
        ("pilot", "poses.left_leg.y", lambda frames: frames["poses"][:, 2, 1]),
    ],
)
def test_traces_read_back_exactly(request, inspecting, with_file, tmp_path, name, column, recorded):
    page = inspecting(request.getfixturevalue(name))
    with_file(page, "Traces as CSV…", tmp_path / "traces.csv")
    rows = list(csv.DictReader((tmp_path / "traces.csv").read_text(encoding="utf-8").splitlines()))
    assert np.array_equal(np.float32([row[column] for row in rows]), recorded(page.inspection.replay.frames))
    assert (rows[35]["step"], rows[35]["time"]) == ("35", "0.7")


def test_a_saved_controller_and_perturbation_give_the_score_that_was_shown(
    inspecting, walker, with_file, settle, tmp_path
):
    page, files = inspecting(walker), (tmp_path / "walker.json", tmp_path / "icy.toml")
    page.inspection.set_seed(3)
    page.inspection.set_knobs({"friction": 0.3, "shove_y": 1}, step=200)
    settle(page)
    shown, changes = page.inspection.replay.fitness, page.inspection.changes
    with_file(page, "Controller…", files[0])
    with_file(page, "Perturbation…", files[1])
    saved = read_controllers(files[0])[0]
    assert saved.task.evaluate(saved.network, [saved.genome], [read_case(files[1])]).fitness.item() == shown

    page.inspection.reset()
    page.inspection.set_seed(None)
    with_file(page, "Open a controller…", files[0])
    with_file(page, "Open a perturbation…", files[1])
    assert page.inspection.controller is not walker
    assert (page.inspection.replay.fitness, page.inspection.changes, page.perturb.seed.text()) == (shown, changes, "3")


@pytest.mark.parametrize(
    ("command", "content", "complaint"),
    [
        ("Open a perturbation…", 'changes = [{knob = "wind", value = 3}]', 'has no "wind"'),
        ("Open a perturbation…", "seed = [", "not valid TOML"),
        ("Open a controller…", "{}", "not a controller file"),
    ],
)
def test_a_wrong_file_is_explained_and_loses_nothing(
    inspecting, walker, with_file, tmp_path, command, content, complaint
):
    page, path = inspecting(walker), tmp_path / "wrong.toml"
    page.inspection.set_knobs({"gravity": 2})
    case = page.inspection.case
    path.write_text(content)
    assert complaint in with_file(page, command, path)
    assert page.files.notice.isVisible()
    assert (page.inspection.controller, page.inspection.case) == (walker, case)


def test_a_video_is_tagged_and_decodes_to_the_colours_that_it_was_given(tmp_path):
    chosen, path = video.FORMATS[".mp4"], tmp_path / "green.mp4"
    (image := QImage(chosen.size * chosen.sharpness, QImage.Format.Format_RGB32)).fill(0xFF12A572)
    video.save_video([image] * 2, chosen, path)
    about = subprocess.run([get_ffmpeg_exe(), "-i", path], capture_output=True, text=True).stderr
    assert "tv, bt709/bt709/iec61966-2-1" in about
    _, frame, _ = read_frames(str(path))
    assert list(frame[:3]) == pytest.approx([0x12, 0xA5, 0x72], abs=3)


def test_a_picture_can_give_the_time_the_obstacle_and_the_changes_so_far(
    inspecting, walker, with_file, settle, tmp_path
):
    page = inspecting(walker)
    page.inspection.set_knobs({"obstacle": 5, "wall_height": 0.03})
    page.inspection.set_knobs({"motor_rear_left_knee": 0}, step=100)
    settle(page)
    assert page.viewport.picture.facts_at(50) == ["1.00 s · Trench, 0.03 m deep"]
    assert page.viewport.picture.facts_at(100)[1:] == ["Motor, rear left knee: 0 × from 2.00 s"]
    with_file(page, "Picture…", tmp_path / "plain")
    page.toolbar.commands["Show the time, obstacle and changes"].trigger()
    with_file(page, "Picture…", tmp_path / "told")
    assert QImage(str(tmp_path / "plain.png")) != QImage(str(tmp_path / "told.png"))
