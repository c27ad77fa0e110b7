from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

class _KeyPoint(Protocol):
    @property
    def pt(self) -> Sequence[float]: ...
    @property
    def size(self) -> float: ...
    @property
    def angle(self) -> float: ...
    @property
    def response(self) -> float: ...

class _DMatch(Protocol):
    @property
    def queryIdx(self) -> int: ...
    @property
    def trainIdx(self) -> int: ...
    @property
    def distance(self) -> float: ...

_Match = TypeVar("_Match", bound=_DMatch)
_Keypoints: TypeAlias = Sequence[_KeyPoint] | ArrayLike
_Mask: TypeAlias = NDArray[np.uint8]
_Floats: TypeAlias = NDArray[np.float32]
_Doubles: TypeAlias = NDArray[np.float64]
_Pairs: TypeAlias = NDArray[np.int32]
_Path: TypeAlias = str | PathLike[str]

__version__: str

METHOD_SHEETS: int
METHOD_GLOBAL: int
METHOD_RIGID: int
METHOD_HOMOGRAPHY: int
METHOD_AFFINE: int
METHOD_SIMILARITY: int
METHOD_EUCLIDEAN: int
METHOD_TRANSLATION: int
GEOMETRY_NONE: int
GEOMETRY_GENERAL: int
GEOMETRY_PLANAR: int
GEOMETRY_ROTATION: int
REFINE_SHEETS: int
REFINE_SEAMLESS: int
MIN_MATCHES: int
MAX_MATCHES: int

class _Algorithm:
    def empty(self) -> bool: ...
    def clear(self) -> None: ...
    def getDefaultName(self) -> str: ...
    def save(self, filename: _Path) -> None: ...

class CorrespondenceViews(_Algorithm):
    @staticmethod
    def create() -> CorrespondenceViews: ...
    @staticmethod
    def load(filename: _Path) -> CorrespondenceViews: ...
    def __repr__(self) -> str: ...  # noqa: PYI029 (it says what the views hold)
    def getNumSheets(self) -> int: ...
    def getLabels(self, labels: NDArray[np.int32] | None = None) -> NDArray[np.int32]: ...
    def getPoints(
        self, points1: _Doubles | None = None, points2: _Doubles | None = None
    ) -> tuple[_Doubles, _Doubles]: ...
    def getSheet(self, label: int) -> CorrespondenceViews: ...
    def getSignificance(self) -> float: ...
    def getThreshold(self) -> float: ...
    def getOutline(self, polygon: _Floats | None = None) -> _Floats: ...
    def computeResiduals(
        self, srcPoints: ArrayLike, dstPoints: ArrayLike, residuals: _Floats | None = None
    ) -> _Floats: ...
    def transform(
        self, points: ArrayLike, mapped: NDArray[Any] | None = None, valid: _Mask | None = None
    ) -> tuple[NDArray[np.floating[Any]], _Mask]: ...
    def inverse(self) -> CorrespondenceViews: ...
    def refine(self, mode: int = 0) -> CorrespondenceViews: ...
    @overload
    def buildMap(
        self, size: Sequence[int], map: _Floats | None = None, valid: _Mask | None = None
    ) -> tuple[_Floats, _Mask]: ...
    @overload
    def buildMap(
        self, area: Sequence[int], map: _Floats | None = None, valid: _Mask | None = None
    ) -> tuple[_Floats, _Mask]: ...
    def getGeometry(self) -> int: ...
    def getHomography(self) -> _Doubles | None: ...
    def getFundamentalMat(self) -> _Doubles | None: ...
    def getEssentialMat(self) -> _Doubles | None: ...
    def getRotation(self) -> _Doubles | None: ...
    def getTranslation(self) -> _Doubles | None: ...
    def getPoses(self) -> tuple[tuple[_Doubles, ...], tuple[_Doubles, ...]]: ...
    def getPoseCovariance(self) -> _Doubles | None: ...
    def computeDeviations(
        self, points: ArrayLike, deviations: _Floats | None = None
    ) -> _Floats: ...
    def isAligned(self) -> bool: ...

class FeatureIndex:
    @staticmethod
    def create(
        keypoints: _Keypoints, descriptors: ArrayLike | None, normType: int = 0
    ) -> FeatureIndex: ...
    def size(self) -> int: ...
    def getNormType(self) -> int: ...
    def getFeatures(
        self, descriptors: NDArray[Any] | None = None
    ) -> tuple[Any, NDArray[Any] | None]: ...

class CorrespondenceViewFilter(_Algorithm):
    @staticmethod
    def create(method: int = 0, threshold: float = 0.0) -> CorrespondenceViewFilter: ...
    @staticmethod
    def load(filename: _Path) -> CorrespondenceViewFilter: ...
    def filter(
        self, srcPoints: ArrayLike, dstPoints: ArrayLike, mask: _Mask | None = None
    ) -> tuple[CorrespondenceViews, _Mask]: ...
    @overload
    def filterMatches(
        self, keypoints1: _Keypoints, keypoints2: _Keypoints, matches: Sequence[_Match]
    ) -> tuple[CorrespondenceViews, tuple[_Match, ...]]: ...
    @overload
    def filterMatches(
        self, keypoints1: _Keypoints, keypoints2: _Keypoints, matches: ArrayLike
    ) -> tuple[CorrespondenceViews, NDArray[Any]]: ...
    @overload
    def filterKnnMatches(
        self, keypoints1: _Keypoints, keypoints2: _Keypoints, matches: Sequence[Sequence[_Match]]
    ) -> tuple[CorrespondenceViews, tuple[_Match, ...]]: ...
    @overload
    def filterKnnMatches(
        self, keypoints1: _Keypoints, keypoints2: _Keypoints, matches: ArrayLike
    ) -> tuple[CorrespondenceViews, NDArray[Any]]: ...
    @overload
    def match(
        self,
        keypoints1: Sequence[_KeyPoint],
        descriptors1: ArrayLike | None,
        keypoints2: _Keypoints,
        descriptors2: ArrayLike | None,
        *,
        returnDistances: Literal[False] = False,
    ) -> tuple[CorrespondenceViews, tuple[_DMatch, ...]]: ...
    @overload
    def match(
        self,
        keypoints1: Sequence[_KeyPoint],
        descriptors1: ArrayLike | None,
        keypoints2: _Keypoints,
        descriptors2: ArrayLike | None,
        *,
        returnDistances: Literal[True],
    ) -> tuple[CorrespondenceViews, tuple[_DMatch, ...], _Floats]: ...
    @overload
    def match(
        self,
        keypoints1: ArrayLike,
        descriptors1: ArrayLike | None,
        keypoints2: _Keypoints,
        descriptors2: ArrayLike | None,
        *,
        returnDistances: Literal[False] = False,
    ) -> tuple[CorrespondenceViews, _Pairs]: ...
    @overload
    def match(
        self,
        keypoints1: ArrayLike,
        descriptors1: ArrayLike | None,
        keypoints2: _Keypoints,
        descriptors2: ArrayLike | None,
        *,
        returnDistances: Literal[True],
    ) -> tuple[CorrespondenceViews, _Pairs, _Floats]: ...
    # The matches come in the form of the keypoints from which the indexes were made.
    @overload
    def match(
        self, index1: FeatureIndex, index2: FeatureIndex, *, returnDistances: Literal[False] = False
    ) -> tuple[CorrespondenceViews, Any]: ...
    @overload
    def match(
        self, index1: FeatureIndex, index2: FeatureIndex, *, returnDistances: Literal[True]
    ) -> tuple[CorrespondenceViews, Any, _Floats]: ...
    def align(
        self,
        image1: ArrayLike,
        image2: ArrayLike,
        views: CorrespondenceViews,
        mask1: ArrayLike | None = None,
        mask2: ArrayLike | None = None,
    ) -> CorrespondenceViews: ...
    def matchImages(
        self,
        image1: ArrayLike,
        image2: ArrayLike,
        mask1: ArrayLike | None = None,
        mask2: ArrayLike | None = None,
    ) -> CorrespondenceViews: ...
    def setMethod(self, method: int) -> None: ...
    def getMethod(self) -> int: ...
    def setThreshold(self, threshold: float) -> None: ...
    def getThreshold(self) -> float: ...
    def setMaxSheets(self, maxSheets: int) -> None: ...
    def getMaxSheets(self) -> int: ...
    def setCameras(
        self,
        cameraMatrix1: ArrayLike | None,
        distCoeffs1: ArrayLike | None,
        cameraMatrix2: ArrayLike | None,
        distCoeffs2: ArrayLike | None,
    ) -> None: ...

class ChannelFeatures:
    @staticmethod
    def create(maxFeatures: int = 4000) -> ChannelFeatures: ...
    def detectAndCompute(
        self, image: ArrayLike, mask: ArrayLike | None = None
    ) -> tuple[_Doubles, NDArray[np.uint8] | None]: ...
    # The keypoints come back in the form in which they were given.
    def compute(
        self, image: ArrayLike, keypoints: _Keypoints
    ) -> tuple[Any, NDArray[np.uint8] | None]: ...

def matchImages(
    image1: ArrayLike,
    image2: ArrayLike,
    method: int = 0,
    mask1: ArrayLike | None = None,
    mask2: ArrayLike | None = None,
) -> CorrespondenceViews: ...
def findCorrespondenceViews(
    srcPoints: ArrayLike,
    dstPoints: ArrayLike,
    method: int = 0,
    threshold: float = 0.0,
    mask: _Mask | None = None,
) -> tuple[CorrespondenceViews, _Mask]: ...
def findRelativePose(
    srcPoints: ArrayLike,
    dstPoints: ArrayLike,
    cameraMatrix1: ArrayLike,
    distCoeffs1: ArrayLike | None,
    cameraMatrix2: ArrayLike,
    distCoeffs2: ArrayLike | None,
    threshold: float = 0.0,
    mask: _Mask | None = None,
) -> tuple[CorrespondenceViews, _Mask]: ...
def setNumThreads(nthreads: int) -> None: ...
def getNumThreads() -> int: ...
