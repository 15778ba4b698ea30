"""A run that starts from a saved controller. The settings keep a copy, so that a study needs no other file."""

from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import ModelWrapValidatorHandler

import resources
from evolution.algorithms.algorithm import Shape
from evolution.algorithms.encoding import Code
from evolution.algorithms.starts.start import Start
from sim.controllers.controller import Controller
from sim.controllers.files import controller_from_json, controller_to_json, read_controllers
from sim.errors import UserError
from sim.named_files import named_path
from sim.networks.graph import Graph
from sim.networks.shapes import Genomes, Network
from sim.settings import EVOYARD, setting


class SavedStart(Start, kind="controller", title="Saved controller"):
    """The first genome is a saved controller's, and the rest are near it."""

    drawn = False
    file: str = setting(
        "", max_length=4_096, source=EVOYARD, help="A controller file, or a shipped champion's name. It is read once."
    )
    noise: float = setting(
        0.05, ge=0, le=100, source=EVOYARD, help="The standard deviation added to the others' genes. NEAT adds none."
    )
    copy_of: str = ""  # `file` as it was when `content` was read
    content: str = ""

    @classmethod
    def of(cls, controller: Controller) -> Self:
        name = controller.name or "controller"
        return cls(file=name, copy_of=name, content=controller_to_json(controller))

    @classmethod
    def _from_mapping(cls, data: dict[str, Any], handler: ModelWrapValidatorHandler[Self]) -> Self:
        try:
            if isinstance(file := data.get("file", ""), str | Path) and str(file) != data.get("copy_of", ""):
                data |= {"file": str(file), "copy_of": str(file), "content": _read(str(file)) if file else ""}
            start = super()._from_mapping(data, handler)
            if start.content:
                _controller(start.content)
        except UserError as error:
            raise ValueError(str(error)) from None
        return start

    @property
    def network(self) -> Network | None:
        return _controller(self.content).network if self.content else None

    def check(self, shape: Shape, code: Code) -> None:
        if not self.content:  # a form must be able to choose this kind before it names a file
            return
        saved = _controller(self.content)
        if _form(saved.network) != _form(shape.network):
            raise ValueError(f"{self.file} needs its own network, which is {saved.network.model_dump_json()}.")
        if (len(saved.task.sensors), len(saved.task.actuators)) != (shape.inputs, shape.outputs):
            raise ValueError(f"{self.file} has other sensors or motors than this task.")
        if shape.genes and not np.allclose(code.weights(code.genes([saved.genome])), saved.genome, atol=1e-4):  # type: ignore[arg-type]
            raise ValueError(f"{self.file} is not the same on both sides, so its encoding cannot be mirrored.")

    def founders(self, shape: Shape, count: int, rng: np.random.Generator) -> Genomes:
        if not self.content:
            raise UserError("The treatment starts from a saved controller, but start.file names none.")
        if isinstance(genome := _controller(self.content).genome, Graph):
            return [genome] * count
        genomes = genome + self.noise * rng.standard_normal((count, len(genome)), np.float32)
        genomes[0] = genome
        return genomes


def _form(network: Network) -> dict[str, Any]:
    """How a graph's ties are settled does not change what its genome is."""
    return network.model_dump(exclude={"precision"})


def _read(file: str) -> str:
    shipped = {path.stem: path for path in (resources.FOLDER / "champions").glob("*.json")}
    controllers = read_controllers(shipped.get(file.lower(), named_path(file)))
    if len(controllers) > 1:
        raise UserError(f"{file} holds {len(controllers)} controllers. Save one of them, and start from that.")
    return controller_to_json(controllers[0])


@lru_cache(maxsize=16)
def _controller(content: str) -> Controller:
    return controller_from_json(content, "content")
