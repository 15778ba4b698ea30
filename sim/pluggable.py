"""Families of parts that plug-ins may join, and the plug-ins that this process has run.

Saved settings name the plug-in that each kind came from. Without it they still open, holding a placeholder.
"""

import pickle
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from hashlib import sha256
from importlib import import_module
from threading import RLock
from types import ModuleType
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ModelWrapValidatorHandler, SerializerFunctionWrapHandler, model_serializer

from sim.errors import UserError
from sim.settings import Part, Settings

T = TypeVar("T")
OWN_PACKAGES = ("sim.", "evolution.")


class Pluggable(Settings):
    """Marks a family of parts that plug-ins may join."""

    plugin: ClassVar[str] = ""  # empty for a built-in kind
    plugin_digest: ClassVar[str] = ""  # of that plug-in's code

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        """A kind that a script declares for itself is as unknown to other readers as a plug-in's."""
        cls.plugin = "" if cls.__module__.startswith(OWN_PACKAGES) else cls.__module__

    @classmethod
    def stand_in(cls) -> type[Self]:
        """What the placeholder for an absent member of this family extends."""
        return cls

    @classmethod
    def incomplete(cls) -> str:
        """What a plug-in's kind lacks, if anything. It ends a sentence that begins with the kind."""
        return ""

    def for_readers(self) -> dict[str, Any]:
        """What to save beside a plug-in's settings, so that its stand-in can be read without it."""
        return {}

    @model_serializer(mode="wrap")
    def _name_the_plugin(self, handler: SerializerFunctionWrapHandler) -> Any:
        if isinstance(self, Absent):
            return self.saved
        if not self.plugin:
            return handler(self)
        facts = self.for_readers()
        return handler(self) | {"plugin": self.plugin} | ({"plugin_facts": facts} if facts else {})

    @classmethod
    def _from_mapping(cls, data: dict[str, Any], handler: ModelWrapValidatorHandler[Self]) -> Self:
        assert issubclass(cls, Part)
        if "plugin" in data and str(data.get("kind")).strip().lower() not in cls.members():
            return _placeholder(cls).model_construct(**data)
        data.pop("plugin", None)
        data.pop("plugin_facts", None)
        return super()._from_mapping(data, handler)


class Absent(BaseModel):
    """Stands for a kind whose plug-in is not loaded, and holds its settings as they were saved."""

    @property
    def saved(self) -> dict[str, Any]:
        return {key: value for key, value in self if key in self.model_fields_set or key in (self.model_extra or ())}

    @property
    def kind(self) -> str:
        return str(self.saved.get("kind"))

    @property
    def explanation(self) -> str:
        return (
            f'"{self.kind}" comes from the plug-in "{self.saved["plugin"]}", which is not loaded. A plug-in is a '
            "program, so load it (with --plugin, or from the window's File menu) only if you trust it."
        )


@cache
def _placeholder(family: Any) -> Any:
    class Placeholder(Absent, family.stand_in(), title="Plug-in not loaded"):  # type: ignore[misc]
        """The plug-in that this comes from is not loaded."""

        model_config = ConfigDict(extra="allow")

    return Placeholder


def pluggable_parts(settings: Any) -> Iterator[Pluggable]:
    if isinstance(settings, Pluggable):
        yield settings
    if isinstance(settings, BaseModel | tuple) and not isinstance(settings, Absent):
        for value in vars(settings).values() if isinstance(settings, BaseModel) else settings:
            if isinstance(value, BaseModel | tuple):
                yield from pluggable_parts(value)


def require_plugins(settings: Settings) -> None:
    """Refuse settings that were read while one of their plug-ins was not loaded."""
    for part in pluggable_parts(settings):
        if isinstance(part, Absent):
            raise UserError(part.explanation)


@dataclass(frozen=True)
class Plugin:
    """A plug-in's code as it was when the user loaded it. Workers run that, whatever has become of the file."""

    name: str
    path: str
    code: bytes = field(repr=False)
    module: str = ""  # of an installed plug-in

    @property
    def digest(self) -> str:
        return sha256(self.code.replace(b"\r\n", b"\n")).hexdigest()[:12]

    def run(self) -> None:
        if self.module:
            sys.modules.pop(self.module, None)  # so that an edited one runs again
        name = self.module or f"evoyard_plugin_{sha256(self.path.encode()).hexdigest()[:12]}"
        if self.module and self.path.endswith("__init__.py"):
            import_module(name)
            return
        sys.modules[name] = module = ModuleType(name)  # where pydantic and pickle look its names up
        vars(module).update(__file__=self.path, __package__=name.rpartition(".")[0])
        exec(compile(self.code, self.path, "exec"), vars(module))


_installed: dict[str, tuple[Plugin, list[tuple[Any, str]]]] = {}  # by path, with the families and kinds that it added
_installing = RLock()


def loaded_plugins() -> tuple[Plugin, ...]:
    return tuple(plugin for plugin, _ in _installed.values())


def install(plugin: Plugin) -> list[str]:
    """Run it, unless that very code has been run, and return its kinds. All of them are added, or nothing changes."""
    with _installing:
        known, added = _installed.get(plugin.path, (None, []))
        if known != plugin:
            before = {family: family.members() for family in Part.__subclasses__()}
            for family, kind in added:
                del family.kinds[kind]
            try:
                added = _added_by(plugin)
            except UserError:
                for family, kinds in before.items():
                    family.kinds = kinds
                raise
            _installed[plugin.path] = plugin, added
        return [kind for _, kind in added]


def _added_by(plugin: Plugin) -> list[tuple[Any, str]]:
    before = {family: family.members() for family in Part.__subclasses__()}
    environments = _gymnasium_environments()
    try:
        plugin.run()
    except (Exception, SystemExit) as error:
        where = _where(error, [plugin]) or plugin.name
        raise UserError(f"{where}: the plug-in failed to load. {type(error).__name__}: {error}") from error
    added = [
        (family, kind)
        for family in Part.__subclasses__()
        for kind, member in family.kinds.items()
        if not member.__module__.startswith(OWN_PACKAGES) and before.get(family, {}).get(kind) is not member
    ]
    for family, kind in added:
        if kind in before.get(family, ()) or kind != kind.strip().lower():
            raise UserError(f'{plugin.name}: the kind "{kind}" must be in lower case, and not already taken.')
        if not issubclass(family, Pluggable):
            raise UserError(
                f'{plugin.name}: "{kind}" is not a Selection, Tiebreak, Schedule or Metric, or a Task or an Algorithm.'
            )
        try:
            lack = family.kinds[kind].incomplete()
        except Exception as error:
            lack = f"cannot be made with its defaults. {type(error).__name__}: {error}"
        if lack:
            raise UserError(f'{plugin.name}: "{kind}" {lack}.')
        family.kinds[kind].plugin, family.kinds[kind].plugin_digest = plugin.name, plugin.digest
    if not added and _gymnasium_environments() == environments:
        raise UserError(
            f'{plugin.name} adds nothing. Give its class a kind, as in `class Mine(Tiebreak, kind="mine")`.'
        )
    return added


def _gymnasium_environments() -> list[int]:
    """A plug-in may do nothing but register one."""
    return list(map(id, getattr(sys.modules.get("gymnasium"), "registry", {}).values()))


def _where(error: BaseException, plugins: Sequence[Plugin]) -> str:
    names = {plugin.path: plugin.name for plugin in plugins}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in names]
    return f"{names[frames[-1].filename]}, line {frames[-1].lineno}" if frames else ""


def blamed(error: Exception) -> Exception:
    """An error that passed through a plug-in's code, as a message with the file and the line. Any other as it is."""
    if not isinstance(error, UserError) and (where := _where(error, loaded_plugins())):
        return UserError(f"{where}: {type(error).__name__}: {error}")
    return error


@contextmanager
def blaming_plugins() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if (found := blamed(error)) is error:
            raise
        raise found from error


def portable(function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
    """The call, for a worker process, which first runs the plug-ins that this one has loaded."""
    from cloudpickle import dumps

    return partial(_call, loaded_plugins(), dumps(partial(function, *arguments)))


def _call(plugins: Sequence[Plugin], call: bytes) -> Any:
    for plugin in plugins:
        install(plugin)
    with blaming_plugins():
        return pickle.loads(call)()
