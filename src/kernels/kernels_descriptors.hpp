// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The hot loops on descriptors. Like kernels.hpp, it holds no inline function.

#ifndef OPENCV_SVMCV_KERNELS_DESCRIPTORS_HPP
#define OPENCV_SVMCV_KERNELS_DESCRIPTORS_HPP

#include "kernels.hpp"

namespace cv {
namespace svmcv {

struct DescriptorKernels
{
};

} // namespace svmcv
} // namespace cv

#endif
