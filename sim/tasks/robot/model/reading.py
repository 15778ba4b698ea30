"""Reads an MJCF or URDF file, with the files that it names, into one `Source`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import numpy as np

from sim.errors import UserError
from sim.tasks.robot.model.compiling import BrokenModel, compile_model
from sim.tasks.robot.model.contacts import MESH
from sim.tasks.robot.model.source import (
    DROPPED,
    FOLDERS,
    MAX_FILE_BYTES,
    MAX_KEPT,
    Attachment,
    Node,
    Source,
    check_elements,
    nodes,
    parse_xml,
)

INERTIA = ("body_mass", "body_inertia", "body_ipos")
URDF_PARTS = ("link", "joint", "mujoco")  # the rest, such as <gazebo>, is for other programs


def read_source(path: Path, name: str) -> Source:
    """A message about a broken model gives the file and line in which the user wrote it."""
    return _kept(_read_tree(path, path.parent, {path.resolve()}), path, name)


def source_of_text(text: str, name: str) -> Source:
    return _kept(parse_xml(text.encode(), name), Path(name), name)


def _kept(root: Node, path: Path, name: str) -> Source:
    if root.tag == "robot":
        root[:] = [node for node in root if node.tag in URDF_PARTS or node.tag.startswith("xacro:")]
    for node in list(nodes(root)):
        node[:] = [child for child in node if child.tag not in DROPPED]
        node.attrib.pop("texture", None)
    check_elements(root)
    files = _attach_files(root, path.parent)
    source, model = _compiled(root, name, files)
    if source.size > MAX_KEPT and _drop_meshes_for_show(root, model):
        named = {node.get("file") for node in nodes(root)}
        lighter, plain = _compiled(root, name, tuple(file for file in files if file.name in named))
        if all(np.allclose(getattr(model, part), getattr(plain, part), atol=1e-12) for part in INERTIA):
            source = lighter
    if source.size > MAX_KEPT:
        raise UserError(
            f"{path} and its meshes are {source.size:,} bytes when compressed, but a study keeps at most "
            f"{MAX_KEPT:,}. Use simpler meshes."
        )
    return source


def _compiled(root: Node, name: str, files: tuple[Attachment, ...]) -> tuple[Source, Any]:
    lines, origins = zip(*_lines(root, 0), strict=True)
    source = Source.model_construct(of=name, text="\n".join(lines), files=files)
    try:
        return source, compile_model(source)
    except BrokenModel as broken:
        place = origins[broken.line - 1].place if 0 < broken.line <= len(origins) else _place_of(broken.part, root)
        raise UserError(f"{place}: {broken.cause}") from None


def _drop_meshes_for_show(root: Node, model: Any) -> bool:
    """Remove those that touch nothing, with their geoms, and return whether there were any."""
    solid = (model.geom_contype | model.geom_conaffinity) > 0
    shaped = {model.mesh(mesh).name for mesh in model.geom_dataid[solid & (model.geom_type == MESH)]}
    shown = {model.mesh(mesh).name for mesh in range(model.nmesh)} - shaped
    for node in list(nodes(root)):
        node[:] = [child for child in node if child.get("name" if child.tag == "mesh" else "mesh") not in shown]
    return bool(shown)


def _place_of(name: str, root: Node) -> str:
    return next((node.place for node in nodes(root) if name and node.get("name") == name), root.file)


def _content(path: Path, named_at: str = "") -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise UserError(f"{named_at}{path} is not a file.")
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(f"{named_at}{path} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise UserError(f"{named_at}{path} is larger than {MAX_FILE_BYTES:,} bytes, which is the limit.")
    return content


def _read_tree(path: Path, folder: Path, seen: set[Path], named_at: str = "") -> Node:
    """With each <include> replaced by what it names."""
    root = parse_xml(_content(path, named_at), str(path))
    for parent in list(nodes(root)):
        children: list[Any] = []
        for child in parent:
            if child.tag != "include":
                children.append(child)
                continue
            place, name = child.place, child.get("file", "")  # type: ignore[attr-defined]
            included = folder / name if (folder / name).exists() else path.parent / name
            if included.resolve() in seen:
                raise UserError(f"{place}: {name} is included twice.")
            seen.add(included.resolve())
            children += _read_tree(included, folder, seen, f"{place}: ")
        parent[:] = children
    return root


def _attach_files(root: Node, folder: Path) -> tuple[Attachment, ...]:
    options = {key: node.attrib.pop(key) for node in root.iter("compiler") for key in FOLDERS if key in node.attrib}
    meshes = folder / options.get("meshdir", options.get("assetdir", ""))
    kept: dict[Path, Attachment] = {}
    for node in nodes(root):
        key = "filename" if root.tag == "robot" else "file"
        if not (name := node.get(key)):
            continue
        path = _find(name, meshes, Path(node.file).parent)
        if not re.fullmatch(r"\.[a-z0-9]{1,8}", suffix := path.suffix.lower()):
            raise UserError(f'{node.place}: the type of "{name}" cannot be told from its name.')
        if path not in kept:
            kept[path] = Attachment.of(f"kept-{len(kept)}{suffix}", _content(path, f"{node.place}: "))
        node.set(key, kept[path].name)
        if root.tag == "mujoco":
            node.attrib.setdefault("name", path.stem)
    return tuple(kept.values())


def _find(name: str, meshes: Path, beside: Path) -> Path:
    """A ROS name, package://robot/meshes/leg.stl, is looked for in the model's folder and the one above."""
    plain = Path(re.sub(r"^(package://[^/]*/|file://)", "", name))
    places = (meshes / plain, beside / plain, beside.parent / plain, meshes / plain.name)
    return next((path for path in places if path.is_file()), places[0])


def _lines(node: Any, depth: int) -> Iterator[tuple[str, Node]]:
    """One element on each line, so that MuJoCo's line numbers lead back to the elements."""
    attributes = "".join(f" {key}={quoteattr(' '.join(value.split()))}" for key, value in node.items())
    yield f"{' ' * depth}<{node.tag}{attributes}{'>' if len(node) else '/>'}", node
    if len(node):
        for child in node:
            yield from _lines(child, depth + 1)
        yield f"{' ' * depth}</{node.tag}>", node
