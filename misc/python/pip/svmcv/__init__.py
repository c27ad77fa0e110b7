"""From the features of two images to right matches, a matrix, a pose or a warp.

    views, mask = svmcv.findCorrespondenceViews(points1, points2)

A malformed call raises ValueError or TypeError. Poor data gives empty views and a mask of zeros.
"""

from ._svmcv import (
    GEOMETRY_GENERAL,
    GEOMETRY_NONE,
    GEOMETRY_PLANAR,
    GEOMETRY_ROTATION,
    MAX_MATCHES,
    METHOD_AFFINE,
    METHOD_EUCLIDEAN,
    METHOD_GLOBAL,
    METHOD_HOMOGRAPHY,
    METHOD_RIGID,
    METHOD_SHEETS,
    METHOD_SIMILARITY,
    METHOD_TRANSLATION,
    MIN_MATCHES,
    REFINE_SEAMLESS,
    REFINE_SHEETS,
    CorrespondenceViewFilter,
    CorrespondenceViews,
    FeatureIndex,
    findCorrespondenceViews,
    findRelativePose,
    getNumThreads,
    setNumThreads,
)

# cv2 has each static method under a flat name too.
CorrespondenceViewFilter_create = CorrespondenceViewFilter.create
CorrespondenceViewFilter_load = CorrespondenceViewFilter.load
CorrespondenceViews_create = CorrespondenceViews.create
CorrespondenceViews_load = CorrespondenceViews.load
FeatureIndex_create = FeatureIndex.create

__all__ = [
    "GEOMETRY_GENERAL",
    "GEOMETRY_NONE",
    "GEOMETRY_PLANAR",
    "GEOMETRY_ROTATION",
    "MAX_MATCHES",
    "METHOD_AFFINE",
    "METHOD_EUCLIDEAN",
    "METHOD_GLOBAL",
    "METHOD_HOMOGRAPHY",
    "METHOD_RIGID",
    "METHOD_SHEETS",
    "METHOD_SIMILARITY",
    "METHOD_TRANSLATION",
    "MIN_MATCHES",
    "REFINE_SEAMLESS",
    "REFINE_SHEETS",
    "CorrespondenceViewFilter",
    "CorrespondenceViewFilter_create",
    "CorrespondenceViewFilter_load",
    "CorrespondenceViews",
    "CorrespondenceViews_create",
    "CorrespondenceViews_load",
    "FeatureIndex",
    "FeatureIndex_create",
    "findCorrespondenceViews",
    "findRelativePose",
    "getNumThreads",
    "setNumThreads",
]
