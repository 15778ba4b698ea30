"""The quadruped in 3D, or from the side where there is no OpenGL."""
