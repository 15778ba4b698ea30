"""What commands say on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

LOG_GAP = 10.0  # s between lines when standard error is not a terminal
Show = Callable[[str, float, str], None]  # what is going on, the share done, and details


def printable(text: str) -> str:
    """A file's text must not steer the terminal, so control characters are shown as escapes."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@contextmanager
def progress_display() -> Iterator[Show]:
    """A bar on a terminal, and an occasional line in a log."""
    if not sys.stderr.isatty():
        yield _logger()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn

    columns = (SpinnerColumn(), "{task.description}", BarColumn(24), TaskProgressColumn())
    details = TextColumn("{task.fields[details]}", markup=False)
    console = Console(stderr=True)
    with Progress(
        *columns, details, console=console, transient=True, refresh_per_second=5, redirect_stdout=False
    ) as bar:
        line = bar.add_task("", total=1, details="")
        yield lambda doing, share, details: bar.update(line, description=doing, completed=share, details=details)


def _logger() -> Show:
    last_doing, last_time = "", 0.0

    def show(doing: str, share: float, details: str) -> None:
        nonlocal last_doing, last_time
        if doing != last_doing or monotonic() - last_time >= LOG_GAP:
            say(f"{doing}: {share:.0%}, {details}".removesuffix(", "))
            last_doing, last_time = doing, monotonic()

    return show
