"""From the features of two images to right matches, a matrix, a pose or a warp."""

# OpenCV's loader adds the compiled names to this module, which makes their classes pickle and adds
# the functions that have cv2's own signatures.

import copyreg
from typing import Any

import cv2

_svmcv = vars(cv2)["svmcv"]
__version__ = f"{_svmcv._VERSION_MAJOR}.{_svmcv._VERSION_MINOR}.{_svmcv._VERSION_PATCH}"

from ._estimators import *  # noqa: E402, F403 (it needs the name above)


def _restore(name: str, state: str) -> Any:
    algorithm = getattr(_svmcv, name).create()
    storage = cv2.FileStorage(state, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    algorithm.read(storage.getFirstTopLevelNode())
    return algorithm


def _register(name: str) -> None:
    def reduce(algorithm: Any) -> tuple[Any, tuple[str, str]]:
        # Base64 is several times faster than decimal numbers.
        storage = cv2.FileStorage(".yml", cv2.FILE_STORAGE_WRITE_BASE64 | cv2.FILE_STORAGE_MEMORY)
        algorithm.write(storage, name)
        return _restore, (name, storage.releaseAndGetString())

    copyreg.pickle(getattr(_svmcv, name), reduce)


def _restore_index(keypoints: list[tuple[Any, ...]], descriptors: Any, norm_type: int) -> Any:
    restored = [cv2.KeyPoint(*row) for row in keypoints]
    return _svmcv.FeatureIndex.create(restored, descriptors, norm_type)


def _reduce_index(index: Any) -> tuple[Any, tuple[Any, ...]]:
    keypoints, descriptors = index.getFeatures()
    rows = [(*k.pt, k.size, k.angle, k.response, k.octave, k.class_id) for k in keypoints]
    return _restore_index, (rows, descriptors, index.getNormType())


copyreg.pickle(_svmcv.FeatureIndex, _reduce_index)
_register("CorrespondenceViewFilter")
_register("CorrespondenceViews")
