import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from benchmarks.wall_accuracy import DATA
from sim.controllers.controller import Controller
from sim.controllers.files import controller_from_json, controller_to_json, read_controllers
from sim.errors import UserError
from sim.networks.graph import Graph
from sim.networks.shapes import GraphNetwork, Linear
from sim.tasks.quadruped.task import WallTask

POPULATION, WALKER = DATA / "authors-2022-population.txt", DATA / "walker.json"


@given(
    arrays(np.float32, 204, elements=st.floats(width=32, allow_nan=False, allow_infinity=False)), st.text(max_size=20)
)
def test_a_controller_reads_back_exactly(genome, name):
    saved = Controller(name, WallTask(gravity=2), Linear(), genome)
    read = controller_from_json(controller_to_json(saved))
    assert (read.name, read.task, read.network, read.genome.tolist()) == (name, saved.task, Linear(), genome.tolist())


def test_a_graph_reads_back_exactly():
    graph = Graph(inputs=16, biases=[0.1] * 13, links=[(0, 28, 1 / 3), (28, 16, -2.0)])
    assert controller_from_json(controller_to_json(Controller("g", WallTask(), GraphNetwork(), graph))).genome == graph


@pytest.mark.parametrize("source", [POPULATION, WALKER])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, source):
    copy = tmp_path / source.name
    copy.write_text("\n" + source.read_text() + "\n\n", encoding="utf-8-sig", newline="\r\n")
    assert np.array_equal(*([each.genome for each in read_controllers(path)] for path in (source, copy)))


def test_a_population_keeps_only_the_loci_that_its_networks_use():
    loci = [float.fromhex(word) for word in POPULATION.read_text().split()][396:]
    second = read_controllers(POPULATION)[1].genome
    assert second.tolist() == loci[:48] + loci[84:372]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds 0 numbers"),
        (b"0x1p0 " * 395, "holds 395 numbers"),
        (b"0x1p0\n0.5", "line 2: '0.5' is not a hex float"),
        (b"0x1p999", "not a hex float"),
        (b"\xff\xfe{", "not UTF-8"),
        (b'{"a": 1}', "not a controller file"),
        (WALKER.read_bytes()[:900], "not valid JSON"),
        (WALKER.read_bytes().replace(b'"version": 1', b'"version": 2'), "newer Evoyard"),
        (WALKER.read_bytes().replace(b"[12]", b"[13]"), "needs 364 weights"),
        (WALKER.read_bytes().replace(b'"weights": [', b'"weights": [NaN, '), "finite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    (path := tmp_path / "bad").write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_controllers(path)


junk = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["kind", "layers", "x"]), inner),
    max_leaves=5,
)


@given(key=st.sampled_from(["version", "name", "task", "network", "weights", "graph", "other"]), value=junk)
def test_a_damaged_controller_is_refused_or_still_whole(key, value):
    with suppress(UserError):
        read = controller_from_json(json.dumps(json.loads(WALKER.read_text()) | {key: value}))
        assert len(read.genome) == read.network.genes(len(read.task.sensors), len(read.task.actuators))
