"""Prints what the 3D view would draw with. `evoyard doctor` runs this as a program."""

from PySide6.QtGui import QGuiApplication


def describe_opengl() -> str:
    try:
        from app.replay.world.renderer import GL, Renderer

        _renderer = Renderer()  # its context is the current one
    except (RuntimeError, ImportError) as error:
        return f"none, so the robot is drawn in 2D: {error}"
    return " on ".join(GL.glGetString(name).decode() for name in (GL.GL_VERSION, GL.GL_RENDERER))


if __name__ == "__main__":
    application = QGuiApplication([])
    print(describe_opengl(), flush=True)
