"""A study's analysis as one HTML page that needs nothing else, with its figures and tables also as files."""

import re
from base64 import b64encode
from collections.abc import Collection, Iterator
from html import escape
from io import StringIO
from pathlib import Path

from evolution.analysis.canvas import Canvas
from evolution.analysis.catalogue import exhibits_of, standing
from evolution.analysis.cohort import Memory
from evolution.analysis.colours import Look
from evolution.analysis.content import Content, Exhibit, Options, Table, readable
from evolution.analysis.latex import as_latex, escaped
from evolution.files import explained, staged
from evolution.studies.export import write_csv
from evolution.studies.study import Study
from sim.errors import UserError
from sim.workers import Workers, in_turn

PAGE, FIGURES, TABLES = "report.html", "figures", "tables"
MEDIA = {"svg": "image/svg+xml", "pdf": "application/pdf"}


def taken(folder: Path) -> list[Path]:
    """What a report in this folder would write over or into."""
    return [folder / name for name in (PAGE, FIGURES, TABLES) if (folder / name).exists()]


def write_report(
    study: Study,
    folder: Path,
    options: Options,
    workers: Workers,
    overwrite: bool = False,
    memory: Memory | None = None,
) -> Path:
    """Gives the page's path. No file is written until everything has been worked out."""
    if not overwrite and (found := taken(folder)):
        raise UserError(f"{found[0]} already exists. Choose another folder, or ask to overwrite it.")
    state = standing(study)
    if not (exhibits := exhibits_of(study, options, memory)):
        raise UserError(f"{study.path} has nothing to report yet, because no run has finished a generation.")
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
    files: dict[str, bytes] = {}
    sections = []
    for exhibit, portion in in_turn(exhibits, workers):
        content = exhibit.make(portion)
        files |= (own := _files(exhibit, content))
        sections.append("\n".join(_section(exhibit, content, own)))
    files[PAGE] = _page(study, state, exhibits, sections).encode()
    _remove_earlier(folder, keep=files)
    for name, data in files.items():
        with explained(folder):
            (folder / name).parent.mkdir(exist_ok=True)
        save(folder / name, data)
    return folder / PAGE


def _remove_earlier(folder: Path, keep: Collection[str]) -> None:
    """The files that an earlier report's page links to. Anything else in its folders is the user's."""
    if (folder / PAGE).is_file():
        with explained(folder):
            page = (folder / PAGE).read_text(encoding="utf-8", errors="replace")
            for name in re.findall(rf'<a href="((?:{FIGURES}|{TABLES})/[\w-]+\.(?:svg|pdf|csv|tex))">', page):
                if name not in keep:
                    (folder / name).unlink(missing_ok=True)


def save(path: Path, data: bytes) -> None:
    with staged(path) as scratch:
        scratch.write_bytes(data)


def as_csv(table: Table) -> bytes:
    write_csv(text := StringIO(newline=""), table.header, table.rows)
    return text.getvalue().encode()


def as_tex(content: Content) -> bytes:
    """The tables that are for reading or, if it is nothing but text, that text."""
    tables = "\n".join(as_latex(table) for table in content.tables if table.title)
    return (tables if content.tables or content.draw else f"{escaped(content.caption)}\n").encode()


def _files(exhibit: Exhibit, content: Content) -> dict[str, bytes]:
    files = {}
    if content.draw:
        canvas = Canvas(content, Look())
        files = {f"{FIGURES}/{exhibit.key}.{form}": canvas.file(form) for form in MEDIA}
    files |= {f"{TABLES}/{exhibit.key}-{table.key}.csv": as_csv(table) for table in content.tables}
    return files | ({f"{TABLES}/{exhibit.key}.tex": tex} if (tex := as_tex(content)) else {})


def _page(study: Study, state: str, exhibits: list[Exhibit], sections: list[str]) -> str:
    contents = "".join(f'<li><a href="#{escape(each.key)}">{escape(each.title)}</a></li>' for each in exhibits)
    return "\n".join(
        (
            '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(study.title)}</title>",
            f"<style>\n{Path(__file__).with_suffix('.css').read_text(encoding='utf-8')}</style>",
            f"<h1>{escape(study.title)}</h1>",
            f"<p>{escape(f'{study.description} {state}'.strip())}</p>",
            f"<nav><ol>{contents}</ol></nav>",
            *sections,
            "</html>\n",
        )
    )


def _section(exhibit: Exhibit, content: Content, files: dict[str, bytes]) -> Iterator[str]:
    yield f'<section id="{escape(exhibit.key)}">\n<h2>{escape(exhibit.title)}</h2>\n<p>{escape(content.caption)}</p>'
    if svg := files.get(f"{FIGURES}/{exhibit.key}.svg"):
        yield f'<img alt="{escape(exhibit.title)}" src="data:{MEDIA["svg"]};base64,{b64encode(svg).decode()}">'
    for table in content.tables:
        if table.title:
            yield from _table(table)
    links = " · ".join(f'<a href="{escape(name)}">{escape(name.partition("/")[2])}</a>' for name in files)
    yield f'<p class="files">{links}</p>\n</section>'


def _table(table: Table) -> Iterator[str]:
    kinds = [' class="text"' * isinstance(value, str) for value in table.rows[0]]
    yield f'<div class="table"><table><caption>{escape(table.title)}</caption>'
    for tag, row in (("th", table.header), *(("td", row) for row in table.rows)):
        cells = (f"<{tag}{kind}>{escape(readable(value))}</{tag}>" for kind, value in zip(kinds, row, strict=True))
        yield f"<tr>{''.join(cells)}</tr>"
    yield "</table></div>"
