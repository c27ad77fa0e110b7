// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_RESIDUALS_HPP
#define OPENCV_SVMCV_RESIDUALS_HPP

#include "model.hpp"

namespace cv {
namespace svmcv {

//! Each match's distance from the prediction of the nearest view, in the caller's pixels.
void measureResiduals(const PairSpan& pairs, const std::vector<Piece>& pieces, const Frame& frame1,
                      const Frame& frame2, float* residuals);

} // namespace svmcv
} // namespace cv

#endif
