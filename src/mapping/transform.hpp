// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Applies the forward views to a list of points, and predicts their errors there.

#ifndef OPENCV_SVMCV_TRANSFORM_HPP
#define OPENCV_SVMCV_TRANSFORM_HPP

#include "territory.hpp"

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

//! `mapped` has an entry of CV_32FC2 or CV_64FC2 per point; `valid` one of CV_8U, or is empty.
//! `territory` may be null if the model has no piece, or one and `valid` is empty. Without a piece,
//! every point stays where it is.
void mapPoints(const Model& model, const Territory* territory, const PointList& points, Mat& mapped,
               Mat& valid);

//! As CorrespondenceViews::computeDeviations. `territory` may be null for fewer than two pieces.
Mat1f predictDeviations(const Model& model, const Territory* territory, const PointList& points);

} // namespace svmcv
} // namespace cv

#endif
