// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Keeps refined views from folding and tearing.

#ifndef OPENCV_SVMCV_FOLDS_HPP
#define OPENCV_SVMCV_FOLDS_HPP

#include "../base/view.hpp"

namespace cv {
namespace svmcv {

//! Whether the bend of a view without a mesh comes near to turning any place inside out.
bool folds(const View& view);

//! Changes a mesh as little as it can, so that on top of the view it neither folds nor tears.
void unfold(const View& view, Mesh& mesh);

} // namespace svmcv
} // namespace cv

#endif
