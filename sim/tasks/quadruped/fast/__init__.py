"""The fast engine: the equations of ODE's `dWorldStep`, solved in the joints' null space.

Bodies keep their own positions and velocities, as in ODE. Each step writes their new velocities as 18 speeds (the
head's six, and three for each leg) plus the drift that ODE's error correction asks of each joint. The mass matrix of
those speeds is an arrow, since legs meet only through the head, and it is factored as L Lᵀ. In the *whitened* speeds
Lᵀ u it is the identity, so that one vector serves both to read a constraint's speed and to apply its impulse.
"""
