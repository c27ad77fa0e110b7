// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// How far matches lie off a plane.

#ifndef OPENCV_SVMCV_PARALLAX_HPP
#define OPENCV_SVMCV_PARALLAX_HPP

#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

//! Each match's squared distance from a plane, comparable to its Sampson error times its precision.
std::vector<float> measureParallax(const WeightedMatches& matches, const Matx33d& homography);

//! The same, from the plane as seen through a lens of unknown radial distortion, whose axis is
//! about that of the cameras.
std::vector<float> measureParallaxThroughLens(const WeightedMatches& matches,
                                              const Hypothesis& plane, const Matx33d& camera1,
                                              const Matx33d& camera2);

} // namespace svmcv
} // namespace cv

#endif
