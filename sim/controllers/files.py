"""Controller files: Evoyard's own JSON, and other programs' files."""

import json
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from sim.conditions import MAX_CONDITIONS, Condition
from sim.controllers.controller import Controller
from sim.controllers.neat_export import is_neat_export, read_neat_export
from sim.errors import UserError
from sim.named_files import files_relative_to
from sim.networks.graph import Graph
from sim.networks.shapes import GraphNetwork, Layered, Network
from sim.parsing import parse
from sim.settings import Settings
from sim.task import Task

FORMAT, VERSION = "evoyard-controller", 1
MAX_BYTES = 64 * 2**20
LARGEST_WEIGHT = 3.4028235e38  # the shortest form of the largest float32


class ControllerFile(Settings):
    format: Literal["evoyard-controller"]
    version: Literal[1]
    name: str = Field(max_length=1000)
    task: Task
    network: Network
    weights: tuple[Annotated[float, Field(ge=-LARGEST_WEIGHT, le=LARGEST_WEIGHT)], ...] | None = None
    graph: Graph | None = None
    test: dict[str, Any] = {}  # the task's settings that were otherwise in its study's test
    conditions: tuple[Condition, ...] = Field((), max_length=MAX_CONDITIONS)

    @model_validator(mode="before")
    @classmethod
    def _one_activation(cls, data: Any) -> Any:
        """A graph's activation may be given with the network, with the graph, or alike with both."""
        if not (isinstance(data, dict) and isinstance(graph := data.get("graph"), dict)):
            return data
        network = {"kind": network} if isinstance(network := data.get("network"), str) else network
        if not isinstance(network, dict) or (given := (network | graph).get("activation")) is None:
            return data
        both = {"activation": given.strip().lower() if isinstance(given, str) else given}
        return data | {"network": both | network, "graph": both | graph}

    @model_validator(mode="after")
    def _genome_fits(self) -> Self:
        inputs, outputs = len(self.task.sensors), len(self.task.actuators)
        if isinstance(self.network, Layered):
            genes, given = self.network.genes(inputs, outputs), len(self.weights or ())
            if given != genes or self.graph:
                raise ValueError(f"this network needs {genes:,} weights and no graph, but has {given:,} weights.")
        elif not self.graph or self.weights:
            raise ValueError(
                f"this network needs a graph with {inputs} inputs and at least {outputs} nodes, and no weights."
            )
        elif isinstance(self.network, GraphNetwork):
            self.network.check(self.graph, inputs, outputs)
            if not self.network.recurrent:
                self.graph.feed_forward_order()
        return self


def controller_to_json(controller: Controller) -> str:
    genome = controller.genome
    # A float32's own shortest form is half as long as its form as a double, and reads back the same.
    genes = (
        {"graph": genome.model_dump()} if isinstance(genome, Graph) else {"weights": [float(str(w)) for w in genome]}
    )
    parts = {"task": controller.task.model_dump(), "network": controller.network.model_dump()}
    if controller.test and controller.test != controller.task:
        own = parts["task"]
        parts["test"] = {name: value for name, value in controller.test.model_dump().items() if value != own.get(name)}
    if controller.conditions:
        parts["conditions"] = [each.model_dump() for each in controller.conditions]  # type: ignore[assignment]
    content = {"format": FORMAT, "version": VERSION, "name": controller.name, **parts, **genes}
    return "{\n" + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items()) + "\n}\n"


def controller_from_json(text: str, where: str = "", task: Task | None = None) -> Controller:
    """`task` is for a file that names none."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{where or 'The controller'} is not valid JSON: {error}.") from None
    if is_neat_export(content):
        return read_neat_export(content, where, task)
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise UserError(f'{where or "This"} is not a controller file: its "format" must be "{FORMAT}".')
    if isinstance(content.get("version"), int) and content["version"] > VERSION:
        raise UserError(f"{where or 'This controller'} was saved by a newer Evoyard. Update Evoyard to open it.")
    with files_relative_to(None):
        file = parse(ControllerFile, content, where)
        test = parse(Task, file.task.model_dump() | file.test, f"{where}: test") if file.test else None
    task = file.task
    if test and (test.label, test.sensors, test.actuators) != (task.label, task.sensors, task.actuators):
        raise UserError(f"{where}: its test has other sensors or motors than its task.")
    genome = file.graph or np.array(file.weights or (), np.float32)
    return Controller(file.name, file.task, file.network, genome, test, file.conditions)


def read_controllers(path: Path, task: Task | None = None) -> list[Controller]:
    """The one controller in a controller file, or every member of a population that a task can read."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is larger than the {MAX_BYTES >> 20} MB that a controller file may be.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text, so it is not a controller file or a population.") from None
    if text.lstrip().startswith("{"):
        return [controller_from_json(text, str(path), task)]
    reader = next(kind.population_reader for kind in Task.members().values() if kind.population_reader)
    return resolve_name(reader)(text, path)
