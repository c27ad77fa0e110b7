// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Measures the noise of matches, and weighs them by it.

#ifndef OPENCV_SVMCV_NOISE_HPP
#define OPENCV_SVMCV_NOISE_HPP

#include "../base/assumptions.hpp"
#include "../base/numeric.hpp"

namespace cv {
namespace svmcv {

//! The variance along one axis, from the median of at least one squared error.
inline float noise2Of(const float* error2, int size)
{
    // The median of a Gaussian's squared length in two dimensions is 2 ln 2 variances.
    std::vector<float> copy(error2, error2 + size);
    return std::max(median(copy.data(), size) / 1.386f, square(LEAST_NOISE));
}

//! Cauchy's weight, with a scale of 8 variances, at which it costs Gaussian noise little.
inline float robustWeight(float error2, float noise2)
{
    return 1 / (1 + error2 / (8 * noise2));
}

} // namespace svmcv
} // namespace cv

#endif
