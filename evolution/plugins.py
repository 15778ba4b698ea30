"""Plug-ins add kinds of selection, tiebreak, case schedule and metric. One is loaded only when the user asks for it.

Saved settings name the plug-in that each kind came from. Without it they still open, holding a placeholder.
"""

import sys
import traceback
from collections.abc import Callable, Iterator
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ModelWrapValidatorHandler, SerializerFunctionWrapHandler, model_serializer

from sim.errors import UserError
from sim.settings import Part, Settings

GROUP = "evoyard.plugins"

_loaded: dict[str, list[str]] = {}  # the kinds that each source added


class Pluggable(Settings):
    """Marks a family of parts that plug-ins may join."""

    plugin: ClassVar[str] = ""  # empty for a built-in kind

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        """A kind that a script declares for itself is as unknown to other readers as a plug-in's."""
        cls.plugin = "" if cls.__module__.startswith("evolution.") else cls.__module__

    @model_serializer(mode="wrap")
    def _name_the_plugin(self, handler: SerializerFunctionWrapHandler) -> Any:
        if isinstance(self, Absent):
            return dict(self)
        return handler(self) | {"plugin": self.plugin} if self.plugin else handler(self)

    @classmethod
    def _from_mapping(cls, data: dict[str, Any], handler: ModelWrapValidatorHandler[Self]) -> Self:
        assert issubclass(cls, Part)
        if "plugin" in data and str(data.get("kind")).strip().lower() not in cls.kinds:
            return _absent(cls).model_construct(**data)
        data.pop("plugin", None)
        return super()._from_mapping(data, handler)


class Absent(BaseModel):
    """Stands for a kind whose plug-in is not loaded, and holds its settings as they were saved."""

    @property
    def kind(self) -> str:
        return str(dict(self).get("kind"))

    @property
    def explanation(self) -> str:
        return (
            f'"{self.kind}" comes from the plug-in "{dict(self)["plugin"]}", which is not loaded. A plug-in is a '
            "program, so load it (with --plugin, or from the window's File menu) only if you trust it."
        )


@cache
def _absent(family: Any) -> Any:
    class Placeholder(Absent, family, title="Plug-in not loaded"):
        """The plug-in that this comes from is not loaded."""

        model_config = ConfigDict(extra="allow")

    return Placeholder


def absent_parts(settings: Any) -> Iterator[Absent]:
    if isinstance(settings, Absent):
        yield settings
    elif isinstance(settings, BaseModel | tuple):
        for value in dict(settings).values() if isinstance(settings, BaseModel) else settings:
            if isinstance(value, BaseModel | tuple):
                yield from absent_parts(value)


def require_plugins(settings: Settings) -> None:
    """Refuse settings that were read while one of their plug-ins was not loaded."""
    if absent := next(absent_parts(settings), None):
        raise UserError(absent.explanation)


def installed_plugins() -> list[str]:
    """The names that `load_plugin` accepts besides files. Listing them runs none."""
    from importlib.metadata import entry_points

    return sorted(entry_points(group=GROUP).names)


def loaded_plugins() -> list[str]:
    """What to give `load_plugin` in another process, for it to know the same kinds."""
    return list(_loaded)


def load_plugin(source: str | Path) -> list[str]:
    """Run a `.py` file, or import an installed plug-in by name. Returns the kinds that it adds."""
    from importlib.metadata import entry_points

    path = Path(source).expanduser()
    if path.suffix.lower() == ".py":
        if not path.is_file():
            raise UserError(f"{path}: there is no such plug-in file.")
        return _register(str(path.resolve()), path.name, lambda: _run_file(path.resolve()))
    for entry in entry_points(group=GROUP, name=str(source)):
        return _register(entry.name, entry.name, entry.load)
    installed = ", ".join(installed_plugins()) or "none"
    raise UserError(f'"{source}" is neither a .py file nor an installed plug-in (installed: {installed}).')


def _run_file(path: Path) -> None:
    name = f"evoyard_plugin_{len(_loaded)}"
    loader = SourceFileLoader(name, str(path))
    spec = spec_from_loader(name, loader)
    assert spec
    sys.modules[name] = module = module_from_spec(spec)  # where pydantic looks up its annotations
    exec(loader.source_to_code(path.read_bytes(), str(path)), vars(module))


def _register(source: str, name: str, run: Callable[[], Any]) -> list[str]:
    """All of a plug-in's kinds are added, or none."""
    import evolution.runs.treatment  # noqa: F401 (the built-in kinds come first)

    if source in _loaded:
        return _loaded[source]
    before = {family: dict(family.members()) for family in Part.__subclasses__()}
    try:
        try:
            run()
        except (Exception, SystemExit) as error:
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source]
            where = f"{name}, line {lines[-1]}" if lines else name
            raise UserError(f"{where}: the plug-in failed to load. {type(error).__name__}: {error}") from error
        added = [
            (family, kind, member)
            for family, known in before.items()
            for kind, member in family.kinds.items()
            if known.get(kind) is not member
        ]
        for family, kind, _ in added:
            if kind in before[family] or kind != kind.strip().lower():
                raise UserError(f'{name}: the kind "{kind}" must be in lower case, and not already taken.')
            if not issubclass(family, Pluggable):
                raise UserError(f'{name}: "{kind}" is not a Selection, Tiebreak, Schedule or Metric.')
        if not added:
            raise UserError(f'{name} adds nothing. Give its class a kind, as in `class Mine(Tiebreak, kind="mine")`.')
    except UserError:
        for family, known in before.items():
            family.kinds = known
        raise
    for _, _, member in added:
        member.plugin = name
    _loaded[source] = [kind for _, kind, _ in added]
    return _loaded[source]
