"""One episode on MuJoCo itself."""

from copy import copy
from typing import Any

import numpy as np

from sim.tasks.robot.model.anatomy import driven_joint
from sim.tasks.robot.model.compiling import compile_scene, library
from sim.tasks.robot.task import RobotTask

mujoco = library()
SCALED_BY_MASS = ("body_mass", "body_inertia", "body_subtreemass")
BAD_STATE = slice(int(mujoco.mjtWarning.mjWARN_BADQPOS), int(mujoco.mjtWarning.mjWARN_BADQACC) + 1)
SHAPING = ("wall_height", "wall_position", "obstacle_length", "obstacle", "friction", "gravity", "mass")


class MujocoWorld:
    def __init__(self, task: RobotTask, qpos: np.ndarray, qvel: np.ndarray) -> None:
        self.task, self.anatomy, self.rules, self.period = task, task.anatomy, task.rules, task.time_step
        self.model = model = task.mj_model
        self.data = mujoco.MjData(model)
        self.data.qpos, self.data.qvel = qpos, qvel
        self.knobs: tuple[Any, ...] = ()
        joints = np.array([driven_joint(model, motor) for motor in range(model.nu)])
        self.direct, self.driven = joints >= 0, model.jnt_qposadr[joints]
        self.gears = np.where(self.direct, model.actuator_gear[:, 0], 1.0)
        self.feet = [foot.body for foot in self.anatomy.feet]

    def restart(self, state: Any) -> None:
        """Go to this state, whatever came before."""
        self._reshape(state["knobs"])
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos, self.data.qvel = state["qpos"][: self.model.nq], state["qvel"][: self.model.nv]
        mujoco.mj_forward(self.model, self.data)

    def move(self, state: Any) -> None:
        knobs, motors = state["knobs"], self.model.nu
        self._reshape(knobs)
        model, data = self.model, self.data
        data.ctrl = state["controls"][:motors]
        data.xfrc_applied[self.anatomy.trunk, :3] = [knobs[f"shove_{axis}"] / self.period for axis in "xyz"]
        before = self._lengths()
        try:
            mujoco.mj_step(model, data, self.rules.substeps)
            sound = not data.warning.number[BAD_STATE].any()  # or MuJoCo has put it back at its start
        except mujoco.FatalError:
            sound = False
        torques = data.actuator_force * self.gears
        state["qpos"][: model.nq], state["qvel"][: model.nv] = data.qpos, data.qvel if sound else np.nan
        state["torques"][:motors] = torques
        state["score"]["energy"] += abs(torques * (self._lengths() - before)).sum()
        pairs = self.welds[data.contact.geom[data.contact.exclude == 0]].tolist()
        grounded = {first + second for first, second in pairs if not (first and second)}
        state["feet"][: len(self.feet)] = [foot in grounded for foot in self.feet]
        self.report(state)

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
        return np.where(self.direct, self.data.qpos[self.driven], self.data.actuator_length)

    def _reshape(self, knobs: Any) -> None:
        """Obstacles are compiled into the model, so the state moves to a new one."""
        if (now := (*(knobs[name] for name in SHAPING), knobs["motors"].tobytes())) == self.knobs:
            return
        self.knobs = now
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
        if not self.direct.all():
            mujoco.mj_fwdPosition(model, data)
        self.model, self.data, self.welds = model, data, model.body_weldid[model.geom_bodyid]
