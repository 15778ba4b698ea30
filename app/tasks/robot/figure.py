"""The solids that a MuJoCo model is drawn with, each in its own body's frame."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.replay.world.arena import look
from app.replay.world.solids import BEVEL, BOX, MESH, ROUND, Colour, Mesh, Solids, boxes, compose, rotate

PLANE, FIELD, SPHERE, CAPSULE, ELLIPSOID, CYLINDER, CUBOID, POLYHEDRON = range(8)  # MuJoCo's types of geom
SHOWN_GROUPS = 3  # as in MuJoCo's viewer
CYLINDER_END = 0.08  # of its radius: how far its ends bulge
FIELD_POINTS = 64  # along each side of a height field, at most
PAINTED, PLAIN, FIXED = range(3)


@dataclass(frozen=True, eq=False)
class Figure:
    solids: Solids  # the trunk's largest comes first
    bodies: NDArray[np.int64]
    finishes: NDArray[np.int64]
    meshes: tuple[Mesh, ...]

    def placed(self, data: Any, paint: Colour) -> Solids:
        solids, turns = self.solids.copy(), data.xquat[self.bodies]
        solids["centre"] = data.xpos[self.bodies] + rotate(turns, solids["centre"])
        solids["turn"] = compose(turns, solids["turn"])
        solids["colour"] = np.array((paint, look().limb, look().wall))[self.finishes]
        return solids


@lru_cache(maxsize=16)
def figure_of(model: Any, trunk: int) -> Figure:
    """Along a limb, painted and plain parts alternate, so that each joint shows."""
    geoms = np.flatnonzero(model.geom_type != PLANE)
    if not model.body_weldid[model.geom_bodyid[geoms]].any():
        return _masses(model, trunk)
    shown = geoms[(model.geom_group[geoms] < SHOWN_GROUPS) & (model.geom_rgba[geoms, 3] > 0)]
    geoms = shown if model.body_weldid[model.geom_bodyid[shown]].any() else geoms
    bulk = model.geom_aabb[geoms, 3:].prod(axis=1)
    geoms = geoms[np.lexsort((-bulk, model.body_weldid[model.geom_bodyid[geoms]] != trunk))]
    kinds, bodies, turns = model.geom_type[geoms], model.geom_bodyid[geoms], model.geom_quat[geoms]
    middles, reach = np.hsplit(model.geom_aabb[geoms], 2)
    solids = boxes(model.geom_pos[geoms] + rotate(turns, middles), 2 * reach.clip(1e-5), 0, 0, turns)
    least, meshed = solids["reach"].min(axis=1), np.isin(kinds, (FIELD, POLYHEDRON))
    ends = {SPHERE: least, CAPSULE: least, ELLIPSOID: solids["reach"][:, 2], CYLINDER: CYLINDER_END * least}
    solids["bevel"] = np.select([kinds == kind for kind in ends], list(ends.values()), BEVEL * least)
    solids["shape"] = np.where(np.isin(kinds, list(ends)), ROUND, BOX)
    solids["shape"][meshed] = MESH + np.arange(meshed.sum())
    meshes = [
        Mesh.of(_triangles(model, geom) - middle) for geom, middle in zip(geoms[meshed], middles[meshed], strict=True)
    ]
    depth = np.zeros(model.nbody, int)
    for body in range(1, model.nbody):
        depth[body] = depth[model.body_parentid[body]] + (model.body_jntnum[body] > 0)
    finishes = np.where(depth[bodies] == 0, FIXED, np.where(depth[bodies] % 2, PAINTED, PLAIN))
    for size in ("reach", "bevel"):  # or equal capsules would flicker where they meet
        solids[size].T[..., finishes == PLAIN] *= 1 - 0.02 * (kinds[finishes == PLAIN] == CAPSULE)
    return Figure(solids, bodies, finishes, tuple(meshes))


def _masses(model: Any, trunk: int) -> Figure:
    """A robot that has no geoms is drawn as the boxes that would have its bodies' inertias."""
    bodies = np.arange(trunk, model.nbody)
    inertia, mass = model.body_inertia[bodies], model.body_mass[bodies, None].clip(1e-9)
    sizes = np.sqrt(6 * (inertia.sum(axis=1, keepdims=True) - 2 * inertia).clip(1e-12) / mass)
    solids = boxes(model.body_ipos[bodies], sizes, 0, 1e-4, model.body_iquat[bodies])
    return Figure(solids, bodies, np.where(bodies == trunk, PAINTED, PLAIN), ())


def _triangles(model: Any, geom: int) -> NDArray[np.float64]:
    """(faces, corners, 3), anticlockwise from outside."""
    index = model.geom_dataid[geom]
    if model.geom_type[geom] == POLYHEDRON:
        first = model.mesh_faceadr[index]
        return model.mesh_vert[model.mesh_vertadr[index] + model.mesh_face[first : first + model.mesh_facenum[index]]]
    field = model.hfield(index)
    rows, columns = (np.linspace(0, n - 1, min(n, FIELD_POINTS)).round().astype(int) for n in field.data.shape)
    x, y = np.meshgrid(*(2 * picked / max(picked[-1], 1) - 1 for picked in (columns, rows)))
    points = np.stack((x, y, field.data[np.ix_(rows, columns)]), axis=-1) * field.size[:3]
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    return np.stack((a, b, c, a, c, d), axis=2).reshape(-1, 3, 3)
