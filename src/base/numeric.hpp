// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_NUMERIC_HPP
#define OPENCV_SVMCV_NUMERIC_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

template <typename T>
T square(T value)
{
    return value * value;
}

//! NaN gives `low`.
inline float clamped(float value, float low, float high)
{
    return std::min(high, std::max(low, value));
}

//! The median. It reorders the values, of which there is at least one.
template <typename T>
T median(T* values, int count)
{
    std::nth_element(values, values + count / 2, values + count);
    return values[count / 2];
}

} // namespace svmcv
} // namespace cv

#endif
