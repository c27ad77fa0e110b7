"""Matches one pair, and states its geometry in COLMAP's terms."""

import math
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

import svmcv

from .cameras import Array, Camera
from .features import PreparedImage
from .focal_length import estimate_correction

Points = NDArray[np.float32]
Matches = NDArray[np.uint32]  # rows of a keypoint of image 1 and one of image 2

# These five are COLMAP's defaults. Its mapper ignores a pair with fewer inliers.
MIN_INLIERS = 15
MAX_ERROR = 4  # pixels
PLANAR_SHARE = 0.8  # of the inliers, which H must hold
WATERMARK_BORDER = 0.1  # of the image's diagonal
WATERMARK_SHARE = 0.7  # of the inliers

# Inliers that are enough for a rough focal length and rotation.
SAMPLE_SIZE = 200


class Config(IntEnum):
    """COLMAP's TwoViewGeometry::ConfigurationType."""

    UNDEFINED = 0
    DEGENERATE = 1
    CALIBRATED = 2
    UNCALIBRATED = 3
    PLANAR = 4
    PANORAMIC = 5
    PLANAR_OR_PANORAMIC = 6
    WATERMARK = 7

    @property
    def is_calibrated(self) -> bool:
        return self in (Config.CALIBRATED, Config.PLANAR, Config.PANORAMIC)


@dataclass
class TwoViewGeometry:
    """From image 1 to image 2: x2' F x1 = 0, x2 ~ H x1, and X2 = R X1 + t. Unknowns are None."""

    config: Config = Config.DEGENERATE
    inliers: Matches = field(default_factory=lambda: np.zeros((0, 2), np.uint32))
    F: Array | None = None
    E: Array | None = None
    H: Array | None = None
    R: Array | None = None
    t: Array | None = None  # None for a camera that only turns, too
    # Every rotation that fits, the likeliest first. Rough ones, unless the config is calibrated.
    rotations: Array = field(default_factory=lambda: np.zeros((0, 3, 3)))
    correction: float | None = None  # of the focal lengths: see focal_length.py


def match_pair(
    first: PreparedImage, second: PreparedImage, putative: Matches | None = None
) -> TwoViewGeometry:
    """Matches the descriptors, or only verifies the putative matches if there are any."""
    a, b = first.camera, second.camera
    is_calibrated = a.has_prior and b.has_prior
    matcher = svmcv.CorrespondenceViewFilter.create(svmcv.METHOD_RIGID)
    if is_calibrated:
        matcher.setCameras(a.matrix, a.distortion, b.matrix, b.distortion)
    if putative is None:
        assert first.index is not None and second.index is not None
        views, found = matcher.match(first.index, second.index)
    else:
        views, found = matcher.filterMatches(first.keypoints, second.keypoints, putative)
    if views.getGeometry() == svmcv.GEOMETRY_NONE:
        return TwoViewGeometry()

    labels = views.getLabels().ravel()
    inliers = _one_to_one(np.asarray(found, np.uint32), labels[labels > 0])
    geometry = _describe(views, inliers, is_calibrated)
    if geometry.H is not None:
        # COLMAP's matches obey their H to within its own bound.
        matcher.setMethod(svmcv.METHOD_HOMOGRAPHY)
        matcher.setThreshold(MAX_ERROR)
        plane, mask = matcher.filter(*_points_of(first, second, geometry.inliers))
        geometry.inliers = geometry.inliers[mask.ravel() == 1]
        if (H := plane.getHomography()) is not None:
            geometry.H = H
    inliers = geometry.inliers
    if len(inliers) < MIN_INLIERS:
        return TwoViewGeometry()

    pixels1, pixels2 = first.pixels[inliers[:, 0]], second.pixels[inliers[:, 1]]
    is_watermark = _is_watermark(a, pixels1, b, pixels2)
    if not is_watermark:
        sample = inliers[:: math.ceil(len(inliers) / SAMPLE_SIZE)]
        points1, points2 = _points_of(first, second, sample)
        _self_calibrate(geometry, a, points1, b, points2)
    if a.is_distorted or b.is_distorted:
        _fit_to_pixels(geometry, a, pixels1, b, pixels2)
    if is_watermark:
        geometry.config = Config.WATERMARK
    return geometry


def _points_of(
    first: PreparedImage, second: PreparedImage, matches: Matches
) -> tuple[Points, Points]:
    return first.keypoints[matches[:, 0], :2], second.keypoints[matches[:, 1], :2]


def _self_calibrate(
    geometry: TwoViewGeometry, a: Camera, points1: Points, b: Camera, points2: Points
) -> None:
    """Sets the correction of the focal lengths, and with it the rotations if there are none."""
    F = geometry.F if geometry.config == Config.UNCALIBRATED else None
    # A prior without distortion is likely from EXIF. Only an F fitted without it can test it.
    if geometry.config == Config.CALIBRATED and a.distortion is None and b.distortion is None:
        views, _ = svmcv.findCorrespondenceViews(points1, points2, svmcv.METHOD_RIGID)
        F = views.getFundamentalMat()
    if F is not None:
        geometry.correction = estimate_correction(F, a.matrix, b.matrix)
    if not geometry.config.is_calibrated:
        scale = np.exp((geometry.correction or 0) * np.array([1, 1, 0]))
        views, _ = svmcv.findRelativePose(
            points1, points2, a.matrix * scale, a.distortion, b.matrix * scale, b.distortion
        )
        geometry.rotations = _rotations(views)


def _fit_to_pixels(
    geometry: TwoViewGeometry, a: Camera, pixels1: Points, b: Camera, pixels2: Points
) -> None:
    """Fits the config's matrix to the distorted keypoints, on which GLOMAP tests all but E."""
    if geometry.config == Config.CALIBRATED:
        return
    method = svmcv.METHOD_RIGID if geometry.H is None else svmcv.METHOD_HOMOGRAPHY
    views, mask = svmcv.findCorrespondenceViews(pixels1, pixels2, method, MAX_ERROR)
    if geometry.H is None:
        if (F := views.getFundamentalMat()) is not None:
            geometry.F = F
    elif (H := views.getHomography()) is not None:
        geometry.H = H
    # A lens can bend a plane beyond any H. Then the pair is told by E, as COLMAP would tell it.
    if geometry.E is not None and mask.mean() <= PLANAR_SHARE:
        geometry.config = Config.CALIBRATED
        geometry.F = np.linalg.inv(b.matrix).T @ geometry.E @ np.linalg.inv(a.matrix)


def _one_to_one(matches: Matches, sheets: NDArray[np.int32]) -> Matches:
    """A track can hold only one match of a keypoint. That of the strongest sheet stays if it is
    alone there, since the others are likely those of a copy."""
    for image in (0, 1):
        keypoints = matches[:, image].astype(np.intp)
        strongest = np.full(keypoints.max(initial=0) + 1, sheets.max(initial=0))
        np.minimum.at(strongest, keypoints, sheets)
        kept = sheets == strongest[keypoints]
        kept &= np.bincount(keypoints, kept)[keypoints] == 1
        matches, sheets = matches[kept], sheets[kept]
    return matches


def _describe(
    views: svmcv.CorrespondenceViews, inliers: Matches, is_calibrated: bool
) -> TwoViewGeometry:
    kind = views.getGeometry()
    if kind == svmcv.GEOMETRY_GENERAL:
        config = Config.CALIBRATED if is_calibrated else Config.UNCALIBRATED
    elif kind == svmcv.GEOMETRY_PLANAR:
        config = Config.PLANAR if is_calibrated else Config.PLANAR_OR_PANORAMIC
    else:
        config = Config.PANORAMIC
    matrices = views.getFundamentalMat(), views.getEssentialMat(), views.getHomography()
    pose = views.getRotation(), views.getTranslation()
    return TwoViewGeometry(config, inliers, *matrices, *pose, _rotations(views))


def _rotations(views: svmcv.CorrespondenceViews) -> Array:
    return np.array(views.getPoses()[0], np.float64).reshape(-1, 3, 3)


def _is_watermark(a: Camera, points1: Points, b: Camera, points2: Points) -> bool:
    """COLMAP's test for a logo or time stamp: matches near the border that only shift."""
    near = _is_near_border(a, points1) & _is_near_border(b, points2)
    if near.mean() < WATERMARK_SHARE:
        return False
    shifts = (points2 - points1)[near]
    alike = np.linalg.norm(shifts - np.median(shifts, axis=0), axis=1) <= MAX_ERROR
    return bool(alike.sum() >= WATERMARK_SHARE * len(near))


def _is_near_border(camera: Camera, points: Points) -> NDArray[np.bool_]:
    depth = np.minimum(points, camera.size - points)
    return np.asarray(np.minimum(*depth.T) < WATERMARK_BORDER * math.hypot(*camera.size))
