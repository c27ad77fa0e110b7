"""From the features of two images to right matches, a matrix, a pose or a warp.

    views = svmcv.matchImages(image1, image2)
    views, mask = svmcv.findCorrespondenceViews(points1, points2)

A malformed call raises ValueError or TypeError. Poor data gives empty views and a mask of zeros.
"""

from ._estimators import (
    FM_7POINT,
    FM_8POINT,
    FM_LMEDS,
    FM_RANSAC,
    LMEDS,
    RANSAC,
    RHO,
    USAC_ACCURATE,
    USAC_DEFAULT,
    USAC_FAST,
    USAC_FM_8PTS,
    USAC_MAGSAC,
    USAC_PARALLEL,
    USAC_PROSAC,
    estimateAffine2D,
    estimateAffinePartial2D,
    findFundamentalMat,
    findHomography,
)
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
    ChannelFeatures,
    CorrespondenceViewFilter,
    CorrespondenceViews,
    FeatureIndex,
    __version__,
    findCorrespondenceViews,
    findRelativePose,
    getNumThreads,
    matchImages,
    setNumThreads,
)

# cv2 has each static method under a flat name too.
ChannelFeatures_create = ChannelFeatures.create
CorrespondenceViewFilter_create = CorrespondenceViewFilter.create
CorrespondenceViewFilter_load = CorrespondenceViewFilter.load
CorrespondenceViews_create = CorrespondenceViews.create
CorrespondenceViews_load = CorrespondenceViews.load
FeatureIndex_create = FeatureIndex.create

__all__ = [
    "FM_7POINT",
    "FM_8POINT",
    "FM_LMEDS",
    "FM_RANSAC",
    "GEOMETRY_GENERAL",
    "GEOMETRY_NONE",
    "GEOMETRY_PLANAR",
    "GEOMETRY_ROTATION",
    "LMEDS",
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
    "RANSAC",
    "REFINE_SEAMLESS",
    "REFINE_SHEETS",
    "RHO",
    "USAC_ACCURATE",
    "USAC_DEFAULT",
    "USAC_FAST",
    "USAC_FM_8PTS",
    "USAC_MAGSAC",
    "USAC_PARALLEL",
    "USAC_PROSAC",
    "ChannelFeatures",
    "ChannelFeatures_create",
    "CorrespondenceViewFilter",
    "CorrespondenceViewFilter_create",
    "CorrespondenceViewFilter_load",
    "CorrespondenceViews",
    "CorrespondenceViews_create",
    "CorrespondenceViews_load",
    "FeatureIndex",
    "FeatureIndex_create",
    "__version__",
    "estimateAffine2D",
    "estimateAffinePartial2D",
    "findCorrespondenceViews",
    "findFundamentalMat",
    "findHomography",
    "findRelativePose",
    "getNumThreads",
    "matchImages",
    "setNumThreads",
]
