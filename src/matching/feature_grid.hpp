// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Finds the features near a place.

#ifndef OPENCV_SVMCV_FEATURE_GRID_HPP
#define OPENCV_SVMCV_FEATURE_GRID_HPP

#include "../base/numeric.hpp"
#include "../base/pairs.hpp"

namespace cv {
namespace svmcv {

//! Square cells over an extent around the origin. Those at the border reach to infinity.
struct Cells
{
    Cells(Size2f extent, size_t count);

    int columnOf(float x) const { return indexOf(x, columns); }
    int rowOf(float y) const { return indexOf(y, rows); }
    int cellOf(Point2f place) const { return rowOf(place.y) * columns + columnOf(place.x); }

    float side, perUnit;
    int columns, rows;

private:
    int indexOf(float coordinate, int count) const
    {
        const float cells = static_cast<float>(count);
        return static_cast<int>(clamped(coordinate * perUnit + cells / 2, 0, cells - 1));
    }
};

//! Features sorted into about as many cells, so that a row of a box is one run of them.
class FeatureGrid
{
public:
    //! @param places Of all features, in working units.
    //! @param listed Those to sort.
    FeatureGrid(const std::vector<Point2f>& places, const std::vector<int>& listed, Size2f extent);

    float spacing() const { return cells_.side; }

    //! Calls visit(feature, place) for the features of the cells that meet the box. It stops after
    //! `most`.
    template <typename Visit>
    void forEachNear(const Box& box, int most, const Visit& visit) const
    {
        const int left = cells_.columnOf(box.left), right = cells_.columnOf(box.right);
        for (int row = cells_.rowOf(box.top), last = cells_.rowOf(box.bottom); row <= last; ++row)
        {
            const int* starts = &starts_[static_cast<size_t>(row) * cells_.columns];
            const int begin = starts[left], count = std::min(starts[right + 1] - begin, most);
            for (int k = begin; k < begin + count; ++k)
                visit(entries_[k].feature, entries_[k].place);
            most -= std::max(count, 0);
        }
    }

private:
    struct Entry
    {
        Point2f place;
        int feature;
    };

    Cells cells_;
    std::vector<int> starts_; //!< of each cell in entries_, and the end
    Array<Entry> entries_;
};

} // namespace svmcv
} // namespace cv

#endif
