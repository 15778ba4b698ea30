"""A setting is declared once. The form, the TOML file and the reference page all follow from that declaration."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum
from typing import Any, ClassVar, Literal, Self, TypeVar, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    computed_field,
    model_validator,
)
from pydantic.fields import FieldInfo

T = TypeVar("T")
BOUND_WORDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


class Source(Enum):
    """Where a setting's default comes from."""

    PAPER = "paper"
    AUTHORS = "authors' code"
    ASSUMED = "assumed"
    EVOYARD = "Evoyard"


PAPER, AUTHORS, ASSUMED, EVOYARD = Source


@dataclass(frozen=True)
class About:
    """What a reader needs to know of a setting."""

    help: str
    source: Source
    unit: str = ""
    label: str = ""  # empty: make one from the field's name
    advanced: bool = False  # forms fold it away
    suggestions: Callable[[], Sequence[str]] | None = None  # what a form offers as text is typed


def setting(
    default: T,
    *,
    help: str,
    source: Source,
    unit: str = "",
    label: str = "",
    advanced: bool = False,
    suggestions: Callable[[], Sequence[str]] | None = None,
    **limits: Any,
) -> T:
    """Declare a field. `limits` are pydantic's: ge, gt, le, lt, min_length and max_length."""
    field: Any = Field(default, description=help, **limits)
    field.metadata.append(About(help, source, unit, label, advanced, suggestions))
    return field


def about(field: FieldInfo) -> About | None:
    return next((item for item in field.metadata if isinstance(item, About)), None)


def bounds(field: FieldInfo) -> dict[str, float]:
    """A number's limits, keyed by ge, gt, le and lt."""
    return {name: getattr(item, name) for name in BOUND_WORDS for item in field.metadata if hasattr(item, name)}


def valid_range(field: FieldInfo) -> str:
    """As in "at least 0 and at most 10 m"."""
    words = " and ".join(f"{BOUND_WORDS[name]} {limit:,.12g}" for name, limit in bounds(field).items())
    return f"{words} {info.unit}".strip() if words and (info := about(field)) else words


def nearest(name: str, real: list[str]) -> str:
    return get_close_matches(name.lower(), real, n=1, cutoff=0)[0]


class Settings(BaseModel):
    """Frozen, validated values. Unknown keys are refused, and a choice may be typed in any letter case."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, polymorphic_serialization=True
    )

    @model_validator(mode="wrap")
    @classmethod
    def _read(cls, data: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(data, str) and issubclass(cls, Part):
            data = {"kind": data}
        return cls._from_mapping(dict(data), handler) if isinstance(data, Mapping) else handler(data)

    @classmethod
    def _from_mapping(cls, data: dict[str, Any], handler: ModelWrapValidatorHandler[Self]) -> Self:
        fields = cls.model_fields
        for key, value in data.items():
            if key not in fields:
                hint = f'Did you mean "{nearest(str(key), list(fields))}"?' if fields else "It takes none."
                raise ValueError(f'there is no setting "{key}". {hint}')
            kind = fields[key].annotation
            if isinstance(value, str) and get_origin(kind) is Literal:
                data[key] = next((c for c in get_args(kind) if str(c).lower() == value.strip().lower()), value)
            elif isinstance(value, Mapping) and isinstance(default := fields[key].default, Part):
                data[key] = {"kind": default.kind, **value}  # a table that names no kind changes the default one
            elif isinstance(value, bool) and kind in (int, float):
                raise ValueError(f"{key} is {str(value).lower()}, but must be a number.")
        try:
            return handler(data)
        except ValidationError as error:
            problem = error.errors()[0]
            if len(problem["loc"]) > 1 or not problem["type"].startswith(("greater_than", "less_than")):
                raise
            key = str(problem["loc"][0])
            raise ValueError(f"{key} is {problem['input']}, but must be {valid_range(fields[key])}.") from None

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return type(self)(**{**dict(self), **changes})


class Part(Settings):
    """One of several interchangeable kinds, such as a task or a selection method.

    A direct subclass is a family: `class Selection(Part)`. Its members register themselves:
    `class Tournament(Selection, kind="tournament", title="Tournament")`. A field whose type is the family accepts any
    member, a table with a `kind` key, or just the kind's name.
    """

    kinds: ClassVar[dict[str, type[Any]]]
    name_of_kind: ClassVar[str] = ""  # empty for a family
    title: ClassVar[str] = ""
    unshared: ClassVar[tuple[str, ...]] = ()  # names that mean different things in different members

    def __init_subclass__(cls, kind: str = "") -> None:
        super().__init_subclass__()
        if Part in cls.__bases__:
            cls.kinds = {}
        cls.name_of_kind, cls.title = kind, cls.model_config.get("title") or kind
        if kind:
            cls.kinds[kind] = cls

    @computed_field  # type: ignore[prop-decorator]
    @property
    def kind(self) -> str:
        return self.name_of_kind

    @classmethod
    def members(cls) -> dict[str, type[Self]]:
        """Every registered kind of this family, by name."""
        return {name: member for name, member in cls.kinds.items() if issubclass(member, cls)}

    @classmethod
    def _from_mapping(cls, data: dict[str, Any], handler: ModelWrapValidatorHandler[Self]) -> Self:
        members = cls.members()
        kind = str(data.pop("kind", cls.name_of_kind)).strip().lower()
        if kind not in members:
            given = f'is "{kind}"' if kind else "is missing"
            raise ValueError(f"kind {given}, but must be one of: {', '.join(members)}.")
        return super()._from_mapping(data, handler) if members[kind] is cls else members[kind].model_validate(data)
