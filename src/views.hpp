// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_SRC_VIEWS_HPP
#define OPENCV_SVMCV_SRC_VIEWS_HPP

#include "base/model.hpp"

namespace cv {
namespace svmcv {

Ptr<CorrespondenceViews> makeViews(Model model);

//! Throws, with the argument's name, if the views are null.
const Model& modelOf(const Ptr<CorrespondenceViews>& views, const char* name);

} // namespace svmcv
} // namespace cv

#endif
