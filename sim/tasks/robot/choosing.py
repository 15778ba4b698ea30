"""From the task's `model`, which names a standard robot, a built one or a file, to the model's text."""

from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from sim.errors import UserError
from sim.named_files import named_path
from sim.settings import nearest
from sim.tasks.robot.builder.body import BODIES, Body
from sim.tasks.robot.builder.mjcf import mjcf
from sim.tasks.robot.model.reading import read_source, source_of_text
from sim.tasks.robot.model.source import Source
from sim.tasks.robot.standard import STANDARD

USUAL = "half-cheetah"
NAMED = (*STANDARD, *BODIES)


def with_source(data: dict[str, Any]) -> dict[str, Any]:
    """The task's settings, with `body` and `source` brought into line with `model`, which may have just changed."""
    body, source = data.get("body"), data.get("source")
    model = data.get("model", USUAL if body is None else next(iter(BODIES)))
    if not isinstance(model := str(model) if isinstance(model, Path) else model, str):
        return data
    before = source.of if isinstance(source, Source) else source.get("of") if isinstance(source, Mapping) else None
    was_built = isinstance(before, str) and before in BODIES
    if (name := model.strip().lower()) in BODIES:
        if isinstance(given := dict(body) if isinstance(body, Body) else body or {}, Mapping):
            old = BODIES[str(before)].model_dump(mode="json") if was_built and before != name else {}
            own = {key: value for key, value in given.items() if old.get(key, ...) != _listed(value)}
            body = dict(BODIES[name]) | own
        return data | {"model": name, "body": body, "source": Source(of=name)}
    if body is not None and not was_built:
        raise UserError(f'body is for a built robot, but model is "{model}". Make it {" or ".join(BODIES)}.')
    if name in STANDARD:
        return data | {"model": name, "body": None, "source": None}
    if before != model:
        if not Path(model).suffix:
            raise UserError(
                f'model is "{model}", which names no robot or file. Did you mean "{nearest(name, [*NAMED])}"?'
            )
        source = read_source(named_path(model), model)
    return data | {"model": model, "body": None, "source": source}


def whole_source(model: str, body: Body | None, source: Source | None) -> Source:
    return _built(model, body) if body else source or _standard(model)


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


@cache
def _standard(name: str) -> Source:
    return read_source(STANDARD[name].path, name)


@lru_cache(maxsize=256)
def _built(name: str, body: Body) -> Source:
    return source_of_text(mjcf(body), name)
