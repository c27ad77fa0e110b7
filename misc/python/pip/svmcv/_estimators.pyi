from typing import Protocol

from numpy.typing import ArrayLike

from ._svmcv import _Doubles, _Mask

class _UsacParams(Protocol):
    @property
    def threshold(self) -> float: ...

FM_7POINT: int
FM_8POINT: int
FM_LMEDS: int
FM_RANSAC: int
LMEDS: int
RANSAC: int
RHO: int
USAC_ACCURATE: int
USAC_DEFAULT: int
USAC_FAST: int
USAC_FM_8PTS: int
USAC_MAGSAC: int
USAC_PARALLEL: int
USAC_PROSAC: int

def findHomography(
    srcPoints: ArrayLike,
    dstPoints: ArrayLike,
    method: int | _UsacParams = 0,
    ransacReprojThreshold: float | _Mask | None = None,
    mask: _Mask | None = None,
    maxIters: int = 2000,
    confidence: float = 0.995,
    *,
    params: _UsacParams | None = None,
) -> tuple[_Doubles | None, _Mask]: ...
def findFundamentalMat(
    points1: ArrayLike,
    points2: ArrayLike,
    method: int | _UsacParams = 8,
    ransacReprojThreshold: float | _Mask | None = None,
    confidence: float = 0.99,
    maxIters: int | _Mask | None = 1000,
    mask: _Mask | None = None,
    *,
    params: _UsacParams | None = None,
) -> tuple[_Doubles | None, _Mask]: ...
def estimateAffine2D(
    from_: ArrayLike,
    to: ArrayLike,
    inliers: _Mask | _UsacParams | None = None,
    method: int | _Mask | None = 8,
    ransacReprojThreshold: float | None = None,
    maxIters: int = 2000,
    confidence: float = 0.99,
    refineIters: int = 10,
    *,
    params: _UsacParams | None = None,
) -> tuple[_Doubles | None, _Mask]: ...
def estimateAffinePartial2D(
    from_: ArrayLike,
    to: ArrayLike,
    inliers: _Mask | None = None,
    method: int = 8,
    ransacReprojThreshold: float | None = None,
    maxIters: int = 2000,
    confidence: float = 0.99,
    refineIters: int = 10,
) -> tuple[_Doubles | None, _Mask]: ...
