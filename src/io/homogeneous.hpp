// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Points with a third coordinate.

#ifndef OPENCV_SVMCV_HOMOGENEOUS_HPP
#define OPENCV_SVMCV_HOMOGENEOUS_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! Divides N x 3 rows by their third coordinate, into N x 2 CV_64F. Throws where they clearly mean
//! something else: rays all round a camera, or pixels with a confidence.
Mat dehomogenise(const Mat& rows, const char* name);

} // namespace svmcv
} // namespace cv

#endif
