"""One image's features: as COLMAP stores them, and prepared for svmcv."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import svmcv

from .cameras import Camera

NORM_L2 = 4  # cv::NORM_L2
KEYPOINT_WIDTHS = (2, 4, 6)


@dataclass(frozen=True)
class Features:
    camera: Camera
    keypoints: NDArray[np.float32]  # x, y, then nothing, or scale and angle, or an affine shape
    descriptors: NDArray[Any] | None


@dataclass(frozen=True)
class PreparedImage:
    camera: Camera
    pixels: NDArray[np.float32]  # x, y, as the database has them
    keypoints: NDArray[np.float32]  # x, y[, size, angle in degrees], with a fisheye undone
    index: svmcv.FeatureIndex | None  # None without descriptors


def prepare(features: Features) -> PreparedImage:
    pixels = features.keypoints[:, :2]
    keypoints = np.column_stack([features.camera.to_pinhole(pixels), *_size_and_angle(features)])
    index = None
    if features.descriptors is not None:
        index = svmcv.FeatureIndex.create(keypoints, features.descriptors, NORM_L2)
    return PreparedImage(features.camera, pixels, keypoints, index)


def largest_first(features: Features) -> NDArray[np.intp]:
    """Keypoints without a size keep their order, in which a detector lists the best first."""
    shape = _size_and_angle(features)
    return np.argsort(-shape[0], kind="stable") if shape else np.arange(len(features.keypoints))


def _size_and_angle(features: Features) -> list[NDArray[np.float32]]:
    """Returns the two as cv::KeyPoint has them, or nothing for keypoints that are only places."""
    shape = list(features.keypoints[:, 2:].T)
    if len(shape) == 4:
        a11, a12, a21, a22 = shape
        shape = [(np.hypot(a11, a21) + np.hypot(a12, a22)) / 2, np.arctan2(a21, a11)]
    return [2 * shape[0], np.degrees(shape[1]) % 360] if shape else []
