// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Keeps mapped coordinates finite in the type that the caller gets.

#ifndef OPENCV_SVMCV_FINITE_HPP
#define OPENCV_SVMCV_FINITE_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

template <typename T>
T finite(double value)
{
    const double limit = std::numeric_limits<T>::max();
    return static_cast<T>(std::min(std::max(value, -limit), limit));
}

template <typename T>
Point_<T> finite(const Point2d& point)
{
    return Point_<T>(finite<T>(point.x), finite<T>(point.y));
}

//! Sets an entry of CV_32FC2 or CV_64FC2.
inline void setPoint(Mat& points, int i, const Point2d& point)
{
    if (points.depth() == CV_64F)
        *points.ptr<Point2d>(i) = finite<double>(point);
    else
        *points.ptr<Point2f>(i) = finite<float>(point);
}

} // namespace svmcv
} // namespace cv

#endif
