"""A perturbation file holds one case, as JSON if its name ends in .json and otherwise as TOML."""

from pathlib import Path

import tomli_w

from evolution.files import read_document, write_text
from evolution.studies.design.setting_paths import plain
from sim.cases import Case
from sim.parsing import parse


def read_case(path: str | Path) -> Case:
    """Whether it suits a task is for `task.check` to say."""
    return parse(Case, read_document(Path(path)), str(path))


def save_case(case: Case, path: str | Path) -> None:
    path = Path(path)
    as_json = path.suffix.lower() == ".json"
    write_text(path, case.model_dump_json(indent=1) + "\n" if as_json else tomli_w.dumps(plain(case)))
