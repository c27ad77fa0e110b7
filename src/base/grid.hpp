// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Spatial lookup: a grid of cells, and a hash table for sparse cells.

#ifndef OPENCV_SVMCV_GRID_HPP
#define OPENCV_SVMCV_GRID_HPP

#include "pairs.hpp"

namespace cv {
namespace svmcv {

//! Equal cells in rows. Those at the border reach to infinity.
class Grid
{
public:
    Grid() = default;
    Grid(const Point2f& topLeft, const Size2f& cell, const Size& cells)
        : corner(topLeft), columns(cells.width), rows(cells.height),
          perUnit_(1 / cell.width, 1 / cell.height)
    {
    }

    //! About `count` square cells over an extent around the origin, and a border of more.
    static Grid around(const Size2f& extent, size_t count)
    {
        const float wanted = static_cast<float>(std::max<size_t>(count, 1));
        // The second term is for points along a line, and the third for those on one spot.
        const float side = std::max({std::sqrt(extent.area() / wanted),
                                     std::max(extent.width, extent.height) / wanted, 1.f});
        const Size cells(cvCeil(extent.width / side) + 2, cvCeil(extent.height / side) + 2);
        return Grid(Point2f(Size2f(cells)) * (-side / 2), Size2f(side, side), cells);
    }

    int size() const { return rows * columns; }
    float side() const { return 1 / perUnit_.x; }
    int columnOf(float x) const { return indexOf((x - corner.x) * perUnit_.x, columns); }
    int rowOf(float y) const { return indexOf((y - corner.y) * perUnit_.y, rows); }
    int cellOf(float x, float y) const { return rowOf(y) * columns + columnOf(x); }
    int cellOf(const Point2f& point) const { return cellOf(point.x, point.y); }

    Point2f centre(int cell) const
    {
        const Point2f index = Point(cell % columns, cell / columns);
        return corner + Point2f((index.x + 0.5f) / perUnit_.x, (index.y + 0.5f) / perUnit_.y);
    }

    //! Visits a cell, and those up to `reach` columns and rows from it.
    template <typename Visit>
    void forAround(int cell, int reach, const Visit& visit) const
    {
        const int column = cell % columns, row = cell / columns;
        const int left = std::max(column - reach, 0), right = std::min(column + reach, columns - 1);
        for (int y = std::max(row - reach, 0); y <= std::min(row + reach, rows - 1); ++y)
            for (int x = left; x <= right; ++x)
                visit(y * columns + x);
    }

    Point2f corner;
    int columns = 1, rows = 1;

private:
    static int indexOf(float place, int count)
    {
        return static_cast<int>(clamped(place, 0, static_cast<float>(count - 1)));
    }

    Point2f perUnit_ = {1, 1};
};

//! Numbers keys from 0 in the order in which they first come, by a hash table with linear probing.
class KeyTable
{
public:
    //! It stays at most a quarter full.
    explicit KeyTable(size_t capacity) : keys_(capacity + 1)
    {
        while (size_t(1) << bits_ < 4 * capacity)
            ++bits_;
        numbers_.assign(size_t(1) << bits_, -1);
    }

    static uint64 keyOf(int first, int second)
    {
        return uint64(static_cast<uint32_t>(first)) << 32 | static_cast<uint32_t>(second);
    }

    int size() const { return size_; }

    //! The key's number, or size() if it was not added.
    int find(uint64 key) { return numberIn(slotOf(key)); }

    int add(uint64 key)
    {
        const size_t slot = slotOf(key);
        const int number = numbers_[slot] = numberIn(slot);
        size_ += number == size_;
        return number;
    }

private:
    //! An empty slot stands for the key that is sought, which spares an unpredictable branch.
    int numberIn(size_t slot) const { return numbers_[slot] + (numbers_[slot] < 0) * (size_ + 1); }

    size_t slotOf(uint64 key)
    {
        const uint64 goldenFraction = 0x9e3779b97f4a7c15u;
        size_t slot = static_cast<size_t>(key * goldenFraction >> (64 - bits_));
        for (keys_[size_] = key; keys_[numberIn(slot)] != key;)
            slot = (slot + 1) & (numbers_.size() - 1);
        return slot;
    }

    int bits_ = 1, size_ = 0;
    std::vector<int> numbers_;
    Array<uint64> keys_; //!< by number
};

} // namespace svmcv
} // namespace cv

#endif
