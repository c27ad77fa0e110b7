// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The two ways from features to matches. The model's input is `matches`, and it keeps them all.

#ifndef OPENCV_SVMCV_FEATURES_HPP
#define OPENCV_SVMCV_FEATURES_HPP

#include "base/model.hpp"

namespace cv {
namespace svmcv {

//! FeatureIndex::create, for keypoints that may have places in double precision.
CV_EXPORTS Ptr<FeatureIndex> makeFeatureIndex(const KeypointList& keypoints, InputArray descriptors,
                                              int normType);

//! The places of the index's keypoints, as precise as they were given.
CV_EXPORTS std::vector<Point2d> placesOf(const FeatureIndex& index);

Model matchIndexes(const Ptr<FeatureIndex>& index1, const Ptr<FeatureIndex>& index2,
                   const Settings& settings, std::vector<DMatch>& matches);

Model matchKeypoints(const KeypointList& keypoints1, InputArray descriptors1,
                     const KeypointList& keypoints2, InputArray descriptors2,
                     const Settings& settings, std::vector<DMatch>& matches);

} // namespace svmcv
} // namespace cv

#endif
