"""A controller is a genome together with the network and task that give it meaning."""

from dataclasses import dataclass

from sim.networks.shapes import Genome, Network
from sim.task import Task


@dataclass(frozen=True, eq=False)
class Controller:
    name: str
    task: Task
    network: Network
    genome: Genome
