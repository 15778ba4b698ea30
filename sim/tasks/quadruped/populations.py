"""The populations that the quadruped authors' simulator saves."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from sim.controllers.controller import Controller
from sim.controllers.files import LARGEST_WEIGHT
from sim.errors import UserError
from sim.networks.shapes import FeedForward
from sim.tasks.quadruped.body import Body
from sim.tasks.quadruped.task import WallTask

# In the authors' genomes, 19 input slots and then 12 hidden nodes each feed 12 nodes. The rest is unused.
AUTHORS_LOCI = 396
AUTHORS_ROWS = [row for row in range(19 + 12) if row not in (4, 5, 6)]


def read_population(text: str, path: Path) -> list[Controller]:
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
