// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The outline of a set of matches.

#ifndef OPENCV_SVMCV_HULL_HPP
#define OPENCV_SVMCV_HULL_HPP

#include "../base/pairs.hpp"

namespace cv {
namespace svmcv {

//! The convex hull of the sources, in the order of cv::convexHull. That function is in another
//! module in each version of OpenCV, and sorts all points.
std::vector<Point2f> hullOf(const PairSpan& pairs);

} // namespace svmcv
} // namespace cv

#endif
