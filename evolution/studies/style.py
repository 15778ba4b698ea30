"""How a study is shown in figures and tables. It changes no run, and no score."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator

from evolution.files import read_document
from evolution.runs.treatment import MAX_NAME, Treatment
from evolution.studies.creating import rewrite_about
from evolution.studies.design.design import MAX_TREATMENTS
from evolution.studies.design.setting_paths import plain
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Run, Study
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.parsing import parse
from sim.settings import EVOYARD, Settings, nearest, setting
from sim.task import Task

WIDTHS = {"one column": 3.4, "two columns": 7.0}  # inches


class Shown(Settings):
    """How one treatment is shown."""

    name: str
    label: str = setting("", max_length=MAX_NAME, source=EVOYARD, help="What to call it. Empty means its name.")
    colour: str = setting("", pattern="^(#[0-9a-fA-F]{6})?$", source=EVOYARD, help="As #rrggbb. Empty means its usual.")
    hidden: bool = setting(False, source=EVOYARD, help="Leave it out of figures, tables and statistics.")


class Style(Settings):
    width: Literal["two columns", "one column"] = setting(
        "two columns", source=EVOYARD, label="Figure width", help="Of a saved figure: 7 inches, or 3.4."
    )
    font_size: float = setting(9, ge=5, le=16, source=EVOYARD, unit="pt", help="Of a saved figure's axis labels.")
    treatments: tuple[Shown, ...] = setting((), max_length=MAX_TREATMENTS, source=EVOYARD, help="They come first.")

    @model_validator(mode="after")
    def _names_each_once(self) -> Self:
        for name, count in Counter(each.name for each in self.treatments).items():
            if count > 1:
                raise ValueError(f'"{name}" is listed {count} times.')
        return self

    def of_each(self, study: Study) -> list[Shown]:
        """Every treatment of the study, in order. Raises UserError if it does not fit."""
        names = study.treatment_names()
        listed = {each.name: each for each in self.treatments}
        for name in listed.keys() - set(names):
            raise UserError(f'The style names "{name}", which is no treatment. Did you mean "{nearest(name, names)}"?')
        every = list((listed | {name: Shown(name=name) for name in names if name not in listed}).values())
        if not (labels := Counter(each.label.strip() or each.name for each in every if not each.hidden)):
            raise UserError("The style hides every treatment.")
        for label, count in labels.items():
            if count > 1:
                raise UserError(f'{count} treatments would be called "{label}". Give each its own label.')
        return every


def stored_style(study: Study) -> Style:
    return parse(Style, study.about("style"), f"{study.path}: its style")


def store_style(study: Study, style: Style) -> None:
    style.of_each(study)
    rewrite_about(study, "style", plain(style))


def read_style(path: Path) -> Style:
    return parse(Style, read_document(path), str(path))


class StyledStudy(Study):
    """Its treatments go by their labels, in the style's order, and the hidden ones are not there.

    The test that they share is still that of the whole study, so that hiding one changes no other's score.
    """

    def __init__(self, study: Study, style: Style) -> None:
        super().__init__(study.path)
        self._whole = study
        self._names = {each.label.strip() or each.name: each.name for each in style.of_each(study) if not each.hidden}
        self._labels = {name: label for label, name in self._names.items()}

    def stored_name(self, treatment: str) -> str:
        return self._names[treatment]

    def stored_names(self) -> list[str]:
        return self._whole.treatment_names()

    def treatment_names(self) -> list[str]:
        return list(self._names)

    def settings(self, treatment: str) -> dict[str, Any]:
        return self._whole.settings(self._names[treatment]) | {"name": treatment}

    def swept(self, treatment: str) -> dict[str, Any]:
        return self._whole.swept(self._names[treatment])

    def test_task(self, treatment: str) -> Task:
        return self._whole.test_task(self._names[treatment])

    def treatment(self, name: str) -> Treatment:
        return self._whole.treatment(self._names[name]).model_copy(update={"name": name})

    def runs(self) -> list[RunInfo]:
        order = {name: place for place, name in enumerate(self._labels)}
        shown = sorted((run for run in self._whole.runs() if run.treatment in order), key=lambda r: order[r.treatment])
        return [run.changed(treatment=self._labels[run.treatment]) for run in shown]

    def champion(self, run: Run, generation: int | None = None) -> Controller | None:
        if not ((champion := self._whole.champion(run, generation)) and isinstance(run, RunInfo)):
            return champion
        return replace(champion, name=run.treatment + champion.name.removeprefix(self._names[run.treatment]))
