// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// OpenCV 5 moved the geometry of calib3d and imgproc into a module of its own.

#ifndef OPENCV_SVMCV_OPENCV_GEOMETRY_HPP
#define OPENCV_SVMCV_OPENCV_GEOMETRY_HPP

#include "opencv2/imgproc.hpp"

#if CV_VERSION_MAJOR >= 5
#include "opencv2/geometry.hpp"
#else
#include "opencv2/calib3d.hpp"
#endif

#endif
