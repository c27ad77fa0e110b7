// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Applies the forward views to points and to pixels, and predicts their errors.

#ifndef OPENCV_SVMCV_TRANSFORM_HPP
#define OPENCV_SVMCV_TRANSFORM_HPP

#include "territory.hpp"

namespace cv {
namespace svmcv {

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

//! Some of the points, as sources in working coordinates. Those that are not finite become 0.
Pairs sourcesOf(const Frame& frame, const PointList& points, const Range& some);

//! Sorts sources by the piece that they follow. Without a territory, that is the first.
Buckets sortByPiece(const Model& model, const Territory* territory, const PairSpan& sources);

//! `mapped` has an entry of CV_32FC2 or CV_64FC2 per point; `valid` one of CV_8U, or is empty.
//! `territory` may be null if the model has no piece, or one and `valid` is empty. Without a piece,
//! every point stays where it is.
void mapPoints(const Model& model, const Territory* territory, const PointList& points, Mat& mapped,
               Mat& valid);

//! Fills `map`, of CV_32FC2, and `valid`, which is of CV_8U and the same size, or empty.
//! Their first pixel is that at `origin`. `territory` is as for mapPoints().
void mapPixels(const Model& model, const Territory* territory, const Point& origin, Mat& map,
               Mat& valid);

//! As CorrespondenceViews::computeDeviations. `territory` may be null for fewer than two pieces.
Mat1f predictDeviations(const Model& model, const Territory* territory, const PointList& points);

} // namespace svmcv
} // namespace cv

#endif
