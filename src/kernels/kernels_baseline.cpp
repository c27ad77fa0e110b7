// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Without SIMD, OpenCV 4.6's intrinsics use this header and do not include it.
#include "opencv2/core/utility.hpp"

#define SVMCV_ISA baseline
#include "kernels.inl.hpp"
