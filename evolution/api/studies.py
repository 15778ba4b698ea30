"""Running studies, and the files that are made from them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from warnings import warn

from evolution.api.tables import StudySource, opened
from evolution.studies.branching import choose_runs, proposed_branch
from evolution.studies.copying import save_copy
from evolution.studies.creating import Shard, change_tests
from evolution.studies.design.design import Design
from evolution.studies.design.named_tests import NamedTest, parse_tests, read_tests
from evolution.studies.divergence import divergence_notes
from evolution.studies.export import export_study
from evolution.studies.hosts.progress import Progress
from evolution.studies.hosts.starting import Report, resume_study, run_branch, run_design
from evolution.studies.merging import merge_studies
from evolution.studies.store.rows import Status
from evolution.studies.study import Study
from evolution.studies.style import Style, read_style
from sim.errors import UserError
from sim.parsing import parse
from sim.workers import Workers


def run(
    design: Design | str | Path,
    out: str | Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    report: Report = None,
    shard: tuple[int, int] = (1, 1),
) -> Study:
    """Run a design, a preset or a TOML file into a new study. If any run fails, raise once the others have ended."""
    design = design if isinstance(design, Design) else Design.load(design)
    share = parse(Shard, dict(zip(("index", "of"), shard, strict=True)), "shard")
    return _checked(out, run_design(design, Path(out), workers, scheduler, report, share, overwrite))


def resume(
    study: StudySource,
    *,
    generations: int | None = None,
    replicates: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    report: Report = None,
    cancelled: bool = False,
    edited_plugins: bool = False,
) -> Study:
    """Finish a study, or extend it to new totals. Cancelled runs stay as they are, unless `cancelled`."""
    path = opened(study).path
    ended = resume_study(path, workers, scheduler, report, generations, replicates, cancelled, edited_plugins)
    return _checked(path, ended)


def branch(
    study: StudySource,
    name: str | None = None,
    changes: Mapping[str, Any] | None = None,
    *,
    treatment: str | None = None,
    replicates: Iterable[int] | None = None,
    generations: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    report: Report = None,
) -> Study:
    """Carry a treatment's runs on from their checkpoints, as a new treatment with `changes` by dotted path."""
    runs = choose_runs(study := opened(study), treatment, replicates)
    new = proposed_branch(study, runs, changes, name, generations)
    return _checked(study.path, run_branch(study, runs, new, workers, scheduler, report))


def merge(studies: Sequence[StudySource], out: str | Path) -> Study:
    """Pool the runs of shards or of other studies, in a new study or in one that exists."""
    if not studies:
        raise UserError("There is nothing to merge: give at least one study.")
    merge_studies([opened(study).path for study in studies], out)
    return Study(out)


def copy(study: StudySource, out: str | Path, *, compact: int | None = None, overwrite: bool = False) -> Study:
    """With `compact`, drop the checkpoints and keep a champion every so many generations."""
    return save_copy(opened(study).path, out, compact, overwrite)


def export(study: StudySource, out: str | Path, *, overwrite: bool = False) -> Path:
    """Write CSV tables and the champions into a folder, and give that."""
    export_study(opened(study), Path(out), overwrite)
    return Path(out)


def report(
    study: StudySource,
    out: str | Path,
    *,
    reference: bool = False,
    smooth: bool = False,
    paired: bool = False,
    style: Mapping[str, Any] | str | Path | None = None,
    workers: int | None = None,
    overwrite: bool = False,
) -> Path:
    """Write the figures, tables and statistics into a folder, and give its web page."""
    from evolution.analysis.content import Options
    from evolution.analysis.report import write_report  # Matplotlib takes a second to import

    with Workers(workers) as cores:
        return write_report(
            opened(study), Path(out), Options(reference, smooth, paired, _style(style)), cores, overwrite
        )


def _checked(path: str | Path, progress: Progress) -> Study:
    if failed := [run for run in progress.runs if run.status is Status.FAILED]:
        raise UserError(f'{path}: {len(failed)} of its runs failed. "{failed[0].name}": {failed[0].error}')
    for note in divergence_notes(study := Study(path), progress.runs).values():
        warn(note, RuntimeWarning, stacklevel=3)
    return study


def add_tests(study: StudySource, tests: Sequence[NamedTest | Mapping[str, Any]] | str | Path) -> Study:
    """Tables as in a design, or a TOML file of them. One with the name of an existing test takes its place."""
    added = read_tests(Path(tests)) if isinstance(tests, str | Path) else parse_tests(tests, "tests")
    change_tests(study := opened(study), added)
    return study


def remove_tests(study: StudySource, *names: str) -> Study:
    change_tests(study := opened(study), removed=names)
    return study


def _style(given: Mapping[str, Any] | str | Path | None) -> Style | None:
    if isinstance(given, str | Path):
        return read_style(Path(given))
    return None if given is None else parse(Style, given, "style")
