// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_BOX_HPP
#define OPENCV_SVMCV_BOX_HPP

#include "../kernels/kernels.hpp"
#include "numeric.hpp"

namespace cv {
namespace svmcv {

inline Box inflated(const Box& box, float margin)
{
    return {box.left - margin, box.top - margin, box.right + margin, box.bottom + margin};
}

inline bool overlap(const Box& a, const Box& b)
{
    return (a.left <= b.right) & (b.left <= a.right) & (a.top <= b.bottom) & (b.top <= a.bottom);
}

inline float diagonal(const Box& box)
{
    return std::sqrt(square(box.right - box.left) + square(box.bottom - box.top));
}

} // namespace svmcv
} // namespace cv

#endif
