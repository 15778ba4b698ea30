"""Users' own MJCF and URDF files."""

import json

import numpy as np
import pytest

from evolution import api
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.controllers.files import controller_from_json, controller_to_json
from sim.errors import UserError
from sim.networks.shapes import Linear
from sim.parsing import parse
from sim.task import Task

CRAWLER = """<mujoco>
  <!-- A trunk that drags itself along. -->
  <option timestep="0.005"/>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body name="trunk" pos="0 0 0.06">
      <freejoint/>
      <geom type="capsule" fromto="0 -0.15 0 0 0.15 0" size="0.05"/>
      <geom type="capsule" fromto="0 0 0 -0.3 0 0" size="0.05" friction="0.2" priority="1"/>
      <body name="arm" pos="0.05 0 0">
        <joint name="shoulder" axis="0 1 0" range="-60 60" damping="0.3" armature="0.02"/>
        <geom name="upper" type="capsule" fromto="0 0 0 0.2 0 0" size="0.03"/>
        <body name="hand" pos="0.2 0 0">
          <joint name="elbow" axis="0 1 0" range="-20 120" damping="0.3" armature="0.02"/>
          <geom type="capsule" fromto="0 0 0 0.2 0 0" size="0.03"/>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="shoulder" kp="20"/>
    <position joint="elbow" kp="20"/>
  </actuator>
</mujoco>
"""
TETRAHEDRON = "v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def urdf(foot='<sphere radius="0.03"/>'):
    def link(name, mass, shape, z=0):
        inertia = " ".join(f'i{a}{b}="{mass / 100 * (a == b)}"' for a, b in ("xx", "xy", "xz", "yy", "yz", "zz"))
        return f"""<link name="{name}"><inertial><mass value="{mass}"/><inertia {inertia}/></inertial>
          <visual><geometry><mesh filename="package://dog/meshes/absent.dae"/></geometry></visual>
          <collision><origin xyz="0 0 {z}"/><geometry>{shape}</geometry></collision></link>"""

    legs = "".join(
        link(f"leg {i}", 0.2, foot, -0.15)
        + f"""<joint name="hip {i}" type="revolute"><parent link="base"/><child link="leg {i}"/><axis xyz="0 1 0"/>
        <origin xyz="{x} {y} 0"/><limit lower="-0.8" upper="0.8" effort="3" velocity="9"/></joint>"""
        for i, (x, y) in enumerate([(0.2, 0.1), (0.2, -0.1), (-0.2, 0.1), (-0.2, -0.1)])
    )
    base = link("base", 2, '<box size="0.4 0.2 0.06"/>')
    return f'<robot name="dog">{base}{legs}<gazebo><plugin filename="control.so"/></gazebo></robot>'


def load(folder, text, name="robot.xml", **settings):
    (folder / name).write_text(text)
    return parse(Task, {"kind": "robot", "model": str(folder / name), **settings})


def idle(task):
    return task.replay(Linear(), np.zeros(Linear().genes(len(task.sensors), len(task.actuators))), Case())


@pytest.mark.parametrize(("name", "text"), [("crawler.xml", CRAWLER), ("dog.urdf", urdf())], ids=["mjcf", "urdf"])
def test_a_file_learns_to_run_by_default_and_its_study_needs_no_file(tmp_path, name, text):
    (model := tmp_path / name).write_text(text)
    (design := tmp_path / "design.toml").write_text(
        f'[[treatments]]\ngenerations = 30\ntask = {{ kind = "robot", model = "{name}", steps = 200 }}'
    )
    api.run(design, tmp_path / "own.study", workers=1)
    model.unlink()
    api.resume(tmp_path / "own.study", generations=40, workers=1)
    [champion] = api.load_controllers(str(tmp_path / "own.study"))
    real = controller_from_json(controller_to_json(champion)).on_engine("mujoco")
    assert champion.task.engine == "fast"
    assert real.task.evaluate(real.network, [real.genome], real.task.test_cases()[:3]).fitness.mean() > 1


def test_a_urdf_robot_is_freed_stood_on_a_floor_and_given_servos(tmp_path):
    task = load(tmp_path, urdf(), "dog.urdf", steps=50)
    frames = idle(task).frames
    assert task.actuators == tuple(f"hip {i}" for i in range(4))
    assert task.mj_model.actuator_forcerange.tolist() == [[-3, 3]] * 4
    assert frames["trunk"]["position"][[0, -1], 2] == pytest.approx([0.185, 0.18], abs=0.002)
    assert frames["feet"][-1].tolist() == [1] * 4


def test_included_files_and_meshes_are_kept(tmp_path):
    (tmp_path / "shapes").mkdir()
    (tmp_path / "shapes" / "claw.obj").write_text(TETRAHEDRON)
    (tmp_path / "parts.xml").write_text(
        '<mujoco><compiler meshdir="shapes"/><asset><mesh file="claw.obj"/>'
        '<texture name="t" type="2d" file="absent.png"/><material name="m" texture="t"/></asset></mujoco>'
    )
    text = CRAWLER.replace("<option", '<include file="parts.xml"/><option').replace(
        "<freejoint/>", '<freejoint/><geom type="mesh" mesh="claw" material="m"/>'
    )
    tasks = [load(tmp_path, text, steps=5), load(tmp_path, urdf('<mesh filename="package://dog/shapes/claw.obj"/>'))]
    (tmp_path / "shapes" / "claw.obj").unlink()
    for task in tasks:
        again = parse(Task, json.loads(task.model_dump_json()) | {"steps": 5})
        assert (again.engine, again.mj_model.nmesh, idle(again).steps) == ("mujoco", 1, 5)
        assert "mesh geoms" in again.notice


def test_meshes_too_large_to_keep_are_left_out_only_if_that_changes_no_motion(tmp_path):
    padding = "".join(f"# {number}\n" for number in np.random.default_rng(0).integers(2**62, size=180_000))
    (tmp_path / "shell.obj").write_text(TETRAHEDRON + padding)
    text = CRAWLER.replace("<option", '<asset><mesh file="shell.obj"/></asset><option')

    def with_shell(settings):
        return load(tmp_path, text.replace("<freejoint/>", f'<freejoint/><geom type="mesh" mesh="shell" {settings}/>'))

    task = with_shell('contype="0" conaffinity="0" mass="0"')
    assert (task.engine, task.source.files) == ("fast", ())
    for settings in ('contype="0" conaffinity="0"', 'mass="0"'):
        with pytest.raises(UserError, match="a study keeps at most 1,500,000"):
            with_shell(settings)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('<body name="arm"', '<body name="arm" & ', r"robot.xml, line 10: this is not valid XML"),
        ('name="elbow" axis', 'name="elbow" axes', r"robot.xml, line 14: .*unrecognized attribute: 'axes'"),
        ('0.2 0 0" size="0.03"', '0.2 0 0" size="-1"', r"robot.xml, line 12: size 0 must be positive"),
        ('<position joint="elbow"', '<position joint="wrist"', r"robot.xml, line 22: .*'wrist'"),
        ("<option", '<include file="absent.xml"/><option', r"robot.xml, line 3: .*absent.xml cannot be read"),
        ("<option", '<include file="robot.xml"/><option', r"robot.xml, line 3: robot.xml is included twice"),
        ("<option", '<include file="bad.xml"/><option', r"bad.xml, line 3: .*'colour'"),
        ("<option", '<extension><plugin plugin="mujoco.pid"/></extension><option', r"line 3: .*no MuJoCo plug-in"),
        ("<freejoint/>", '<replicate count="99999999"><geom size="1"/></replicate>', "more than 20,000 elements"),
        ("<mujoco>", '<!DOCTYPE a [<!ENTITY b "c">]><mujoco>', "line 1: a model may not have a DOCTYPE"),
        (CRAWLER, "<html/>", "line 1: it begins with <html>"),
        (CRAWLER, "<mujoco/>", "robot.xml: it has no joints"),
    ],
)
def test_a_broken_model_gives_its_file_line_and_cause(tmp_path, old, new, message):
    (tmp_path / "bad.xml").write_text('<mujoco>\n\n<option colour="red"/></mujoco>')
    with pytest.raises(UserError, match=message):
        load(tmp_path, CRAWLER.replace(old, new, 1))


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ('<include file="{}"/>', "can name a file"),
        ('<asset><mesh file="{}"/></asset>', "can name a file"),
        ('<asset><texture type="cube" fileup="{}"/></asset>', "can name a file"),
        ('<compiler meshdir="/"/>', "can name a file"),
        ('<extension><plugin plugin="mujoco.pid"/></extension>', "no MuJoCo plug-in"),
        (None, "may not name"),
    ],
)
def test_a_stored_model_can_reach_no_file_and_no_plug_in(tmp_path, extra, message):
    task = load(tmp_path, CRAWLER)
    genome = np.zeros(Linear().genes(len(task.sensors), 2), np.float32)
    file = json.loads(controller_to_json(Controller("x", task, Linear(), genome)))
    source = file["task"].pop("source")
    if extra:
        file["task"]["source"] = source | {
            "text": source["text"].replace("<option", extra.format(task.model) + "<option")
        }
    with pytest.raises(UserError, match=message):
        controller_from_json(json.dumps(file))


@pytest.mark.parametrize(
    ("old", "new", "feature"),
    [
        ("<freejoint/>", '<freejoint/><body><joint type="ball"/><geom size=".01"/></body>', "ball joints"),
        ('"upper" type="capsule"', '"upper" type="cylinder"', "cylinder geoms"),
        ('name="elbow"', 'name="elbow" frictionloss="0.1"', "frictionloss"),
        ("<option", '<option cone="elliptic"', "elliptic"),
        ("<option", '<option integrator="implicit"', "the implicit integrator"),
        ("<option", '<option viscosity="0.1"', "a fluid"),
        ("<option", '<option><flag limit="disable"/></option><option', "the flag limit"),
        ('name="upper"', 'name="upper" condim="4"', "condim"),
        ('name="arm"', 'name="arm" gravcomp="1"', "gravity compensation"),
        ('kp="20"', 'kp="20" timeconst="0.1"', "dynamics of their own"),
        ("<actuator>", '<equality><joint joint1="elbow"/></equality><actuator>', "equality"),
        (
            "<actuator>",
            '<tendon><fixed name="t"><joint joint="elbow" coef="1"/></fixed></tendon><actuator><motor tendon="t"/>',
            "actuators on anything but",
        ),
        ("</worldbody>", '<geom type="box" size=".1 .1 .1" pos="2 0 0"/></worldbody>', "fixed geoms"),
        ("</worldbody>", '<body pos="2 0 1"><freejoint/><geom size=".1"/></body></worldbody>', "several loose"),
        ('<geom type="plane"', '<geom type="plane" euler="0 5 0"', "a floor that is turned"),
        ("<freejoint/>", "<freejoint/>" + '<body><joint/><geom size=".02" contype="0"/></body>' * 25, "32 freedoms"),
        ('<geom type="capsule" fromto="0 -0.15', '<geom type="box" fromto="0 -0.15', "boxes that collide"),
    ],
)
def test_a_feature_beyond_the_fast_engine_is_named_and_runs_on_mujoco(tmp_path, old, new, feature):
    task = load(tmp_path, CRAWLER.replace(old, new, 1), steps=3, engine="fast")
    assert (task.engine, task.quickest().engine, idle(task).steps) == ("mujoco", "mujoco", 3)
    assert feature in task.notice
    with pytest.raises(UserError, match="needs a fast engine"):
        api.vector_env(task, 1)


@pytest.mark.parametrize("engine", ["fast", "mujoco"])
def test_a_model_that_blows_up_is_diverged_and_leaves_no_log(tmp_path, monkeypatch, engine):
    monkeypatch.chdir(tmp_path)
    task = load(tmp_path, CRAWLER.replace('kp="20"', 'kp="1e7"'), steps=50, engine=engine, max_tilt=180)
    scores = task.evaluate(Linear(), np.full((1, Linear().genes(len(task.sensors), 2)), 0.01), [Case(seed=0)])
    assert task.outcomes[scores.outcome.item()].name == "diverged"
    assert [file.name for file in tmp_path.iterdir()] == ["robot.xml"]
