"""Draws an arena with OpenGL 3.3, in a few draw calls.

It draws off screen and hands back a picture. The window then needs no OpenGL of its own, which on a software driver
would make every widget slow to repaint, and the same code serves the view, saved pictures and videos.
"""

from ctypes import c_void_p
from importlib.resources import files
from math import sqrt

import numpy as np
import OpenGL
from PySide6.QtCore import QCoreApplication, QSize
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from app.replay.world.arena import Arena
from app.replay.world.camera import Lens
from app.replay.world.solids import BOX, MESH, ROUND, SOLID, Mesh, Solids, boxes
from sim.terrain.pieces import Span

OpenGL.ERROR_CHECKING = False  # it doubles the calls, and each call may have to wait for the GIL

from OpenGL import GL  # noqa: E402
from OpenGL.GL import shaders  # noqa: E402

# The plain call: PyOpenGL's wrapper asks for the current context, and cannot always find Qt's.
from OpenGL.raw.GL.VERSION.GL_2_0 import glVertexAttribPointer  # noqa: E402

SCENE_BYTES = (14 + 32) * 16  # the block in common.glsl
ATTRIBUTES = 4  # in instance.glsl, each of 4 floats
RIM = 0.051  # m, for a robot of size 1: a wall is all rim
BOX_CORNERS, SPAN_CORNERS, PATCH_CORNERS, ROUND_CORNERS = 14, 30, 12, 2 * 21 * 11  # as each one's shader has them
SAMPLES = 4
SOFTWARE = (b"llvmpipe", b"softpipe", b"Basic Render", b"Software")  # in the names of drivers that use the CPU
DRAFT_PIXELS = 450_000  # the most that such a driver draws for a moving picture


class Renderer:
    """Use it from the window's thread. Making one raises RuntimeError, with the reason, if OpenGL cannot serve."""

    def __init__(self) -> None:
        wanted = QSurfaceFormat()
        wanted.setVersion(3, 3)
        wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
        self._context = QOpenGLContext(QCoreApplication.instance())
        self._context.setFormat(wanted)
        if not self._context.create():
            raise RuntimeError("the graphics driver offers no OpenGL")
        given = self._context.format()
        if (given.majorVersion(), given.minorVersion()) < (3, 3) or self._context.isOpenGLES():
            raise RuntimeError("the graphics driver's OpenGL is older than 3.3")
        self._surface = QOffscreenSurface(None, QCoreApplication.instance())
        self._surface.setFormat(given)
        self._surface.create()
        if not self._context.makeCurrent(self._surface):
            raise RuntimeError("the graphics driver cannot draw off screen")

        GL.glBindVertexArray(GL.glGenVertexArrays(1))
        GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, 0, GL.glGenBuffers(1))
        GL.glBufferData(GL.GL_UNIFORM_BUFFER, SCENE_BYTES, None, GL.GL_DYNAMIC_DRAW)
        self._instances, self._corners = GL.glGenBuffers(2)
        self._loaded: tuple[Mesh, ...] = ()  # whose corners the driver has
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._corners)
        for index in (0, 1):
            glVertexAttribPointer(ATTRIBUTES + index, 3, GL.GL_FLOAT, False, 24, c_void_p(12 * index))
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._instances)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, SOLID.itemsize, None, GL.GL_STREAM_DRAW)
        for index in range(ATTRIBUTES):
            glVertexAttribPointer(index, 4, GL.GL_FLOAT, False, SOLID.itemsize, c_void_p(16 * index))
            GL.glVertexAttribDivisor(index, 1)
            GL.glEnableVertexAttribArray(index)
        self._ground, self._spans = (_program(name, name) for name in ("ground", "span"))
        self._shadows = [_program("shadow", "shadow", f"const bool ROUND = {kind};") for kind in ("false", "true")]
        self._solids = [_program(name, "solid") for name in ("box", "round")]
        self._meshes = _program("mesh", "solid")
        GL.glEnable(GL.GL_DEPTH_TEST)
        self._first_span = GL.glGetUniformLocation(self._spans, "first")
        self._drawn, self._resolved = GL.glGenFramebuffers(2)
        self._storage = GL.glGenRenderbuffers(3)
        self._size = QSize()
        GL.glEnable(GL.GL_CULL_FACE)
        GL.glFrontFace(GL.GL_CW)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        self._software = any(name in GL.glGetString(GL.GL_RENDERER) for name in SOFTWARE)
        self._largest = int(GL.glGetIntegerv(GL.GL_MAX_RENDERBUFFER_SIZE))

    def draw(self, arena: Arena, lens: Lens, size: QSize, draft: bool) -> QImage:
        self._context.makeCurrent(self._surface)
        if draft and self._software:
            size = size * min(1, sqrt(DRAFT_PIXELS / (size.width() * size.height())))
        size = size.boundedTo(QSize(self._largest, self._largest))
        if size != self._size:
            self._resize(size)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._drawn)
        self._draw_scene(arena, lens)
        whole = (0, 0, size.width(), size.height())
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, self._resolved)
        GL.glBlitFramebuffer(*whole, *whole, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._resolved)
        image = QImage(size, QImage.Format.Format_RGB32)
        GL.glReadPixels(*whole, GL.GL_BGRA, GL.GL_UNSIGNED_BYTE, np.frombuffer(image.bits(), np.uint8))
        return image

    def _draw_scene(self, arena: Arena, lens: Lens) -> None:
        glass = [span for span in arena.ground.spans if arena.is_glass(span)]
        opaque = [span for span in arena.ground.spans if not arena.is_glass(span)]
        opaque.sort(key=lambda span: -span.start_level)  # what is hidden already need not be shaded
        header = _header(arena, lens, opaque, glass)
        GL.glBufferSubData(GL.GL_UNIFORM_BUFFER, 0, len(header), header)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glDisable(GL.GL_BLEND)
        self._draw_spans(0, len(opaque))
        GL.glDepthMask(False)
        GL.glUseProgram(self._ground)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)

        GL.glEnable(GL.GL_BLEND)
        GL.glBlendEquation(GL.GL_MIN)
        patches = PATCH_CORNERS * (1 + len(opaque))
        _draw_solids(_casters(arena), self._shadows, GL.GL_TRIANGLES, (patches, patches))
        GL.glDepthMask(True)
        GL.glBlendEquation(GL.GL_FUNC_ADD)
        for solids in (np.concatenate((arena.robot, arena.props)), arena.ghost):
            _draw_solids(solids, self._solids, GL.GL_TRIANGLE_STRIP, (BOX_CORNERS, ROUND_CORNERS))
            self._draw_meshes(solids[solids["shape"] >= MESH], arena.meshes)
        self._draw_spans(len(opaque), len(glass))

    def _draw_spans(self, first: int, count: int) -> None:
        if count:
            GL.glUseProgram(self._spans)
            GL.glUniform1i(self._first_span, first)
            GL.glDrawArraysInstanced(GL.GL_TRIANGLES, 0, SPAN_CORNERS, count)

    def _draw_meshes(self, solids: Solids, meshes: tuple[Mesh, ...]) -> None:
        if not len(solids):
            return
        if meshes != self._loaded:
            self._loaded, corners = meshes, np.concatenate([mesh.corners for mesh in meshes])
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._corners)
            GL.glBufferData(GL.GL_ARRAY_BUFFER, corners.nbytes, corners.tobytes(), GL.GL_STATIC_DRAW)
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._instances)
        counts = [len(mesh.corners) for mesh in meshes]
        GL.glUseProgram(self._meshes)
        for index in (0, 1):
            GL.glEnableVertexAttribArray(ATTRIBUTES + index)
        for solid, index in zip(solids, (solids["shape"] - MESH).tolist(), strict=True):
            GL.glBufferData(GL.GL_ARRAY_BUFFER, solid.nbytes, solid.tobytes(), GL.GL_STREAM_DRAW)
            GL.glDrawArrays(GL.GL_TRIANGLES, sum(counts[:index]), counts[index])
        for index in (0, 1):
            GL.glDisableVertexAttribArray(ATTRIBUTES + index)

    def _resize(self, size: QSize) -> None:
        self._size = size
        parts = (
            (self._drawn, GL.GL_COLOR_ATTACHMENT0, GL.GL_RGBA8, SAMPLES),
            (self._drawn, GL.GL_DEPTH_ATTACHMENT, GL.GL_DEPTH_COMPONENT24, SAMPLES),
            (self._resolved, GL.GL_COLOR_ATTACHMENT0, GL.GL_RGBA8, 0),
        )
        for storage, (framebuffer, attachment, kind, samples) in zip(self._storage, parts, strict=True):
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, storage)
            GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, samples, kind, size.width(), size.height())
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
            GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, storage)
        GL.glViewport(0, 0, size.width(), size.height())


def _program(vertices: str, fragments: str, constants: str = "") -> int:
    def stage(kind: int, *names: str) -> int:
        folder = files("resources") / "shaders"
        sources = [(folder / name).read_text(encoding="utf-8") for name in ("common.glsl", *names)]
        return shaders.compileShader([sources[0], constants, *sources[1:]], kind)

    return shaders.compileProgram(
        stage(GL.GL_VERTEX_SHADER, "instance.glsl", f"{vertices}.vert"),
        stage(GL.GL_FRAGMENT_SHADER, f"{fragments}.frag"),
        validate=False,  # validation needs a framebuffer, and there is none yet
    )


def _draw_solids(solids: Solids, programs: list[int], mode: int, corners: tuple[int, int]) -> None:
    """Each pair is for boxes, and then for round solids."""
    for shape, program, count in zip((BOX, ROUND), programs, corners, strict=True):
        if len(some := solids[solids["shape"] == shape]):
            GL.glUseProgram(program)
            GL.glBufferData(GL.GL_ARRAY_BUFFER, some.nbytes, some.tobytes(), GL.GL_STREAM_DRAW)
            GL.glDrawArraysInstanced(mode, 0, count, len(some))


def _casters(arena: Arena) -> Solids:
    """Of an obstacle, only the rims of its level tops. The rest would shade only what it hides."""
    ground, rim = arena.ground, RIM * arena.size
    tops = [span for span in ground.spans if span.start_level == span.end_level]
    rims = {
        (*ends, top)
        for start, end, top, _ in tops
        for ends in ((start, min(start + rim, end)), (max(end - rim, start), end))
    }
    start, end, top = np.reshape(sorted(rims), (-1, 3)).T
    centres = np.column_stack(((start + end) / 2, 0 * top, (top + ground.floor) / 2))
    sizes = np.column_stack((end - start, np.full_like(top, 2 * ground.half_width), top - ground.floor))
    casters = np.concatenate((arena.robot, boxes(centres, sizes, 0, 0)))
    casters["shape"][casters["shape"] >= MESH] = BOX
    return casters


def _header(arena: Arena, lens: Lens, opaque: list[Span], glass: list[Span]) -> bytes:
    camera = np.column_stack((np.vstack((lens.eye, lens.axes)), (arena.size, *lens.spread, lens.distance)))
    look, ground, trunk = arena.look, arena.ground, arena.robot[0]
    rows = (
        (*(arena.target or (0, 0, 0)), arena.grid),
        (ground.floor, ground.half_width, len(opaque), len(opaque + glass)),
        *(look.sky, look.ground, look.grid, look.goal),
        (*look.wall[:3], max((span.start_level for span in ground.spans), default=0)),
        *((*trunk["centre"], 0), trunk["turn"], (*trunk["reach"] * (trunk["shape"] == BOX), 0)),
    )
    return np.vstack((camera, *rows, *opaque, *glass), dtype="f4").tobytes()
