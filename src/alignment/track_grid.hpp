// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// A grid over image 1, whose cells each hold the most precise track in them.

#ifndef OPENCV_SVMCV_TRACK_GRID_HPP
#define OPENCV_SVMCV_TRACK_GRID_HPP

#include "patch_alignment.hpp"

namespace cv {
namespace svmcv {

class TrackGrid
{
public:
    TrackGrid(const Size& size, double side)
        : side_(side), columns_(cvCeil(size.width / side)), rows_(cvCeil(size.height / side)),
          tracks_(static_cast<size_t>(columns_) * rows_)
    {
    }

    int size() const { return columns_ * rows_; }

    //! It is not aligned if the cell is empty.
    const Track& operator[](int cell) const { return tracks_[cell]; }

    //! `track` is aligned.
    void offer(int cell, const Track& track)
    {
        if (!tracks_[cell].aligned() || track.deviation < tracks_[cell].deviation)
            tracks_[cell] = track;
    }

    //! A point outside the image is in the nearest cell.
    int cellOf(const Point2d& point) const
    {
        return along(point.y, rows_) * columns_ + along(point.x, columns_);
    }

    Point2d centre(int cell) const
    {
        const int row = cell / columns_;
        return Point2d(cell % columns_ + 0.5, row + 0.5) * side_;
    }

    //! Visits the other cells up to `reach` columns and rows away.
    template <typename Visit>
    void forAround(int cell, int reach, const Visit& visit) const
    {
        const int column = cell % columns_, row = cell / columns_;
        const int left = std::max(column - reach, 0),
                  right = std::min(column + reach, columns_ - 1);
        for (int y = std::max(row - reach, 0); y <= std::min(row + reach, rows_ - 1); ++y)
            for (int x = left; x <= right; ++x)
                if (x != column || y != row)
                    visit(y * columns_ + x);
    }

private:
    int along(double place, int cells) const
    {
        return static_cast<int>(std::min(std::max(place / side_, 0.0), cells - 1.0));
    }

    double side_;
    int columns_, rows_;
    std::vector<Track> tracks_;
};

} // namespace svmcv
} // namespace cv

#endif
