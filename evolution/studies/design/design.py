"""A design says what a study will run: its treatments, their sweeps, and how many replicates of each."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, Self

import tomli_w
from pydantic import Field, model_validator

import resources
from evolution.algorithms.optimisers.neat.config_file import is_config
from evolution.files import parse_document, read_document, read_text, write_text
from evolution.runs.treatment import MAX_NAME, Treatment
from evolution.studies.design import setting_paths as paths
from evolution.studies.design.changing import changed_where_possible
from evolution.studies.design.named_tests import MAX_TESTS, NamedTest, check_tests
from evolution.studies.design.naming import common_stem, renamed
from evolution.studies.design.sweeps import Sweep
from sim.errors import UserError
from sim.named_files import files_relative_to
from sim.parsing import parse
from sim.settings import EVOYARD, Settings, nearest, setting

MAX_TREATMENTS = 1_000  # after sweeps
MAX_RUNS = 20_000
MAX_SWEEPS = 100
PRESETS = resources.FOLDER / "presets"


@dataclass(frozen=True)
class Variant:
    """A treatment as it will run, and the values that sweeps gave it, by dotted path."""

    treatment: Treatment
    swept: dict[str, Any]


class Design(Settings):
    """A study's plan."""

    title: str = setting("", max_length=200, source=EVOYARD, help="What the study is called.")
    description: str = setting("", max_length=10_000, source=EVOYARD, help="What it is for.")
    replicates: int = setting(1, ge=1, le=MAX_RUNS, source=EVOYARD, help="How many runs each treatment gets.")
    seed: int = setting(1, ge=0, lt=2**63, source=EVOYARD, help="The same seed gives the same study.")
    treatments: tuple[Treatment, ...] = Field(default_factory=lambda: (Treatment(),), min_length=1)
    sweeps: tuple[Sweep, ...] = Field((), max_length=MAX_SWEEPS)
    tests: tuple[NamedTest, ...] = Field((), max_length=MAX_TESTS)

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        names = [treatment.name for treatment in self.treatments]
        for sweep in self.sweeps:
            if sweep.treatment and sweep.treatment not in names:
                close = nearest(sweep.treatment, names)
                raise ValueError(f'a sweep names "{sweep.treatment}", which is no treatment. Did you mean "{close}"?')
        most = sum(prod(len(sweep.points) for sweep in self.sweeps_of(each)) for each in self.treatments)
        if most > MAX_TREATMENTS:
            raise ValueError(f"there are {most:,} treatments, but the limit is {MAX_TREATMENTS:,}.")
        if most * self.replicates > MAX_RUNS:
            raise ValueError(f"there are {most * self.replicates:,} runs, but the limit is {MAX_RUNS:,}.")
        try:
            treatments = [variant.treatment for variant in self.variants()]
            check_tests(self.tests, (treatment.task for treatment in treatments))
        except UserError as error:
            raise ValueError(str(error)) from None
        for name, count in (Counter(names) | Counter(treatment.name for treatment in treatments)).items():
            if count > 1:
                raise ValueError(f'{count} treatments are named "{name}". Give each its own name, or swept value.')
        return self

    def sweeps_of(self, treatment: Treatment) -> list[Sweep]:
        return [sweep for sweep in self.sweeps if sweep.treatment in ("", treatment.name)]

    @property
    def treatment_count(self) -> int:
        """After sweeps."""
        return sum(self.variant_counts())

    def variant_counts(self) -> list[int]:
        """How many each treatment becomes."""
        return [len(_swept(treatment, self.sweeps_of(treatment))) for treatment in self.treatments]

    @property
    def run_count(self) -> int:
        return self.treatment_count * self.replicates

    def variants(self) -> list[Variant]:
        """Every treatment that will run. A swept one is named as in "Lexicase, fuzz 1.1"."""
        swept = [(treatment, _swept(treatment, self.sweeps_of(treatment))) for treatment in self.treatments]
        stems = [common_stem(old, (each.treatment for each in variants)) for old, variants in swept]
        return [
            _named(variant, stem if stems.count(stem) == 1 else old.name)
            for (old, variants), stem in zip(swept, stems, strict=True)
            for variant in variants
        ]

    def described_truly(self) -> Self:
        """A preset's title and description are about its own treatments, so an edited one gives them up."""
        for name, table in _preset_tables().items():
            if self.description == table.get("description") and _substance(self) != _substance(self.load(name)):
                title = f"Adapted from {name}" if self.title == table.get("title") else self.title
                description = f'Adapted from the preset "{name}", with other settings.'
                return self.model_copy(update={"title": title, "description": description})
        return self

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with settings changed, by dotted path, in every treatment that has them. Their sweeps are dropped."""
        own = {key: value for key, value in changes.items() if key in ("title", "description", "replicates", "seed")}
        changes = {key: value for key, value in changes.items() if key not in own}
        treatments, used = list[Treatment](), set[str]()
        keepers: list[list[str]] = [[] for _ in self.sweeps]  # the treatments that each sweep still applies to
        for old in self.treatments:
            new, applied = _changed_where_possible(old, changes)
            if (name := renamed(old, new)) not in [each.name for each in (*self.treatments, *treatments)]:
                new = new.replace(name=name)
            treatments.append(new)
            used |= applied
            fixed = {paths.find(new, key) for key in applied}
            fixed |= paths.BUDGETS if fixed & paths.BUDGETS else set()
            for sweep, names in zip(self.sweeps, keepers, strict=True):
                if sweep.treatment in ("", old.name) and paths.find(old, sweep.setting) not in fixed:
                    names.append(new.name)
        sweeps = [
            sweep.replace(treatment=name)
            for sweep, names in zip(self.sweeps, keepers, strict=True)
            for name in ([""] if not sweep.treatment and len(names) == len(treatments) else names)
        ]
        if unused := [key for key in changes if key not in used]:
            raise paths.unknown(treatments, unused[0])
        return parse(type(self), dict(self) | own | {"treatments": treatments, "sweeps": sweeps}).described_truly()

    def to_toml(self) -> str:
        """Every setting, defaults included, so that it means the same whatever the defaults become."""
        table = paths.plain(self)
        table["sweeps"] = [{key: value for key, value in sweep.items() if value} for sweep in table["sweeps"]]
        return tomli_w.dumps({key: value for key, value in table.items() if value != []})

    def save(self, path: Path) -> None:
        write_text(path, self.to_toml())

    @classmethod
    def from_toml(cls, text: str, where: str = "The design") -> Self:
        return cls.from_table(parse_document(text, where), where)

    @classmethod
    def from_table(cls, table: Any, where: str) -> Self:
        """Treatments are read first, so that a message can name the one at fault."""
        for key in ("treatments", "sweeps", "tests"):
            if isinstance(table, dict) and isinstance(table.get(key), dict):
                raise UserError(f"{where}: {key} is a list. Write [[{key}]], in double brackets, above each.")
        if isinstance(table, dict) and isinstance(listed := table.get("treatments"), list):
            if len(listed) > MAX_TREATMENTS:
                raise UserError(f"{where}: there are {len(listed):,} treatments, but the limit is {MAX_TREATMENTS:,}.")
            names = (f'"{t["name"]}"' if isinstance(t, dict) and "name" in t else i for i, t in enumerate(listed, 1))
            read = [parse(Treatment, t, f"{where}: treatment {name}") for t, name in zip(listed, names, strict=True)]
            table = table | {"treatments": read}
        design = parse(cls, table, where)
        if "treatments" not in design.model_fields_set:
            raise UserError(f"{where} has no treatment. Add a [[treatments]] table.")
        return design

    @classmethod
    def load(cls, source: str | Path) -> Self:
        """A preset by its name, or a TOML file."""
        names = preset_names()
        if isinstance(source, str) and source.lower() in names:
            return cls.from_table(read_document(preset_path(source)), source)
        if not (path := Path(source)).exists():
            hint = f' The nearest preset is "{nearest(path.name, names)}".' if names and not path.suffix else ""
            raise UserError(f"{source} is neither a preset nor a file.{hint}")
        with files_relative_to(path.parent):
            if path.suffix.lower() != ".json" and is_config(read_text(path)):
                return cls.from_table({"treatments": [{"name": "NEAT", "neat_config": path.name}]}, str(path))
            return cls.from_table(read_document(path), str(path))


def _substance(design: Design) -> object:
    apart = dict.fromkeys(("name", *paths.BUDGETS))
    return [dict(each) | apart for each in design.treatments], [(s.setting, s.points) for s in design.sweeps]


def is_design(path: Path) -> bool:
    """By its name or, as a neat-python config may have any, by its text."""
    with suppress(UserError):
        return path.suffix.lower() == ".toml" or is_config(read_text(path))
    return False


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


@cache
def _preset_tables() -> dict[str, Any]:
    return {name: read_document(preset_path(name)) for name in preset_names()}


def preset_path(name: str) -> Path:
    if name.lower() not in (names := preset_names()):
        raise UserError(f'There is no preset "{name}". Did you mean "{nearest(name, names)}"?')
    return PRESETS / f"{name.lower()}.toml"


def _swept(treatment: Treatment, sweeps: list[Sweep]) -> list[Variant]:
    if not sweeps:
        return [Variant(treatment, {})]
    variants: dict[str, Variant] = {}
    unused = {sweep.setting for sweep in sweeps}
    try:
        for values in product(*(sweep.points for sweep in sweeps)):
            changes = dict(zip((sweep.setting for sweep in sweeps), values, strict=True))
            new, missing = changed_where_possible(treatment, changes)
            applied = {key: value for key, value in changes.items() if key not in missing}
            found = dict(paths.as_read(new, key, value) for key, value in applied.items())
            if len(found) < len(applied) or len(changes) < len(sweeps):
                raise UserError("one setting has two sweeps. Join their values in one.")
            unused -= applied.keys()
            # A kind that lacks a swept setting runs once, and not once for each of its values.
            variants.setdefault(repr(applied) if missing else str(len(variants)), Variant(new, found))
        if unused:
            raise paths.unknown([variant.treatment for variant in variants.values()], min(unused))
    except UserError as error:
        raise UserError(f'the sweep of treatment "{treatment.name}": {error}') from None
    return list(variants.values())


def _named(variant: Variant, stem: str) -> Variant:
    if not variant.swept:
        return variant
    if len(name := f"{stem}, {paths.describe(variant.swept)}") > MAX_NAME:
        raise UserError(f'the sweep of treatment "{stem}": its names would be over {MAX_NAME} characters long.')
    return Variant(variant.treatment.model_copy(update={"name": name}), variant.swept)


def _changed_where_possible(treatment: Treatment, changes: Mapping[str, Any]) -> tuple[Treatment, set[str]]:
    """Apply the changes whose settings this treatment has, or gains through the others."""
    try:
        new, missing = changed_where_possible(treatment, changes)
    except UserError as error:
        raise UserError(f'treatment "{treatment.name}": {error}') from None
    return new, changes.keys() - missing
