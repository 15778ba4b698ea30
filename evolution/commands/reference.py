"""The reference page of settings, made from their declarations."""

import inspect
import json
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from evolution.runs.treatment import Treatment, usual_treatment
from evolution.studies.design.design import Design
from evolution.studies.design.setting_paths import plain, walk
from sim.settings import Part, Settings, about, valid_range
from sim.task import Task

INTRODUCTION = """\
# Settings

`evoyard settings > docs/settings.md` makes this page from the code. [File formats](formats.md) shows how to write
settings in a design. **Source** says where a default comes from: the task's paper, its authors' code, an assumption
where both are silent, or Evoyard's own choice for what goes beyond the papers.
"""


def reference_page() -> str:
    sections = [INTRODUCTION, "## Design\n", _table(Design), "## Treatment\n", _table(Treatment), *_task_defaults()]
    return "\n".join([*sections, *_sections(Treatment, "", set())])


def _task_defaults() -> Iterator[str]:
    usual = dict(walk(plain(Treatment())))
    for kind in Task.members():
        own = walk(plain(usual_treatment(kind)))
        changed = [
            f"`{path} = {json.dumps(value)}`"
            for path, value in own
            if value != usual.get(path, value) and path.count(".") < 2 and not isinstance(value, dict)
            if not path.startswith("task.")
        ]
        if changed:
            yield f'With `task = "{kind}"` these defaults differ: {", ".join(changed)}.\n'
        if graph := Task.members()[kind].graph_defaults:
            listed = ", ".join(f"`{key} = {json.dumps(value)}`" for key, value in graph.items())
            yield f'With `task = "{kind}"` a graph has {listed}.\n'


def _sections(model: type[Settings], parent: str, seen: set[type]) -> Iterator[str]:
    for name, field in model.model_fields.items():
        inner, path = _model_in(field), parent + name
        if inner is None or inner in seen:
            continue
        seen.add(inner)
        yield f"## `{path}`\n\n{_summary(inner)}\n"
        members: dict[str, Any] = inner.members() if issubclass(inner, Part) else {"": inner}
        for kind, member in members.items():
            if kind:
                yield f"### `{kind}`: {member.title}\n\n{_summary(member)}\n"
            if table := _table(member):
                yield table
        for member in members.values():
            yield from _sections(member, f"{path}.", seen)


def _model_in(field: FieldInfo) -> type[Settings] | None:
    kinds = (field.annotation, *get_args(field.annotation))
    return next((kind for kind in kinds if inspect.isclass(kind) and issubclass(kind, Settings)), None)


def _summary(model: type) -> str:
    return " ".join((inspect.getdoc(model) or "").split("\n\n")[0].split())


def _table(model: type[Settings]) -> str:
    rows = [
        (f"`{name}`", _default(field), _allowed(field) or info.unit, info.source.value, info.help.replace("|", "\\|"))
        for name, field in model.model_fields.items()
        if (info := about(field))
    ]
    header = [("Setting", "Default", "Allowed", "Source", "Meaning"), ("---",) * 5]
    return "".join(f"| {' | '.join(row)} |\n" for row in header + rows) if rows else ""


def _default(field: FieldInfo) -> str:
    if isinstance(field.default, Settings):
        return f'`"{field.default.kind}"`' if isinstance(field.default, Part) else "see below"
    return "none" if field.default is None else f"`{json.dumps(plain(field.default))}`"


def _allowed(field: FieldInfo) -> str:
    if get_origin(field.annotation) is tuple and get_origin(item := get_args(field.annotation)[0]) is Literal:
        return "any of " + ", ".join(f"`{choice}`" for choice in get_args(item))
    if (inner := _model_in(field)) and issubclass(inner, Part):
        return ", ".join(f"`{kind}`" for kind in inner.members())
    if get_origin(field.annotation) is Literal:
        return ", ".join(f"`{choice}`" for choice in get_args(field.annotation))
    return valid_range(field)
