"""Controller files: Evoyard's own JSON, and the populations that the quadruped authors' simulator saves."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.networks.graph import Graph
from sim.networks.shapes import FeedForward, Layered, Network
from sim.parsing import parse
from sim.settings import Settings
from sim.task import Task
from sim.tasks.quadruped.body import Body
from sim.tasks.quadruped.task import WallTask

FORMAT, VERSION = "evoyard-controller", 1
MAX_BYTES = 64 * 2**20
LARGEST_WEIGHT = 3.4028235e38  # the shortest form of the largest float32

# In the authors' genomes, 19 input slots and then 12 hidden nodes each feed 12 nodes. The rest is unused.
AUTHORS_LOCI = 396
AUTHORS_ROWS = [row for row in range(19 + 12) if row not in (4, 5, 6)]


class ControllerFile(Settings):
    format: Literal["evoyard-controller"]
    version: Literal[1]
    name: str = Field(max_length=1000)
    task: Task
    network: Network
    weights: tuple[Annotated[float, Field(ge=-LARGEST_WEIGHT, le=LARGEST_WEIGHT)], ...] | None = None
    graph: Graph | None = None

    @model_validator(mode="after")
    def _genome_fits(self) -> Self:
        inputs, outputs = len(self.task.sensors), len(self.task.actuators)
        if isinstance(self.network, Layered):
            genes, given = self.network.genes(inputs, outputs), len(self.weights or ())
            if given != genes or self.graph:
                raise ValueError(f"this network needs {genes:,} weights and no graph, but has {given:,} weights.")
        elif not self.graph or self.graph.inputs != inputs or len(self.graph.biases) < outputs:
            raise ValueError(f"this network needs a graph with {inputs} inputs and at least {outputs} nodes.")
        return self


def controller_to_json(controller: Controller) -> str:
    genome = controller.genome
    # A float32's own shortest form is half as long as its form as a double, and reads back the same.
    genes = (
        {"graph": genome.model_dump()} if isinstance(genome, Graph) else {"weights": [float(str(w)) for w in genome]}
    )
    parts = {"task": controller.task.model_dump(), "network": controller.network.model_dump()}
    content = {"format": FORMAT, "version": VERSION, "name": controller.name, **parts, **genes}
    return "{\n" + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items()) + "\n}\n"


def controller_from_json(text: str, where: str = "") -> Controller:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{where or 'The controller'} is not valid JSON: {error}.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise UserError(f'{where or "This"} is not a controller file: its "format" must be "{FORMAT}".')
    if isinstance(content.get("version"), int) and content["version"] > VERSION:
        raise UserError(f"{where or 'This controller'} was saved by a newer Evoyard. Update Evoyard to open it.")
    file = parse(ControllerFile, content, where)
    return Controller(file.name, file.task, file.network, file.graph or np.array(file.weights or (), np.float32))


def read_controllers(path: Path) -> list[Controller]:
    """The one controller in a controller file, or every member of an authors' population."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is larger than the {MAX_BYTES >> 20} MB that a controller file may be.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text, so it is not a controller file or a population.") from None
    return [controller_from_json(text, str(path))] if text.lstrip().startswith("{") else _read_population(text, path)


def _read_population(text: str, path: Path) -> list[Controller]:
    loci = [_hex_float(word, path, number) for number, line in enumerate(text.splitlines(), 1) for word in line.split()]
    if not loci or len(loci) % AUTHORS_LOCI:
        raise UserError(f"{path} holds {len(loci):,} numbers, but a population has {AUTHORS_LOCI} for each genome.")
    genomes = np.array(loci, np.float32).reshape(-1, AUTHORS_LOCI // 12, 12)[:, AUTHORS_ROWS]
    task = WallTask(body=Body(variant="authors-2022"))
    return [Controller(f"{path.stem} {i}", task, FeedForward(), genome.ravel()) for i, genome in enumerate(genomes)]


def _hex_float(word: str, path: Path, line: int) -> float:
    # float.fromhex would read the decimal 0.5 as 0.3125, so the 0x is required.
    with suppress(ValueError, OverflowError):
        if "0x" in word.lower() and abs(value := float.fromhex(word)) <= LARGEST_WEIGHT:
            return value
    raise UserError(
        f"{path}, line {line}: {word!r:.40} is not a hex float such as 0x1.8p+1, "
        "so this is neither a controller file nor a population from the authors' simulator."
    )
