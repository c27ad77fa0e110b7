// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Writes results into the caller's output arrays, whatever their kind.

#ifndef OPENCV_SVMCV_OUTPUTS_HPP
#define OPENCV_SVMCV_OUTPUTS_HPP

#include "../base/matches.hpp"

namespace cv {
namespace svmcv {

//! Throws if the type of an output is fixed, as a vector's is, and is neither of the two.
void checkType(OutputArray array, const char* name, int expected, int alternative);

//! The type in which to compute a list of points. copyTo() rounds them for a vector of cv::Point.
int pointType(OutputArray points, const char* name, int depth);

//! A vector gets the pixels row after row.
Mat createImage(OutputArray image, Size size, int type);

//! Writes working coordinates as the caller's, in CV_64F unless the output has a type of its own.
void writePoints(const Frame& frame, const float* x, const float* y, int size, const char* name,
                 OutputArray output);

//! Writes a list of CV_64F matrices.
void writeMatrices(const std::vector<Mat>& matrices, const char* name, OutputArrayOfArrays output);

} // namespace svmcv
} // namespace cv

#endif
