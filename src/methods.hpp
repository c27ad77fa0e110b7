// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The choice of method.

#ifndef OPENCV_SVMCV_METHODS_HPP
#define OPENCV_SVMCV_METHODS_HPP

#include "base/model.hpp"

namespace cv {
namespace svmcv {

//! Runs the method of the settings.
Model learnModel(const Matches& matches, const Settings& settings);

} // namespace svmcv
} // namespace cv

#endif
