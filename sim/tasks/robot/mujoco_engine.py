"""One episode on MuJoCo itself."""

from copy import copy
from typing import Any

import numpy as np

from sim.tasks.robot.model.anatomy import driven_joint
from sim.tasks.robot.model.compiling import compile_scene, library
from sim.tasks.robot.task import RobotTask

mujoco = library()
SCALED_BY_MASS = ("body_mass", "body_inertia", "body_subtreemass")
SHAPING = ("wall_height", "wall_position", "obstacle_length", "obstacle", "friction", "gravity", "mass")


class MujocoWorld:
    def __init__(self, task: RobotTask, qpos: np.ndarray, qvel: np.ndarray) -> None:
        self.task, self.anatomy, self.rules, self.period = task, task.anatomy, task.rules, task.time_step
        self.model = model = task.mj_model
        self.data = mujoco.MjData(model)
        self.data.qpos, self.data.qvel = qpos, qvel
        self.knobs, self.lengths = b"", np.zeros(model.nu)
        self.shape: tuple[Any, ...] = ()
        joints = np.array([driven_joint(model, motor) for motor in range(model.nu)])
        self.direct, self.driven = joints >= 0, model.jnt_qposadr[joints]
        self.all_direct = bool(self.direct.all())
        self.gears = np.where(self.direct, model.actuator_gear[:, 0], 1.0)
        self.feet = [foot.body for foot in self.anatomy.feet]

    def restart(self, state: Any) -> None:
        """Go to this state, whatever came before."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos, self.data.qvel = state["qpos"][: self.model.nq], state["qvel"][: self.model.nv]
        self._obey(state["knobs"])
        mujoco.mj_forward(self.model, self.data)

    def move(self, state: Any) -> None:
        if (knobs := state["knobs"]).tobytes() != self.knobs:
            self._obey(knobs)
        model, data, motors = self.model, self.data, len(self.gears)
        data.ctrl, before = state["controls"][:motors], self.lengths
        due = data.time + self.period * (1 - 1e-6)
        try:
            mujoco.mj_step(model, data, self.rules.substeps)
        except mujoco.FatalError:
            due = np.inf
        torques, self.lengths = data.actuator_force * self.gears, self._lengths()
        state["qpos"][: model.nq], state["torques"][:motors] = data.qpos, torques
        state["qvel"][: model.nv] = data.qvel if data.time >= due else np.nan  # MuJoCo restarts what blows up
        state["score"]["energy"] += abs(torques).dot(abs(self.lengths - before))
        grounded = self._grounded()
        state["feet"][: len(self.feet)] = [foot in grounded for foot in self.feet]
        self.report(state)

    def _grounded(self) -> set[int]:
        if not self.data.ncon:
            return set()
        contacts, welds = self.data.contact, self.welds
        pairs = zip(contacts.geom.tolist(), contacts.exclude.tolist(), strict=True)
        return {welds[a] + welds[b] for (a, b), excluded in pairs if not excluded and not (welds[a] and welds[b])}

    def report(self, state: Any) -> None:
        """Set the marker and the trunk, where kernels cannot tell them from qpos and qvel."""
        model, data, body = self.model, self.data, self.anatomy.trunk
        if self.rules.marker != "trunk":
            centre = self.rules.marker == "mass centre"
            state["marker"] = (
                model.body_mass @ data.xipos[:, 0] / model.body_mass.sum() if centre else data.xpos[body, 0]
            )
        if self.anatomy.root == "other":
            self.locate()
            motion, trunk = np.zeros(6), state["trunk"]
            mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_XBODY, body, motion, 0)
            trunk["position"], trunk["orientation"] = data.xpos[body], data.xquat[body]
            trunk["spin"], trunk["velocity"] = motion[:3], motion[3:]

    def locate(self) -> None:
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
            stage(self.model, self.data)

    def _lengths(self) -> np.ndarray:
        lengths = self.data.qpos[self.driven]
        return lengths if self.all_direct else np.where(self.direct, lengths, self.data.actuator_length)

    def _obey(self, knobs: Any) -> None:
        if (shape := (*(knobs[name] for name in SHAPING), knobs["motors"].tobytes())) != self.shape:
            self._reshape(knobs)
        self.data.xfrc_applied[self.anatomy.trunk, :3] = [knobs[f"shove_{axis}"] / self.period for axis in "xyz"]
        self.knobs, self.shape, self.lengths = knobs.tobytes(), shape, self._lengths()

    def _reshape(self, knobs: Any) -> None:
        """Obstacles are compiled into the model, so the state moves to a new one."""
        ground, whole = self.task.ground(knobs), mujoco.mjtState.mjSTATE_INTEGRATION
        model = copy(compile_scene(self.task.whole_source, ground.floor, tuple(ground.blocks)))
        model.opt.gravity[2] = -float(str(knobs["gravity"]))  # 9.81 as it was typed, and not as a float32 has it
        model.geom_friction[:, 0] *= knobs["friction"]
        model.pair_friction[:, :2] *= knobs["friction"]
        model.dof_M0 += (model.dof_M0 - model.dof_armature) * (knobs["mass"] - 1)
        for name in SCALED_BY_MASS:
            getattr(model, name)[:] *= knobs["mass"]
        strength = knobs["motors"][: model.nu, None]
        muscles = model.actuator_gaintype == int(mujoco.mjtGain.mjGAIN_MUSCLE)
        for parameters in (model.actuator_gainprm, model.actuator_biasprm):
            parameters[~muscles, :3] *= strength[~muscles]
            parameters[muscles, 2:4] *= strength[muscles]
        model.actuator_forcerange *= strength
        data, kept = mujoco.MjData(model), np.zeros(mujoco.mj_stateSize(model, whole))
        mujoco.mj_getState(self.model, self.data, kept, whole)
        mujoco.mj_setState(model, data, kept, whole)
        if not self.all_direct:
            mujoco.mj_fwdPosition(model, data)
        self.model, self.data, self.welds = model, data, model.body_weldid[model.geom_bodyid].tolist()
