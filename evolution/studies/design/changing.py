"""Changes some of a treatment's settings, and keeps every other that still applies."""

from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any, Literal, get_args, get_origin

from evolution.algorithms.starts.start import RandomStart
from evolution.runs.treatment import Treatment, default_network, suits, usual_treatment
from evolution.studies.design.setting_paths import BUDGETS, find, plain, put, unknown, value_at
from sim.errors import UserError
from sim.networks.shapes import Layered
from sim.parsing import parse
from sim.settings import Part, Settings, about

FIRST = ("task", "algorithm", "network")  # each of these decides what the next can be
DEPENDENT = ("start", "encoding", "cases", "unlocking")  # these may not fit another task, algorithm or network
Table = dict[str, Any]


def changed(treatment: Treatment, changes: Mapping[str, Any]) -> Treatment:
    """A validated copy. Parts that change kind do so first, so that other changes may name the new kind's settings."""
    new, missing = changed_where_possible(treatment, changes)
    if missing:
        raise unknown([new], missing[0])
    return new


def changed_where_possible(treatment: Treatment, changes: Mapping[str, Any]) -> tuple[Treatment, list[str]]:
    """Also gives the keys that name no setting of this treatment."""
    left, misfits = dict(changes), Table()
    while parts := {path: key for key in left if (path := _part_path(treatment, key))}:
        path = next((path for path in FIRST if path in parts), next(iter(parts)))
        misfits = {other: value for other, value in misfits.items() if not f"{other}.".startswith(f"{path}.")}
        treatment, dropped = _with_part(treatment, path, left.pop(parts[path]))
        misfits |= dropped
    table, missing = treatment.model_dump(mode="json"), []
    for path, value in misfits.items():  # the other changes may make room for them, and if not the user must hear
        put(table, path, value)
    for key, value in left.items():
        if (found := find(table, key)) is None:
            missing.append(key)
            continue
        if value and found in BUDGETS:
            table |= dict.fromkeys(BUDGETS, 0)
        put(table, found, _merged(_at(treatment, found), value))
    new = parse(Treatment, table)
    if 0 < len(missing) < len(left):  # one change may have brought the settings that another names
        return changed_where_possible(new, {key: left[key] for key in missing})
    return new, missing


def with_kind(treatment: Treatment, path: str, kind: str) -> Treatment:
    """For a form, which shows the result: whatever does not fit goes back to its default.

    What was left as the old task has it by default follows the new task.
    """
    new, _ = _with_part(treatment, path, kind)
    if path != "task":
        return new
    before, after = usual_treatment(treatment.task.kind), usual_treatment(kind)
    for names in (
        ("algorithm", "network"),
        ("algorithm",),
        ("network",),
        ("cases",),
        ("combine",),
        ("start",),
        tuple(BUDGETS),
    ):
        if all(getattr(treatment, name) == getattr(before, name) for name in names):
            with suppress(ValueError):
                new = new.replace(**{name: getattr(after, name) for name in names})
    return new


def _part_path(treatment: Treatment, key: str) -> str | None:
    path = find(treatment, key)
    return path if path and isinstance(value_at(treatment, path), Part) else None


def _with_part(treatment: Treatment, path: str, value: Any) -> tuple[Treatment, Table]:
    """Also gives, by path, what applies to the new kind but had to be left out to make a valid whole."""
    table, old = plain(treatment), value_at(treatment, path)
    usual = default_network(type(treatment.task), type(old)) if path == "network" else None
    put(table, path, _merged(old, value, usual))
    _follow(table, treatment, path)
    with suppress(UserError):
        return parse(Treatment, table), {}
    if not isinstance(value, str | Mapping | Settings):
        return parse(Treatment, table), {}
    given = {"kind": value} if isinstance(value, str) else plain(value)
    optional = {f"{path}.{name}": kept for name, kept in value_at(table, path).items() if name not in ("kind", *given)}
    optional |= {name: table[name] for name in DEPENDENT if name != path.partition(".")[0]}
    dropped = dict(optional)
    new = parse(Treatment, _without(table, dropped))
    for name in optional:
        others = {other: kept for other, kept in dropped.items() if other != name}
        with suppress(UserError):
            new, dropped = parse(Treatment, _without(table, others)), others
    return new, dropped


def _follow(table: Table, old: Treatment, path: str) -> None:
    """Replaces, in place, the parts that have no meaning beside a new algorithm or network."""
    algorithm = _member(old.algorithm, table["algorithm"]) or type(old.algorithm)
    if path == "algorithm" and not isinstance(old.network, algorithm.evolves):
        usual = default_network(task := type(old.task), algorithm.evolves)
        table["network"] = usual | _carried(old.network, usual["kind"], default_network(task, type(old.network)))
    if path in FIRST and (network := _member(old.network, table["network"])):
        if not issubclass(network, Layered):
            table["encoding"] = {}
        if isinstance(old.start, RandomStart) and not suits(
            type(old.start), old.task, old.algorithm, network.model_construct()
        ):
            table["start"] = _merged(old.start, RandomStart.name_of_kind)


def _without(table: Table, paths: Mapping[str, Any]) -> Table:
    table = deepcopy(table)
    for path in paths:
        parent, _, key = path.rpartition(".")
        del (value_at(table, parent) if parent else table)[key]
    return table


def _merged(old: Any, given: Any, usual: Table | None = None) -> Any:
    """`given` as plain data. A table changes only the settings that it names, at any depth."""
    if isinstance(old, Part) and isinstance(given, str):
        given = {"kind": given}
    if not (isinstance(old, Settings) and isinstance(given, Mapping)):
        return plain(given)
    kept = plain(old)
    if isinstance(old, Part) and (kind := str(given.get("kind", old.kind)).strip().lower()) != old.kind:
        kept = _carried(old, kind, usual)
    return kept | {
        name: _merged(getattr(old, name, None) if name in kept else None, new) for name, new in given.items()
    }


def _carried(old: Part, kind: str, usual: Table | None = None) -> Table:
    """The settings that the new kind has too, if the user changed them from the `usual` ones or the defaults."""
    fields = getattr(_member(old, {"kind": kind}), "model_fields", {})
    defaults = usual or {name: field.default for name, field in type(old).model_fields.items()}
    return {
        name: plain(value)
        for name, value in old
        if name in fields and name not in old.unshared and about(fields[name]) and value != defaults.get(name)
        if get_origin(fields[name].annotation) is not Literal or value in get_args(fields[name].annotation)
    }


def _member(like: Part, table: Any) -> Any:
    return like.kinds.get(str(table.get("kind")).strip().lower()) if isinstance(table, Mapping) else None


def _at(treatment: Treatment, path: str) -> Any:
    try:
        return value_at(treatment, path)
    except AttributeError:
        return None
