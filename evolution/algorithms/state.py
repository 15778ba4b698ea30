"""What an algorithm keeps from one generation to the next, and how that is saved and checked."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np


def array(*shape: str) -> Any:
    """A field that is None until it is first set. Each axis is "population", "parents", "genes" or "any"."""
    return field(default=None, metadata={"shape": shape})


def sometimes(*shape: str) -> Any:
    """As `array`, but only some runs ever set it."""
    return field(default=None, metadata={"shape": shape, "optional": True})


def unsaved() -> Any:
    """A field that a checkpoint leaves out, as it can be worked out again."""
    return field(default=None, metadata={"saved": False})


@dataclass
class State:
    """An algorithm extends this with its own fields. Each holds an array or a JSON value."""

    version: ClassVar[int] = 1  # raise it when a field changes its name or its meaning, and extend `upgraded`

    genomes: Any = array("population", "genes")  # the latest population
    fitness: Any = array("population", "any")  # its scores on the latest cases
    descent: Any = unsaved()  # the `Descent` of the latest generation, if individuals have parents

    @classmethod
    def upgraded(cls, saved: dict[str, Any], version: int) -> dict[str, Any]:
        """What was saved at an earlier version, as this one would save it."""
        raise ValueError(f"its algorithm's state has version {version}, and this algorithm has {cls.version}")

    @classmethod
    def restored(cls, saved: Mapping[str, Any], sizes: Mapping[str, int]) -> Self:
        """Raises ValueError unless `saved` is what this state saves."""
        known = {each.name: each for each in fields(cls) if each.metadata.get("saved", True)}
        if unknown := saved.keys() - known.keys():
            raise ValueError(f'its algorithm\'s state has "{min(unknown)}", which this algorithm does not keep')
        for name, each in known.items():
            shape = each.metadata.get("shape")
            if name not in saved:
                optional = each.metadata.get("optional") or (each.default is not None and each.default is not MISSING)
                if "fitness" in saved and not optional:  # before the first generation, any may be unset
                    raise ValueError(f'its algorithm\'s state lacks "{name}"')
            elif shape and not _has_shape(saved[name], [sizes.get(axis) for axis in shape]):
                raise ValueError(f'"{name}" in its algorithm\'s state has the wrong shape')
        return cls(**saved)

    def saved(self) -> dict[str, Any]:
        kept = ((each, getattr(self, each.name)) for each in fields(self) if each.metadata.get("saved", True))
        begun = self.fitness is not None
        return {
            each.name: value for each, value in kept if value is not None or (begun and "optional" not in each.metadata)
        }


def _has_shape(value: Any, lengths: list[int | None]) -> bool:
    if not isinstance(value, np.ndarray) or value.ndim != len(lengths):
        return False
    return all(wanted in (None, found) for wanted, found in zip(lengths, value.shape, strict=True))
