import pytest

from app.replay import clock as module
from app.replay.clock import END_HOLD, Clock


@pytest.fixture
def clock(monkeypatch):
    """A clock of 500 steps whose `wait` makes time pass, with one tick at the end."""
    now = [0.0]
    monkeypatch.setattr(module, "perf_counter", lambda: now[0])
    made = Clock()
    made.set_length(500, 0.02)

    def wait(seconds):
        now[0] += seconds
        if made._timer.isActive():
            made._timer.timeout.emit()

    made.wait = wait
    made.play()
    yield made
    made.pause()


@pytest.mark.parametrize("ticks", [1, 7, 300])
@pytest.mark.parametrize(("speed", "step"), [(0.1, 15), (1, 150), (2, 301)])
def test_a_slow_machine_drops_frames_but_never_time(clock, ticks, speed, step):
    clock.set_speed(speed)
    for _ in range(ticks):
        clock.wait(3.015 / ticks)
    assert clock.step == step


def test_a_loop_rests_on_the_last_step_and_starts_again(clock):
    clock.wait(60)
    assert clock.step == 500
    clock.seek(500)
    clock.wait(END_HOLD - 0.1)
    assert clock.step == 500
    clock.wait(0.2)
    assert (clock.step, clock.playing) == (0, True)


def test_without_looping_it_stops_at_the_end_and_play_rewinds(clock):
    clock.looping = False
    clock.wait(11)
    assert (clock.step, clock.playing) == (500, False)
    clock.play()
    assert clock.step == 0


def test_no_time_passes_while_it_is_paused_or_unseen(clock):
    for halt, resume in ((clock.pause, clock.play), (lambda: clock.set_awake(False), lambda: clock.set_awake(True))):
        clock.seek(0)
        halt()
        clock.wait(5)
        resume()
        clock.wait(1.01)
        assert clock.step == 50


def test_a_shorter_episode_pulls_the_playhead_back(clock):
    clock.seek(400)
    clock.set_length(100, 0.02)
    assert clock.step == 100


def test_waiting_for_the_first_episode_skips_none_of_it(clock):
    clock.set_length(0, 0.02)
    clock.wait(1)
    clock.set_length(500, 0.02)
    clock.wait(0.03)
    assert clock.step == 1
