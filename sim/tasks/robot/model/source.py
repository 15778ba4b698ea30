"""A model's whole text and meshes, as a study keeps them. MuJoCo is given nothing else, and so opens no file."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import Any, Self
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from pydantic import Field, model_validator

from sim.errors import UserError
from sim.settings import Settings

MAX_KEPT = 1_500_000  # characters in all, so that a design that holds it is within the size of a design
MAX_FILE_BYTES = 20_000_000
MAX_ELEMENTS = 20_000  # with those that <replicate> makes
MAX_DEPTH = 200
REFUSED = {
    **dict.fromkeys(("extension", "plugin"), "Evoyard loads no MuJoCo plug-in"),
    **dict.fromkeys(("composite", "flexcomp", "flex"), "soft bodies are not supported"),
    **dict.fromkeys(("model", "attach"), "attached models are not supported. Use <include>"),
}
FOLDERS = ("meshdir", "assetdir", "texturedir", "strippath")
DROPPED = ("texture", "layer", "skin", "size", "visual")  # they change no motion, and may name files or ask for memory


class Node(Element):
    """An element that knows where it was written."""

    file = ""
    line = 0

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"


class Attachment(Settings):
    name: str = Field(pattern=r"^kept-\d+\.[a-z0-9]{1,8}$")
    content: str = Field(max_length=MAX_KEPT)  # compressed, in base 64

    @classmethod
    def of(cls, name: str, content: bytes) -> "Attachment":
        return cls.model_construct(name=name, content=b64encode(zlib.compress(content)).decode())

    def unpacked(self) -> bytes:
        try:
            content = zlib.decompressobj().decompress(b64decode(self.content), MAX_FILE_BYTES)
        except (ValueError, zlib.error):
            content = b""
        if not content:
            raise UserError(f"The model's mesh {self.name} is damaged.")
        return content


class Source(Settings):
    of: str = ""  # the value of the task's `model` that it was made for
    text: str = Field("", max_length=MAX_KEPT)
    files: tuple[Attachment, ...] = Field((), max_length=1000)

    @model_validator(mode="after")
    def _small_enough(self) -> Self:
        if self.size > MAX_KEPT:
            raise ValueError(f"the model and its meshes are over {MAX_KEPT:,} bytes when compressed.")
        return self

    @property
    def size(self) -> int:
        return len(self.text) + sum(len(file.content) for file in self.files)

    def check(self) -> None:
        """Refuse text that would have MuJoCo reach outside it, as it may come from anyone's study."""
        kept, root = {file.name for file in self.files}, parse_xml(self.text.encode(), self.of)
        check_elements(root)
        for node in nodes(root):
            named = [value for key, value in node.items() if key.startswith("file") and value not in kept]
            if named or node.tag in ("include", *DROPPED) or any(key in node.attrib for key in FOLDERS):
                raise UserError(f"{node.place}: a kept model may not have this <{node.tag}>, which can name a file.")


def nodes(root: Node) -> Iterator[Node]:
    every: Any = root.iter()
    return every


def parse_xml(content: bytes, file: str) -> Node:
    builder, parser, depth = TreeBuilder(Node), expat.ParserCreate(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        node: Any = builder.start(tag, attributes)
        node.file, node.line, depth = file, parser.CurrentLineNumber, depth + 1
        if depth > MAX_DEPTH:
            raise UserError(f"{node.place}: elements are nested more than {MAX_DEPTH} deep.")

    def end(tag: str) -> None:
        nonlocal depth
        builder.end(tag)
        depth -= 1

    def refuse(*_: Any) -> None:
        raise UserError(f"{file}, line {parser.CurrentLineNumber}: a model may not have a DOCTYPE.")

    parser.StartElementHandler, parser.EndElementHandler, parser.StartDoctypeDeclHandler = start, end, refuse
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        raise UserError(
            f"{file}, line {error.lineno}: this is not valid XML ({expat.ErrorString(error.code)})."
        ) from None
    except (ValueError, LookupError) as error:
        raise UserError(f"{file}, line 1: its encoding cannot be read ({error}).") from None
    root: Any = builder.close()
    return root


def check_elements(root: Node) -> None:
    if root.tag not in ("mujoco", "robot"):
        raise UserError(f"{root.place}: it begins with <{root.tag}>, but MJCF has <mujoco> and URDF has <robot>.")
    for node in nodes(root):
        if node.tag in REFUSED:
            raise UserError(f"{node.place}: it has <{node.tag}>, but {REFUSED[node.tag]}.")
        if node.tag.startswith("xacro:"):
            raise UserError(f"{node.place}: this is a xacro file. Run xacro on it, and give the URDF that it writes.")
    if _size(root) > MAX_ELEMENTS:
        raise UserError(f"{root.file} has more than {MAX_ELEMENTS:,} elements, which is the limit.")


def _size(node: Element) -> float:
    def count(key: str) -> float:
        try:
            return max(1, int(node.get(key, "")))
        except ValueError:  # MuJoCo will say so
            return 1

    if node.tag == "hfield":
        return count("nrow") * count("ncol") / 100
    return 1 + sum(map(_size, node)) * (count("count") if node.tag == "replicate" else 1)
