"""Cholesky factors of 3 x 3 blocks, and the change to whitened speeds that they make."""

from sim.lanes import Lanes, Row, Vec3, dot, kernel, sqrt
from sim.tasks.quadruped.fast.scratch import Leg, Triangle, Trunk


@kernel
def factorise(factor: Triangle, first: Vec3, yy: Lanes, zy: Lanes, zz: Lanes) -> None:
    """Factor a symmetric matrix, given its first column and the rest of its lower half."""
    inverse_x = 1.0 / sqrt(first.x)
    factor.yx, factor.zx = first.y * inverse_x, first.z * inverse_x
    inverse_y = 1.0 / sqrt(yy - factor.yx * factor.yx)
    factor.zy = (zy - factor.zx * factor.yx) * inverse_y
    factor.inverse_diagonal = Vec3(inverse_x, inverse_y, 1.0 / sqrt(zz - factor.zx * factor.zx - factor.zy * factor.zy))


@kernel
def forward(factor: Triangle, force: Vec3) -> Vec3:
    """Solve L x = force."""
    x = force.x * factor.inverse_diagonal.x
    y = (force.y - factor.yx * x) * factor.inverse_diagonal.y
    return Vec3(x, y, (force.z - factor.zx * x - factor.zy * y) * factor.inverse_diagonal.z)


@kernel
def backward(factor: Triangle, speed: Vec3) -> Vec3:
    """Solve Lᵀ x = speed."""
    z = speed.z * factor.inverse_diagonal.z
    y = (speed.y - factor.zy * z) * factor.inverse_diagonal.y
    return Vec3((speed.x - factor.zx * z - factor.yx * y) * factor.inverse_diagonal.x, y, z)


@kernel
def forward_rows(factor: Triangle, rows: Row[Vec3], x: Vec3, y: Vec3, z: Vec3) -> None:
    """Solve L rows = the matrix whose rows are x, y and z."""
    rows[0] = x * factor.inverse_diagonal.x
    rows[1] = (y - rows[0] * factor.yx) * factor.inverse_diagonal.y
    rows[2] = (z - rows[0] * factor.zx - rows[1] * factor.zy) * factor.inverse_diagonal.z


@kernel
def less_blend(start: Vec3, rows: Row[Vec3], weights: Vec3) -> Vec3:
    """start - rowsᵀ weights."""
    return start - rows[0] * weights.x - rows[1] * weights.y - rows[2] * weights.z


@kernel
def apply(rows: Row[Vec3], vector: Vec3) -> Vec3:
    return Vec3(dot(rows[0], vector), dot(rows[1], vector), dot(rows[2], vector))


@kernel
def whiten_leg(leg: Leg, joints: Vec3, linear: Vec3, angular: Vec3) -> tuple[Vec3, Vec3, Vec3]:
    """Whiten a force's joint part, and take from its other parts what the leg absorbs."""
    joints = forward(leg.factor, joints)
    return joints, less_blend(linear, leg.linear, joints), less_blend(angular, leg.angular, joints)


@kernel
def whiten_trunk(trunk: Trunk, linear: Vec3, angular: Vec3) -> tuple[Vec3, Vec3]:
    linear = forward(trunk.linear, linear)
    return linear, forward(trunk.angular, less_blend(angular, trunk.coupling, linear))
