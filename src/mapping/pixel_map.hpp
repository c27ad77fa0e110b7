// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Applies the forward views to every pixel of a rectangle.

#ifndef OPENCV_SVMCV_PIXEL_MAP_HPP
#define OPENCV_SVMCV_PIXEL_MAP_HPP

#include "territory.hpp"

namespace cv {
namespace svmcv {

//! Fills `map`, of CV_32FC2, and `valid`, which is of CV_8U and the same size, or empty.
//! Their first pixel is that at `origin`. `territory` is as for mapPoints().
void mapPixels(const Model& model, const Territory* territory, const Point& origin, Mat& map,
               Mat& valid);

} // namespace svmcv
} // namespace cv

#endif
