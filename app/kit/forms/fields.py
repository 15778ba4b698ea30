"""Flattens nested settings into the list of fields that a form shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from evolution.studies.design.setting_paths import plain
from sim.pluggable import Absent
from sim.settings import About, Part, Settings, about, valid_range
from sim.task import Task


@dataclass(frozen=True)
class Field:
    """A part's value is the name of its kind, and its own settings follow as further fields."""

    path: str  # as in "algorithm.selection.fuzz"
    declared: FieldInfo
    about: About
    value: Any
    default: Any
    choices: dict[Any, str]  # each possible value and its title; empty if it is typed in
    help: str
    advanced: bool
    depth: int  # how many parts it lies inside
    task: Task | None = None  # whose measures and knobs it may name

    @property
    def label(self) -> str:
        return self.about.label or self.path.rpartition(".")[2].replace("_", " ").capitalize()

    @property
    def type(self) -> Any:
        return self.declared.annotation

    @property
    def is_list(self) -> bool:
        return get_origin(self.type) is tuple

    @property
    def is_table(self) -> bool:
        """A list whose items all have the same settings."""
        return self.is_list and _is_a(item := get_args(self.type)[0], Settings) and not _is_a(item, Part)

    @property
    def is_optional(self) -> bool:
        return type(None) in get_args(self.type)

    @property
    def is_whole(self) -> bool:
        """Whether it, or each of its items, is a whole number."""
        item = get_args(self.type)[0] if self.is_list else self.type
        return (get_args(item)[0] if get_origin(item) is Annotated else item) is int

    @property
    def is_part(self) -> bool:
        return _is_a(self.type, Part)

    @property
    def valid_range(self) -> str:
        return valid_range(self.declared)


def fields_of(
    settings: Settings, defaults: Any = None, prefix: str = "", depth: int = 0, advanced: bool = False
) -> Iterator[Field]:
    """`defaults` is what resetting returns to, wherever it has the same kind of part."""
    for name, declared in type(settings).model_fields.items():
        if (info := about(declared)) is None or _is_absent_table(declared, getattr(settings, name)):
            continue
        value, path, folded = getattr(settings, name), prefix + name, advanced or info.advanced
        default = getattr(defaults, name) if type(defaults) is type(settings) else declared.default
        if isinstance(value, Part) or not isinstance(value, Settings):
            help = (type(value).__doc__ or "").partition("\n")[0] if isinstance(value, Part) else ""
            choices = _choices(declared.annotation)
            if isinstance(value, Absent):
                help, choices = value.explanation, choices | {value.kind: f"{value.kind} (not loaded)"}
            yield Field(path, declared, info, _shown(value), _shown(default), choices, help or info.help, folded, depth)
        if isinstance(value, Settings):
            yield from fields_of(value, default, f"{path}.", depth + isinstance(value, Part), folded)
        elif isinstance(value, tuple):
            for index, item in enumerate(value):
                if isinstance(item, Part):
                    yield from fields_of(item, None, f"{path}.{index}.", depth + 1, folded)


def _is_absent_table(declared: FieldInfo, value: Any) -> bool:
    return value is None and any(_is_a(kind, Settings) for kind in get_args(declared.annotation))


def _is_a(annotation: Any, base: type) -> bool:
    return get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, base)


def _choices(annotation: Any) -> dict[Any, str]:
    if get_origin(annotation) is tuple:
        return _choices(get_args(annotation)[0])
    if get_origin(annotation) is Literal:
        return {choice: str(choice) for choice in get_args(annotation)}
    return {kind: member.title for kind, member in annotation.members().items()} if _is_a(annotation, Part) else {}


def _shown(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_shown(item) for item in value]
    return value.kind if isinstance(value, Part) else plain(value)
