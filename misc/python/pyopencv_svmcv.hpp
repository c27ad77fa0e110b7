// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The generator of cv2 passes over macros. These make cv2.svmcv.__version__.

#ifdef HAVE_OPENCV_SVMCV
#include "opencv2/svmcv.hpp"

#define PYOPENCV_EXTRA_CONSTANTS_SVMCV                                                             \
    {"_VERSION_MAJOR", SVMCV_VERSION_MAJOR}, {"_VERSION_MINOR", SVMCV_VERSION_MINOR},              \
        {"_VERSION_PATCH", SVMCV_VERSION_PATCH},
#endif
