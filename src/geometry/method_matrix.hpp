// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_METHOD_MATRIX_HPP
#define OPENCV_SVMCV_METHOD_MATRIX_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! METHOD_HOMOGRAPHY and the other matrix methods.
Verdict learnMatrix(const Matches& matches, const Settings& settings);

} // namespace svmcv
} // namespace cv

#endif
