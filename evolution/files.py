"""Reading the small text files that people write, and writing files that appear whole or not at all."""

import json
import os
import platform
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from time import time
from typing import Any
from zlib import crc32

from sim.errors import UserError

MAX_DOCUMENT_BYTES = 2_000_000
MAX_STEM = 48  # characters, which are at most 192 of the 255 bytes that a file name may have
HOST = f"{crc32(platform.node().encode()):08x}"
SCRATCH = re.compile(r"\..*\.(?:(?P<host>[0-9a-f]{8})-)?(?P<process>\d{1,9})\.part(?:-journal|\.lock)?", re.DOTALL)
ABANDONED = 24 * 3600  # s, after which another machine's scratch file is taken to have no owner


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the system's refusals into messages."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{path}: {error.strerror or error}.") from None


def read_document(path: Path) -> Any:
    """A JSON file, if its name ends in .json, or else a TOML file."""
    return parse_document(read_text(path), str(path), "JSON" if path.suffix.lower() == ".json" else "TOML")


def read_text(path: Path) -> str:
    with explained(path), path.open("rb") as file:
        content = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(content) > MAX_DOCUMENT_BYTES:
        raise UserError(f"{path} is larger than {MAX_DOCUMENT_BYTES:,} bytes, which is the limit.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it with the UTF-8 encoding.") from None


def parse_document(text: str, where: str, language: str = "TOML") -> Any:
    try:
        return json.loads(text) if language == "JSON" else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{where} is not valid {language}: {error}.") from None


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` if the block succeeds."""
    scratch = path.with_name(f".{path.name[:MAX_STEM]}.{HOST}-{os.getpid()}.part")
    sweep(path.absolute().parent)
    with explained(path):
        try:
            scratch.write_bytes(b"")
            yield scratch
            scratch.replace(path)
        finally:
            if scratch.exists():
                scratch.unlink()


def sweep(folder: Path) -> None:
    """Remove the scratch files of processes that were killed. Writing many files looks only once a second."""
    _sweep(folder, int(time()))


@lru_cache(maxsize=8)
def _sweep(folder: Path, second: int) -> None:
    for file in folder.glob(".*.part*"):
        if found := SCRATCH.fullmatch(file.name):
            from psutil import pid_exists

            with suppress(OSError):
                ours = found["host"] in (HOST, None)
                if not pid_exists(int(found["process"])) if ours else second - file.stat().st_mtime > ABANDONED:
                    file.unlink()


def write_text(path: Path, text: str) -> None:
    with staged(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def file_stem(name: str) -> str:
    """Letters, digits and hyphens from a user's text. Different texts can give the same stem."""
    return re.sub(r"\W+", "-", name)[:MAX_STEM].strip("-").lower() or "unnamed"
