"""Draws boxes on a ground with OpenGL 3.3, in three draw calls.

It draws off screen and hands back a picture. The window then needs no OpenGL of its own, which on a software driver
would make every widget slow to repaint, and the same code serves the view, saved pictures and videos.
"""

from importlib.resources import files
from math import sqrt

import numpy as np
import OpenGL
from numpy.typing import NDArray
from PySide6.QtCore import QCoreApplication, QSize
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from app.tasks.quadruped.arena import BOX, CASTERS, MAX_BOXES, Arena
from app.tasks.quadruped.camera import Lens

OpenGL.ERROR_CHECKING = False  # it doubles the calls, and each call may have to wait for the GIL

from OpenGL import GL  # noqa: E402
from OpenGL.GL import shaders  # noqa: E402

HEADER_BYTES = 9 * 16  # the vectors that come before the boxes in common.glsl
BOX_CORNERS = 14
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
        GL.glBufferData(GL.GL_UNIFORM_BUFFER, HEADER_BYTES + MAX_BOXES * BOX.itemsize, None, GL.GL_DYNAMIC_DRAW)
        self._ground, self._shadows, self._boxes = map(_program, ("ground", "shadow", "box"))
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
        block = _header(arena, lens).tobytes() + arena.boxes.tobytes()
        GL.glBufferSubData(GL.GL_UNIFORM_BUFFER, 0, len(block), block)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._drawn)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glDisable(GL.GL_BLEND)
        GL.glUseProgram(self._ground)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendEquation(GL.GL_MIN)
        GL.glUseProgram(self._shadows)
        GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, CASTERS)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glBlendEquation(GL.GL_FUNC_ADD)
        GL.glUseProgram(self._boxes)
        GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, BOX_CORNERS, len(arena.boxes))

        whole = (0, 0, size.width(), size.height())
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, self._resolved)
        GL.glBlitFramebuffer(*whole, *whole, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._resolved)
        image = QImage(size, QImage.Format.Format_RGB32)
        GL.glReadPixels(*whole, GL.GL_BGRA, GL.GL_UNSIGNED_BYTE, np.frombuffer(image.bits(), np.uint8))
        return image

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


def _program(name: str) -> int:
    def stage(suffix: str, kind: int) -> int:
        folder = files("resources") / "shaders"
        sources = [(folder / file).read_text(encoding="utf-8") for file in ("common.glsl", f"{name}.{suffix}")]
        return shaders.compileShader(sources, kind)

    stages = stage("vert", GL.GL_VERTEX_SHADER), stage("frag", GL.GL_FRAGMENT_SHADER)
    return shaders.compileProgram(*stages, validate=False)  # validation needs a framebuffer, and there is none yet


def _header(arena: Arena, lens: Lens) -> NDArray[np.float32]:
    camera = np.column_stack((np.vstack((lens.eye, lens.axes)), (0, *lens.spread, lens.distance)))
    look = arena.look
    return np.vstack((camera, (*arena.target, 0), look.sky, look.ground, look.grid, look.goal), dtype="f4")
