"""Writes a compiled model as the fast engine's tables.

Everything is read from where MuJoCo puts it with each joint at its zero, so bodies' own frames play no part.
"""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.tasks.robot.fast.tables import Mechanism
from sim.tasks.robot.limits import BLOCK_CONTACTS
from sim.tasks.robot.model.anatomy import SLIDE, Anatomy, driven_joint
from sim.tasks.robot.model.compiling import library, posed
from sim.tasks.robot.model.contacts import BOX, CAPSULE, SPHERE, floor_of, mixed, touching_pairs
from sim.tasks.robot.model.support import SHAPE_NAMES

UNLIMITED = 1e30
TINY = 1e-9


class Frame(NamedTuple):
    origin: np.ndarray
    axes: np.ndarray  # in rows

    def own(self, point: np.ndarray) -> np.ndarray:
        return self.axes @ (point - self.origin)


def mechanism_of(model: Any, anatomy: Anatomy, substeps: int) -> NDArray[np.void]:
    """The model must have nothing that is `beyond_fast`."""
    writer = _Writer(model, anatomy)
    writer.write_options(substeps)
    writer.write_joints()
    writer.write_masses()
    writer.write_motors()
    writer.write_shapes()
    return writer.table


def _fill(record: Any, **values: Any) -> None:
    for name, value in values.items():
        record[name] = value


def _is_planar(model: Any, data: Any, anatomy: Anatomy) -> bool:
    if anatomy.root != "planar" or model.ntree > 1:
        return False
    fittings = (model.jnt_limited, model.jnt_stiffness, model.dof_damping, model.dof_armature)
    sideways = abs(data.geom_xmat[model.geom_type == CAPSULE, 5])  # which would turn its friction pyramid
    return bool(
        not any(values[:3].any() for values in fittings)
        and (model.actuator_trnid[:, 0] >= 3).all()
        and SLIDE not in model.jnt_type[3:]
        and (abs(data.xaxis[3:, [0, 2]]) < TINY).all()
        and (np.minimum(sideways, 1 - sideways) < TINY).all()
    )


class _Writer:
    def __init__(self, model: Any, anatomy: Anatomy) -> None:
        self.model, self.anatomy, self.data = model, anatomy, (data := posed(model, model.qpos0))
        self.table = np.zeros((), Mechanism.dtype())
        self.planar = _is_planar(model, data, anatomy)
        self.base_joints = 3 if self.planar else int(anatomy.root == "free")
        self.frames = [Frame(np.zeros(3), np.eye(3))]
        if self.base_joints:
            self.frames = [Frame(data.xpos[anatomy.trunk], data.xmat[anatomy.trunk].reshape(3, 3).T)]
        for joint in range(self.base_joints, model.njnt):
            axis = data.xaxis[joint]
            across = np.cross(np.eye(3)[abs(axis).argmin()], axis)
            across /= np.linalg.norm(across)
            axes = np.eye(3) if self.planar else np.array([across, np.cross(axis, across), axis])
            self.frames.append(Frame(data.xanchor[joint], axes))
        welds = model.body_weldid
        self.links = self.link_of_joint((model.body_jntadr + model.body_jntnum - 1)[welds])  # of each body

    def link_of_joint(self, joint: Any) -> Any:
        return np.maximum(joint + 1 - self.base_joints, 0)

    def write_options(self, substeps: int) -> None:
        model, data, mujoco, trunk = self.model, self.data, library(), self.anatomy.trunk
        integrator, step = mujoco.mjtIntegrator(model.opt.integrator).name, model.opt.timestep
        servo_lag = step * (integrator == "mjINT_IMPLICITFAST")
        explicit = model.opt.disableflags & int(mujoco.mjtDisableBit.mjDSBL_EULERDAMP)
        joint_lag = step if integrator == "mjINT_EULER" and not explicit else servo_lag
        biases = model.actuator_biasprm[model.actuator_biastype > 0]
        frame = self.frames[self.links[trunk]]
        _fill(
            self.table,
            planar=self.planar,
            floating=self.base_joints > 0,
            positions=model.nq,
            speeds=model.nv,
            link_count=len(self.frames),
            motor_count=model.nu,
            substeps=substeps,
            runge_kutta=integrator == "mjINT_RK4",
            implicit=bool(joint_lag * model.dof_damping.any() or servo_lag * biases[:, 2].any()),
            has_servos=biases[:, 1:3].any(),
            step=step,
            joint_lag=joint_lag,
            servo_lag=servo_lag,
            side_gravity=(*model.opt.gravity[:2], 0),
            total_mass=self.anatomy.mass,
            trunk_link=self.links[trunk],
            trunk_origin=frame.own(data.xpos[trunk]),
            trunk_centre=frame.own(data.xipos[trunk]),
            trunk_turn=data.xquat[trunk, 0],
            trunk_axis=data.xquat[trunk, 1:],
        )

    def write_joints(self) -> None:
        model, parts = self.model, self.table["parts"]
        if self.base_joints:
            _fill(parts[0], armature=model.dof_armature[0], damping=model.dof_damping[0])
        for i, joint in enumerate(range(self.base_joints, model.njnt), 1):
            dof, position, margin = model.jnt_dofadr[joint], model.jnt_qposadr[joint], model.jnt_margin[joint]
            above = model.dof_parentid[dof]
            parent = self.link_of_joint(model.dof_jntid[above]) if above >= 0 else 0
            if parent not in (0, i - 1):
                parts[i]["sibling"], parts[parent]["branch"] = parts[parent]["branch"], i
            low, high = model.jnt_range[joint] if model.jnt_limited[joint] else (-UNLIMITED, UNLIMITED)
            drives = model.jnt_actfrcrange[joint] if model.jnt_actfrclimited[joint] else (-UNLIMITED, UNLIMITED)
            _fill(
                parts[i],
                parent=parent,
                position=position,
                speed=dof,
                slides=model.jnt_type[joint] == SLIDE,
                offset=self.frames[parent].own(self.frames[i].origin),
                frame=self.frames[i].axes @ self.frames[parent].axes.T,
                way=self.data.xaxis[joint, 1],
                zero=model.qpos0[position],
                armature=model.dof_armature[dof],
                damping=model.dof_damping[dof],
                stiffness=model.jnt_stiffness[joint],
                preload=model.jnt_stiffness[joint] * model.qpos_spring[position],
                least_drive=drives[0],
                most_drive=drives[1],
                low=low + margin,
                high=high - margin,
            )
            self.table["trunk_hinges"][i] = self.data.xaxis[joint]
            self._soften(parts[i]["stop"], model.jnt_solref[joint], model.jnt_solimp[joint], model.dof_invweight0[dof])
        limbs = [i for i in range(1, len(self.frames)) if parts[i]["parent"] == 0]
        self.table["limb_count"], self.table["limbs"][: len(limbs) + 1] = len(limbs), [*limbs, len(self.frames)]

    def write_masses(self) -> None:
        model, data = self.model, self.data
        for i, frame in enumerate(self.frames):
            bodies = np.flatnonzero((self.links == i) & (model.body_weldid > 0))
            if not (mass := model.body_mass[bodies].sum()):
                continue
            centre, second = model.body_mass[bodies] @ data.xipos[bodies] / mass, np.zeros((3, 3))
            for body in bodies:
                axes, inertia, arm = data.ximat[body].reshape(3, 3), model.body_inertia[body], data.xipos[body] - centre
                second += axes * (inertia.sum() / 2 - inertia) @ axes.T + model.body_mass[body] * np.outer(arm, arm)
            sizes, ways = np.linalg.eigh(second)
            spans = np.where(sizes - sizes[0] > 1e-7 * sizes[2], sizes - sizes[0], 0)
            _fill(
                self.table["parts"][i],
                has_mass=1,
                mass=mass,
                centre=frame.own(centre),
                moment=second[0, 0] + second[2, 2] if self.planar else sizes[1] + sizes[2],
                arm_count=np.count_nonzero(spans),
                arms=(frame.axes @ (ways * np.sqrt(spans))).T[:0:-1],
            )

    def write_motors(self) -> None:
        model = self.model
        for m in range(model.nu):
            gear, bias = model.actuator_gear[m, 0], model.actuator_biasprm[m] * model.actuator_biastype[m]
            limited = model.actuator_forcelimited[m]
            low, high = sorted(gear * model.actuator_forcerange[m]) if limited else (-UNLIMITED, UNLIMITED)
            link, gain = self.link_of_joint(driven_joint(model, m)), gear * model.actuator_gainprm[m, 0]
            self.table["motors"][m] = link, gain, gear * bias[0], gear**2 * bias[1], gear**2 * bias[2], low, high

    def write_shapes(self) -> None:
        model, table, floor = self.model, self.table, floor_of(self.model)
        pairs, feet = touching_pairs(model), [foot.body for foot in self.anatomy.feet]
        geoms = sorted({geom for pair in pairs for geom in pair} - {floor}, key=lambda geom: self._link(geom))
        points = slots = 0
        for i, part in enumerate(table["parts"][: len(self.frames)]):
            own = [geom for geom in geoms if self._link(geom) == i]
            first = sum(self._link(geom) < i for geom in geoms)
            _fill(part, first_point=points, first_shape=first, end_shape=first + len(own))
            for index, geom in enumerate(own, first):
                shape, weld = table["shapes"][index], model.body_weldid[model.geom_bodyid[geom]]
                self._write_shape(shape, geom)
                shape["foot"] = feet.index(weld) if weld in feet else -1
                if (floor, geom) not in pairs:
                    continue
                self._write_surface(shape["surface"], floor, geom)
                for arm in _floor_arms(shape, model.geom_type[geom]):
                    along = -arm if model.geom_type[geom] == BOX else shape["axes"][0]
                    reach = shape["radius"] + shape["surface"]["margin"]
                    table["points"][points] = shape["centre"] + arm, reach, along, index, slots
                    points, slots = points + 1, slots + 1
                _fill(shape, first_slot=slots, slot_count=BLOCK_CONTACTS[SHAPE_NAMES[model.geom_type[geom]]])
                slots += shape["slot_count"]
            part["end_point"] = points
        inner = [pair for pair in pairs if floor not in pair]
        for row, (one, other) in zip(table["pairs"], inner, strict=False):
            self._write_surface(row["surface"], one, other)
            bound = model.geom_rbound[[one, other]].sum() + row["surface"]["margin"]
            _fill(row, first=geoms.index(one), second=geoms.index(other), bound=bound**2)
        _fill(table, shape_count=len(geoms), pair_count=len(inner), reach=self._reach(len(geoms)))

    def _link(self, geom: int) -> int:
        return self.links[self.model.geom_bodyid[geom]]

    def _write_shape(self, shape: Any, geom: int) -> None:
        kind, size, frame = self.model.geom_type[geom], self.model.geom_size[geom], self.frames[self._link(geom)]
        axes = self.data.geom_xmat[geom].reshape(3, 3).T @ frame.axes.T
        _fill(
            shape,
            kind=list(SHAPE_NAMES).index(kind),
            link=self._link(geom),
            centre=frame.own(self.data.geom_xpos[geom]),
            axes=axes if kind == BOX else axes[::-1],
            half=size if kind == BOX else (size[1] * (kind == CAPSULE), 0, 0),
            radius=size[0] * (kind != BOX),
        )

    def _reach(self, shape_count: int) -> float:
        parts, out = self.table["parts"], [0.0]
        if not self.base_joints or parts["slides"].any():
            return 1e5
        for part in parts[1 : len(self.frames)]:
            out.append(out[part["parent"]] + float(np.linalg.norm(part["offset"])))
        shapes = self.table["shapes"][:shape_count]
        own = (
            np.linalg.norm(shapes["centre"], axis=1)
            + np.linalg.norm(shapes["half"], axis=1)
            + shapes["radius"]
            + shapes["surface"]["margin"]
        )
        return float((np.array(out)[shapes["link"]] + own).max(initial=0))

    def _write_surface(self, surface: Any, one: int, other: int) -> None:
        model, mix = self.model, mixed(self.model, one, other)
        self._soften(surface, mix.solref, mix.solimp, model.body_invweight0[model.geom_bodyid[[one, other]], 0].sum())
        if mix.dimensions == 1:
            _fill(surface, margin=mix.margin, sliding=4, edges=1)
        else:
            _fill(surface, margin=mix.margin, friction=mix.friction, gripping=2 / model.opt.impratio, edges=4)

    def _soften(self, soft: Any, solref: np.ndarray, solimp: np.ndarray, mobility: float) -> None:
        least, most, middle = np.clip(solimp[[0, 1, 3]], 1e-4, 0.9999)
        if solref[0] > 0:
            unsafe = self.model.opt.disableflags & int(library().mjtDisableBit.mjDSBL_REFSAFE)
            time = solref[0] if unsafe else max(solref[0], 2 * self.model.opt.timestep)
            solref = np.array([-1 / (time * solref[1]) ** 2, -2 / time])
        flat, curved = solimp[2] < TINY, solimp[4] != 1
        _fill(
            soft,
            spring=-solref[0] / most**2,
            damper=-solref[1] / most,
            least=(least + most) / 2 if flat else least,
            rise=0 if flat else most - least,
            per_width=0 if flat else 1 / solimp[2],
            middle=middle,
            linear=not curved,
            early=curved / middle,
            late=curved / (1 - middle),
            mobility=max(mobility, TINY),
        )


def _floor_arms(shape: Any, kind: int) -> list[np.ndarray]:
    """From its centre to each point that may meet the floor."""
    signs = product(*[(1, -1) if axis < {SPHERE: 0, CAPSULE: 1, BOX: 3}[kind] else (0,) for axis in range(3)])
    return [(shape["half"] * sign) @ shape["axes"] for sign in signs]
