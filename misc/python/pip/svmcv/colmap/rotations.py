"""Rotation matrices."""

import math

import numpy as np

from .cameras import Array


def angle_of(rotation: Array) -> float:
    """In radians."""
    return math.acos(min(max((rotation.trace() - 1) / 2, -1), 1))


def to_quaternion(rotation: Array) -> Array:
    """Returns w, x, y, z in Hamilton's convention, with w >= 0."""
    outer = np.empty((4, 4))  # 4 q q'
    outer[0, 0] = 1 + rotation.trace()
    outer[0, 1:] = outer[1:, 0] = (rotation - rotation.T)[[2, 0, 1], [1, 2, 0]]
    outer[1:, 1:] = rotation + rotation.T + (1 - rotation.trace()) * np.eye(3)
    row: Array = outer[outer.diagonal().argmax()]
    return row / math.copysign(np.linalg.norm(row), row[0])
