"""Names a setting inside a treatment by its dotted path, as sweeps and `--set` do."""

import json
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from evolution.runs.treatment import Treatment
from sim.errors import UserError
from sim.settings import Part, Settings, nearest

BUDGETS = {"generations", "episodes"}  # a treatment has one, and the other is 0


def plain(value: Any) -> Any:
    """A setting's value as TOML can hold it: tables with their kind first, lists, and no None."""
    if isinstance(value, Settings):
        value = value.model_dump(mode="json")
    if isinstance(value, Mapping):
        keys = sorted(value, key=lambda key: key != "kind")
        return {key: plain(value[key]) for key in keys if value[key] is not None}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def walk(table: Mapping[str, Any], parent: str = "") -> Iterator[tuple[str, Any]]:
    """Every path in a table, and its value."""
    for key, value in table.items():
        yield parent + key, value
        if isinstance(value, Mapping):
            yield from walk(value, f"{parent}{key}.")


def differences(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
    """The paths at which two tables differ."""
    ours, theirs = dict(walk(one)), dict(walk(other))
    return [p for p in ours | theirs if ours.get(p) != theirs.get(p) and not isinstance(ours.get(p), Mapping)]


def find(treatment: Treatment | Mapping[str, Any], key: str) -> str | None:
    """The whole path of a setting. The end of a path will do, if only one ends so."""
    paths = _paths(treatment)
    matches = [key] if key in paths else [path for path in paths if path.endswith(f".{key}")]
    if len(matches) > 1:
        raise UserError(f'"{key}" could mean {" or ".join(matches)}. Give the whole path.')
    return matches[0].removesuffix(".kind") if matches else None


def _paths(treatment: Treatment | Mapping[str, Any]) -> list[str]:
    return [path for path, _ in walk(treatment if isinstance(treatment, Mapping) else treatment.model_dump())]


def unknown(treatments: list[Treatment], key: str) -> UserError:
    paths = [path for treatment in treatments for path in _paths(treatment)]
    ends = {path.rpartition(".")[2]: path for path in paths}
    close = get_close_matches(key.rpartition(".")[2], ends, n=1, cutoff=0.8)
    return UserError(f'there is no setting "{key}". Did you mean "{ends[close[0]] if close else nearest(key, paths)}"?')


def value_at(settings: Any, path: str) -> Any:
    for key in path.split("."):
        settings = settings[key] if isinstance(settings, Mapping) else getattr(settings, key)
    return settings


def put(table: dict[str, Any], path: str, value: Any) -> None:
    parent, _, key = path.rpartition(".")
    (value_at(table, parent) if parent else table)[key] = plain(value)


def as_read(treatment: Treatment, key: str, given: Any) -> tuple[str, Any]:
    """A change that has been made, with its whole path and its value as the treatment spells it."""
    if (path := find(treatment, key)) is None or isinstance(given, Mapping):
        return path or key, given
    value = value_at(treatment, path)
    return path, value.kind if isinstance(value, Part) else plain(value)


def describe(changes: Mapping[str, Any]) -> str:
    """As in "fuzz 1.1, count 5"."""
    short = [path.removesuffix(".kind").rpartition(".")[2] for path in changes]
    labels = short if len(set(short)) == len(short) else list(changes)
    return ", ".join(f"{label} {in_words(value)}" for label, value in zip(labels, changes.values(), strict=True))


def in_words(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(in_words(item) if key == "kind" else f"{key} {in_words(item)}" for key, item in value.items())
    if isinstance(value, list):
        return "x".join(map(in_words, value))
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
