// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Measures how far matches lie from the nearest of many views.

#ifndef OPENCV_SVMCV_RESIDUALS_HPP
#define OPENCV_SVMCV_RESIDUALS_HPP

#include "model.hpp"

namespace cv {
namespace svmcv {

//! The residual of a squared error in an image, in the caller's pixels.
inline float residualOf(float error2, const Frame& frame)
{
    return static_cast<float>(
        std::min<double>(FLT_MAX, std::sqrt(static_cast<double>(error2)) * frame.unit));
}

//! Each match's distance from the prediction of the nearest view, in the caller's pixels.
void measureResiduals(const PairSpan& pairs, const std::vector<Piece>& pieces, const Frame& frame1,
                      const Frame& frame2, float* residuals);

} // namespace svmcv
} // namespace cv

#endif
