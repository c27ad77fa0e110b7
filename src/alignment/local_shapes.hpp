// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The affine map around each kept match, from which its patch starts.

#ifndef OPENCV_SVMCV_LOCAL_SHAPES_HPP
#define OPENCV_SVMCV_LOCAL_SHAPES_HPP

#include "../base/model.hpp"
#include "patch_alignment.hpp"

namespace cv {
namespace svmcv {

//! The kept matches in order, each with the derivative of its view.
std::vector<Track> tracksOf(const Model& model);

} // namespace svmcv
} // namespace cv

#endif
