"""OpenCV's four estimators, with the arguments and results of cv2's.

Both routes hold this file: cv2.svmcv, and the package svmcv, which has its types in a stub.
"""

from typing import Any

import numpy as np

from . import _svmcv

# The values of cv2. Every method gives the same result here.
LMEDS = FM_LMEDS = 4
RANSAC = FM_RANSAC = 8
RHO = 16
FM_7POINT = 1
FM_8POINT = 2
USAC_DEFAULT = 32
USAC_PARALLEL = 33
USAC_FM_8PTS = 34
USAC_FAST = 35
USAC_ACCURATE = 36
USAC_PROSAC = 37
USAC_MAGSAC = 38


def _points(given: Any) -> Any:
    """To cv2, three columns always mean homogeneous points, and it leaves those with w = 0."""
    points = np.asarray(given.get() if type(given).__name__ == "UMat" else given)
    if points.ndim < 2 or points.shape[-1] != 3 or points.size != 3 * max(points.shape[:-1]):
        return points
    rows = points.reshape(-1, 3).astype(np.float64)
    with np.errstate(all="ignore"):
        return rows[:, :2] / np.where(rows[:, 2:] == 0, 1, rows[:, 2:])


def _find(method: int, first: Any, second: Any, threshold: Any, mask: Any, params: Any) -> Any:
    bound = threshold if params is None else params.threshold
    # As in cv2, a threshold that is not positive counts as omitted.
    bound = 0.0 if bound is None else max(float(bound), 0.0)
    return _svmcv.findCorrespondenceViews(_points(first), _points(second), method, bound, mask)


def _affine(
    method: int, first: Any, second: Any, threshold: Any, mask: Any, params: Any
) -> tuple[Any, Any]:
    views, mask = _find(method, first, second, threshold, mask, params)
    matrix = views.getHomography()
    return None if matrix is None else matrix[:2].copy(), mask


def _is_params(argument: Any) -> bool:
    """Whether it is a cv2.UsacParams, which cv2 takes as the third argument, before the mask."""
    return hasattr(argument, "threshold")


def findHomography(
    srcPoints: Any,
    dstPoints: Any,
    method: Any = 0,
    ransacReprojThreshold: Any = None,
    mask: Any = None,
    maxIters: int = 2000,
    confidence: float = 0.995,
    *,
    params: Any = None,
) -> tuple[Any, Any]:
    """As cv2.findHomography: the (3, 3) homography or None, and the (N, 1) mask.

    A given threshold is a bound, and an omitted one follows the noise. The method and the effort
    are not used, so wrong matches are rejected even under method 0.
    """
    if _is_params(method):
        params, mask = method, ransacReprojThreshold if mask is None else mask
    views, mask = _find(
        _svmcv.METHOD_HOMOGRAPHY, srcPoints, dstPoints, ransacReprojThreshold, mask, params
    )
    return views.getHomography(), mask


def findFundamentalMat(
    points1: Any,
    points2: Any,
    method: Any = FM_RANSAC,
    ransacReprojThreshold: Any = None,
    confidence: float = 0.99,
    maxIters: Any = 1000,
    mask: Any = None,
    *,
    params: Any = None,
) -> tuple[Any, Any]:
    """As cv2.findFundamentalMat: the (3, 3) fundamental matrix or None, and the (N, 1) mask.

    A plane, a pure rotation or a still camera fixes no such matrix and gives None, but the mask
    still marks the right matches. A given threshold bounds the Sampson error, and an omitted one
    follows the noise. The method and the effort are not used.
    """
    if _is_params(method):
        params, mask = method, ransacReprojThreshold if mask is None else mask
    elif np.ndim(maxIters) > 0:  # One of cv2's forms has the mask in this place.
        mask = maxIters
    views, mask = _find(_svmcv.METHOD_RIGID, points1, points2, ransacReprojThreshold, mask, params)
    return views.getFundamentalMat(), mask


def estimateAffine2D(
    from_: Any,
    to: Any,
    inliers: Any = None,
    method: Any = RANSAC,
    ransacReprojThreshold: Any = None,
    maxIters: int = 2000,
    confidence: float = 0.99,
    refineIters: int = 10,
    *,
    params: Any = None,
) -> tuple[Any, Any]:
    """As cv2.estimateAffine2D: the (2, 3) affine map or None, and the (N, 1) mask.

    A given threshold is a bound, and an omitted one follows the noise. The method and the effort
    are not used.
    """
    if _is_params(inliers):
        params, inliers = inliers, method if np.ndim(method) > 0 else None
    return _affine(_svmcv.METHOD_AFFINE, from_, to, ransacReprojThreshold, inliers, params)


def estimateAffinePartial2D(
    from_: Any,
    to: Any,
    inliers: Any = None,
    method: int = RANSAC,
    ransacReprojThreshold: Any = None,
    maxIters: int = 2000,
    confidence: float = 0.99,
    refineIters: int = 10,
) -> tuple[Any, Any]:
    """As cv2.estimateAffinePartial2D: the (2, 3) similarity or None, and the (N, 1) mask.

    A given threshold is a bound, and an omitted one follows the noise. The method and the effort
    are not used.
    """
    return _affine(_svmcv.METHOD_SIMILARITY, from_, to, ransacReprojThreshold, inliers, None)
