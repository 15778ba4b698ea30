import pytest

from sim.tasks.lander.heuristic import heuristic


@pytest.fixture(scope="session")
def pilot():
    controller = heuristic()
    controller.task.prepare()
    return controller


@pytest.fixture(params=["fast", "gymnasium"])
def engine(request):
    return request.param


@pytest.fixture
def fly(pilot, engine):
    """Replays the heuristic on each engine, with any of the task's settings changed."""

    def replay(case, **settings):
        return pilot.task.replace(engine=engine, **settings).replay(pilot.network, pilot.genome, case)

    return replay
