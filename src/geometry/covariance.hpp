// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// How well the kept matches fix a pose or a map (Hartley and Zisserman, 5.2).

#ifndef OPENCV_SVMCV_COVARIANCE_HPP
#define OPENCV_SVMCV_COVARIANCE_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The covariance of the model's first pose, or an empty matrix. For a rotation, that of t is 0.
Mat poseCovarianceOf(const Model& model);

//! The expected squared error at each source of `points`, if a homography was fitted to the
//! matches: as a translation with 2 `parameters`, and so on up to 8.
std::vector<double> mapVariances(const Matx33d& homography, int parameters, const PairSpan& matches,
                                 const PairSpan& points);

} // namespace svmcv
} // namespace cv

#endif
