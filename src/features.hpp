// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What the filter and the Python package need of a FeatureIndex, beyond its public interface.

#ifndef OPENCV_SVMCV_FEATURES_HPP
#define OPENCV_SVMCV_FEATURES_HPP

#include "matching/feature_set.hpp"

namespace cv {
namespace svmcv {

//! FeatureIndex::create, for keypoints that may have places in double precision.
CV_EXPORTS Ptr<FeatureIndex> makeFeatureIndex(const KeypointList& keypoints, InputArray descriptors,
                                              int normType);

//! The places of the index's keypoints, as precise as they were given.
CV_EXPORTS std::vector<Point2d> placesOf(const FeatureIndex& index);

//! Throws, with the argument's name, unless FeatureIndex::create made the index.
const FeatureSet& featuresOf(const FeatureIndex* index, const char* name);

} // namespace svmcv
} // namespace cv

#endif
