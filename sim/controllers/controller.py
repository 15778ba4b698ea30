"""A controller is a genome together with the network and task that give it meaning."""

from dataclasses import dataclass, replace

from sim.conditions import Condition
from sim.networks.shapes import Genome, Network
from sim.task import Task


@dataclass(frozen=True, eq=False)
class Controller:
    name: str
    task: Task
    network: Network
    genome: Genome
    test: Task | None = None  # its robot in the test that its study's treatments share; None means its own task
    conditions: tuple[Condition, ...] = ()  # that it was trained and chosen under

    def on_engine(self, engine: str) -> "Controller":
        return self if self.task.engine == engine else replace(self, task=self.task.replace(engine=engine))
