"""Reading the small text files that people write, and writing files that appear whole or not at all."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sim.errors import UserError

MAX_DOCUMENT_BYTES = 2_000_000
MAX_STEM = 48  # characters, which are at most 192 of the 255 bytes that a file name may have


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the system's refusals into messages."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{path}: {error.strerror or error}.") from None


def read_document(path: Path) -> Any:
    """A JSON file, if its name ends in .json, or else a TOML file."""
    with explained(path), path.open("rb") as file:
        content = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(content) > MAX_DOCUMENT_BYTES:
        raise UserError(f"{path} is larger than {MAX_DOCUMENT_BYTES:,} bytes, which is the limit.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it with the UTF-8 encoding.") from None
    return parse_document(text, str(path), "JSON" if path.suffix.lower() == ".json" else "TOML")


def parse_document(text: str, where: str, language: str = "TOML") -> Any:
    try:
        return json.loads(text) if language == "JSON" else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{where} is not valid {language}: {error}.") from None


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` if the block succeeds."""
    scratch = path.with_name(f".{path.name[:MAX_STEM]}.{os.getpid()}.part")
    with explained(path):
        try:
            scratch.write_bytes(b"")
            yield scratch
            scratch.replace(path)
        finally:
            if scratch.exists():
                scratch.unlink()


def write_text(path: Path, text: str) -> None:
    with staged(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def file_stem(name: str) -> str:
    """Letters, digits and hyphens from a user's text. Different texts can give the same stem."""
    return re.sub(r"\W+", "-", name)[:MAX_STEM].strip("-").lower() or "unnamed"
