"""Which of a model's geoms may touch, and how MuJoCo mixes their surfaces."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

PLANE, SPHERE, CAPSULE, BOX, MESH = 0, 2, 3, 6, 7  # MuJoCo's types of geom
FILTER_PARENT = 1 << 10  # a bit of disableflags


class Mixed(NamedTuple):
    dimensions: int
    friction: float
    solref: np.ndarray
    solimp: np.ndarray
    margin: float


def floor_of(model: Any) -> int:
    return int(np.flatnonzero(model.geom_type == PLANE)[0])


def touching_pairs(model: Any) -> list[tuple[int, int]]:
    """By MuJoCo's filters: their bits match, and their bodies are not one, parent and child, or excluded."""
    bodies, types, likes = (each.tolist() for each in (model.geom_bodyid, model.geom_contype, model.geom_conaffinity))
    welds, excluded = model.body_weldid.tolist(), set(model.exclude_signature.tolist())
    above = [welds[parent] for parent in model.body_parentid.tolist()]

    def may_touch(one: int, other: int) -> bool:
        first, second = welds[bodies[one]], welds[bodies[other]]
        related = first and second and (above[first] == second or above[second] == first)
        return bool(
            (types[one] & likes[other] or types[other] & likes[one])
            and first != second
            and (not related or model.opt.disableflags & FILTER_PARENT)
            and (bodies[one] << 16) + bodies[other] not in excluded
        )

    solid = [geom for geom in range(model.ngeom) if types[geom] or likes[geom]]
    return [pair for pair in combinations(solid, 2) if may_touch(*pair)]


def mixed(model: Any, one: int, other: int) -> Mixed:
    both = [one, other]
    ruling = [geom for geom in both if model.geom_priority[geom] == model.geom_priority[both].max()]
    solrefs = model.geom_solref[ruling]
    return Mixed(
        int(model.geom_condim[ruling].max()),
        float(model.geom_friction[ruling, 0].max()),
        solrefs.mean(axis=0) if (solrefs[:, 0] > 0).all() else solrefs.min(axis=0),
        model.geom_solimp[ruling].mean(axis=0),
        float(model.geom_margin[both].sum()),
    )
