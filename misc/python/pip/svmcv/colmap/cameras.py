"""COLMAP's camera models, as the pinhole cameras that svmcv takes.

COLMAP puts the first pixel's centre at (0.5, 0.5), in keypoints and principal points alike. Both go
to svmcv unshifted, so the matrices that come back are in COLMAP's pixels too.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# Beyond this angle from the axis, a pinhole image stretches a keypoint's noise over 15 times.
MAX_FISHEYE_ANGLE = math.radians(75)
# COLMAP's guess of a focal length that it does not know, in lengths of the longer side.
DEFAULT_FOCAL_LENGTH = 1.2
# No camera has a larger parameter, or a focal length below the inverse.
MAX_PARAMETER = 1e12


@dataclass(frozen=True)
class Model:
    """The layout of a model's parameters: focal lengths, principal point, distortion."""

    name: str
    focal_lengths: int
    coefficients: int
    is_fisheye: bool = False


# By COLMAP's model id. Coefficients come in the order of OpenCV's pinhole or fisheye model.
MODELS = {
    0: Model("SIMPLE_PINHOLE", 1, 0),
    1: Model("PINHOLE", 2, 0),
    2: Model("SIMPLE_RADIAL", 1, 1),
    3: Model("RADIAL", 1, 2),
    4: Model("OPENCV", 2, 4),
    5: Model("OPENCV_FISHEYE", 2, 4, is_fisheye=True),
    6: Model("FULL_OPENCV", 2, 8),
    8: Model("SIMPLE_RADIAL_FISHEYE", 1, 1, is_fisheye=True),
    9: Model("RADIAL_FISHEYE", 1, 2, is_fisheye=True),
    14: Model("SIMPLE_FISHEYE", 1, 0, is_fisheye=True),
    15: Model("FISHEYE", 2, 0, is_fisheye=True),
}
# The model of a panorama, which sees all round. No pinhole matrix describes its pairs.
EQUIRECTANGULAR = 17


@dataclass(frozen=True)
class Camera:
    size: tuple[int, int]
    matrix: Array  # only a guess unless has_prior
    has_prior: bool = False
    distortion: Array | None = None  # of OpenCV's pinhole model
    fisheye: Array | None = None  # k of theta (1 + k1 theta^2 + ...), which to_pinhole undoes

    @property
    def is_distorted(self) -> bool:
        return self.distortion is not None or self.fisheye is not None

    def to_pinhole(self, points: NDArray[np.float32]) -> NDArray[np.float32]:
        """Moves a fisheye's pixels to the pinhole image of `matrix`, or to NaN if far outside."""
        if self.fisheye is None:
            return points
        angles = np.linspace(0, MAX_FISHEYE_ANGLE, 2048)
        radii = angles * np.polynomial.polynomial.polyval(angles**2, [1, *self.fisheye])
        # A fitted polynomial may turn back outside the image.
        rising = np.logical_and.accumulate(np.diff(radii, prepend=-1) > 0)
        focal, centre = self.matrix.diagonal()[:2], self.matrix[:2, 2]
        radius = np.maximum(np.hypot(*((points - centre) / focal).T), 1e-12)
        angle = np.interp(radius, radii[rising], angles[rising], right=np.nan)
        moved: Array = centre + (points - centre) * (np.tan(angle) / radius)[:, None]
        return moved.astype(np.float32)


def make_camera(model_id: int, size: tuple[int, int], params: Array, has_prior: bool) -> Camera:
    """A model outside MODELS gives an uncalibrated camera. Bad parameters raise ValueError."""
    model = MODELS.get(model_id)
    if model is None:
        focal = DEFAULT_FOCAL_LENGTH * max(size)
        return Camera(size, _matrix(focal, focal, size[0] / 2, size[1] / 2))
    n = model.focal_lengths
    expected = n + 2 + model.coefficients
    is_tame = (abs(params) < MAX_PARAMETER).all() and (params[:n] > 1 / MAX_PARAMETER).all()
    if len(params) != expected or not is_tame:
        raise ValueError(
            f"{model.name} takes {expected} finite parameters with a positive focal length, "
            f"of a plausible size, not {params.tolist()}"
        )
    matrix, coefficients = _matrix(params[0], params[n - 1], *params[n : n + 2]), params[n + 2 :]
    if not has_prior:
        return Camera(size, matrix)
    if model.is_fisheye:
        return Camera(size, matrix, True, fisheye=coefficients)
    if not coefficients.any():
        return Camera(size, matrix, True)
    return Camera(size, matrix, True, np.pad(coefficients, (0, 8 - len(coefficients))))


def _matrix(fx: float, fy: float, cx: float, cy: float) -> Array:
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
