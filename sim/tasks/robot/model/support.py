"""Which of a model's features the fast engine lacks."""

from functools import lru_cache

from sim.tasks.robot.model.source import Source


@lru_cache(maxsize=64)
def beyond_fast(source: Source) -> tuple[str, ...]:
    return ("any robot",)
