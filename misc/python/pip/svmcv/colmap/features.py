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
    descriptors: NDArray[Any]


@dataclass(frozen=True)
class PreparedImage:
    camera: Camera
    keypoints: NDArray[np.float32]  # x, y[, size, angle in degrees]
    index: svmcv.FeatureIndex


def prepare(features: Features) -> PreparedImage:
    keypoints = features.camera.to_pinhole(features.keypoints[:, :2])
    shape = features.keypoints[:, 2:].T
    if len(shape) == 4:
        a11, a12, a21, a22 = shape
        shape = np.array([(np.hypot(a11, a21) + np.hypot(a12, a22)) / 2, np.arctan2(a21, a11)])
    if len(shape) == 2:
        scale, angle = shape
        keypoints = np.column_stack([keypoints, 2 * scale, np.degrees(angle) % 360])
    index = svmcv.FeatureIndex.create(keypoints, features.descriptors, NORM_L2)
    return PreparedImage(features.camera, keypoints, index)
