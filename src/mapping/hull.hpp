// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The outline of a set of matches.

#ifndef OPENCV_SVMCV_HULL_HPP
#define OPENCV_SVMCV_HULL_HPP

#include "../base/pairs.hpp"

namespace cv {
namespace svmcv {

//! The convex hull of the sources, in the order of cv::convexHull. That function sorts all
//! points, and so takes over ten times as long on 200,000.
std::vector<Point2f> hullOf(const PairSpan& pairs);

} // namespace svmcv
} // namespace cv

#endif
