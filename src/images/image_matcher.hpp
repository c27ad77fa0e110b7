// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// From two images to a model that their pixels confirm.

#ifndef OPENCV_SVMCV_IMAGE_MATCHER_HPP
#define OPENCV_SVMCV_IMAGE_MATCHER_HPP

#include "../alignment/pyramid.hpp"
#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The model is aligned, or else empty.
Model matchPyramids(const Pyramid& image1, const Pyramid& image2, const Settings& settings,
                    Learner learn);

} // namespace svmcv
} // namespace cv

#endif
