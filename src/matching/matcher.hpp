// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Matches descriptors: a blind search finds the views, and the views guide the rest.

#ifndef OPENCV_SVMCV_MATCHER_HPP
#define OPENCV_SVMCV_MATCHER_HPP

#include "../base/model.hpp"
#include "feature_set.hpp"

namespace cv {
namespace svmcv {

//! The model's input is `matches`, and it keeps them all.
Model matchFeatures(const FeatureSet& first, const FeatureSet& second, const Settings& settings,
                    Learner learn, std::vector<DMatch>& matches);

} // namespace svmcv
} // namespace cv

#endif
