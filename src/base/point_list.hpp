// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The caller's points and keypoints, once they are checked.

#ifndef OPENCV_SVMCV_POINT_LIST_HPP
#define OPENCV_SVMCV_POINT_LIST_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

class PointList
{
public:
    //! `rows` is N x 2 or N x 1 with two channels, of CV_32F or CV_64F.
    explicit PointList(Mat rows = Mat()) : rows_(std::move(rows)) {}

    //! Refers to the points. OpenCV 5 would wrap a vector as one row.
    template <typename T>
    explicit PointList(const std::vector<Point_<T>>& points)
        : rows_(Mat(points).reshape(2, static_cast<int>(points.size())))
    {
    }

    int size() const { return rows_.rows; }

    Point2d operator[](int i) const
    {
        if (rows_.depth() == CV_64F)
            return *rows_.ptr<Point2d>(i);
        return *rows_.ptr<Point2f>(i);
    }

private:
    Mat rows_;
};

//! Refers to keypoints, and to their places in double precision if the caller has those.
class KeypointList
{
public:
    KeypointList() = default;
    explicit KeypointList(const std::vector<KeyPoint>& keypoints, const Point2d* places = nullptr)
        : keypoints_(keypoints.data()), places_(places), size_(keypoints.size())
    {
    }

    size_t size() const { return size_; }
    const KeyPoint& operator[](int i) const { return keypoints_[i]; }
    Point2d place(int i) const { return places_ ? places_[i] : Point2d(keypoints_[i].pt); }

private:
    const KeyPoint* keypoints_ = nullptr;
    const Point2d* places_ = nullptr;
    size_t size_ = 0;
};

inline bool isFinite(const Point2d& point)
{
    return std::abs(point.x) <= DBL_MAX && std::abs(point.y) <= DBL_MAX;
}

//! The shape and type of an array, for an error message.
inline String describe(const Mat& array)
{
    if (array.empty())
        return "empty";
    String text;
    for (int i = 0; i < array.dims; ++i)
        text += format(i ? " x %d" : "%d", array.size[i]);
    return text + " " + typeToString(array.type());
}

} // namespace svmcv
} // namespace cv

#endif
