// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "propagation.hpp"

#include "../base/numeric.hpp"

namespace cv {
namespace svmcv {
namespace {

const float CELLS = 4000;
const float MIN_CELL = 8;
const float TRIES = 1;
const float CORNER_DEVIATION = 0.5f;
const float CORNER_CORRELATION = 0.85f;
const float FOCUS = 1;
const float RETRY = 1;
const float REACH = 1;

class Grid
{
public:
    Grid(const Size& size, double side)
        : side_(side), columns_(cvCeil(size.width / side)), rows_(cvCeil(size.height / side))
    {
    }

    int size() const { return columns_ * rows_; }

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

    //! Visits the cell and those around it.
    template <typename Visit>
    void forAround(int cell, int reach, const Visit& visit) const
    {
        const int column = cell % columns_, row = cell / columns_;
        for (int y = std::max(row - reach, 0); y <= std::min(row + reach, rows_ - 1); ++y)
            for (int x = std::max(column - reach, 0); x <= std::min(column + reach, columns_ - 1);
                 ++x)
                visit(y * columns_ + x);
    }

private:
    int along(double place, int cells) const
    {
        return static_cast<int>(std::min(std::max(place / side_, 0.0), cells - 1.0));
    }

    double side_;
    int columns_, rows_;
};

} // namespace

std::vector<Track> propagate(const Tracker& tracker, const Size& size1, std::vector<Track>& matches)
{
    std::vector<Track> front, corners;
    std::vector<float> zooms;
    for (const Track& match : matches)
        if (match.outcome == Outcome::ALIGNED)
        {
            front.push_back(match);
            zooms.push_back(static_cast<float>(std::sqrt(std::abs(determinant(match.shape)))));
        }
    if (front.empty())
        return corners;
    const float zoom = median(zooms.data(), static_cast<int>(zooms.size()));
    const double even = std::sqrt(size1.area() / CELLS);
    const Grid grid(size1, std::max<double>(even, MIN_CELL / std::min(zoom, 1.f)));
    const float unit = std::max(1.f, (float)norm(Point2d(size1)) / 2000);
    std::vector<Track> held(grid.size());
    std::vector<int> tries(grid.size());
    for (const Track& track : front)
    {
        Track& holder = held[grid.cellOf(track.source)];
        if (holder.outcome != Outcome::ALIGNED || track.deviation < holder.deviation)
            holder = track;
    }
    std::vector<int> cells;
    for (int cell = 0; cell < grid.size(); ++cell)
        if (held[cell].outcome == Outcome::ALIGNED)
            cells.push_back(cell);

    std::vector<int> slot(grid.size(), -1);
    while (!cells.empty())
    {
        std::vector<int> next;
        std::vector<float> costs;
        std::vector<Track> trials;
        for (const int from : cells)
            grid.forAround(from, (int)REACH, [&](int cell) {
                if (held[cell].outcome == Outcome::ALIGNED || tries[cell] >= TRIES)
                    return;
                const Track& parent = held[from];
                const float cost =
                    parent.deviation * (float)norm(grid.centre(cell) - parent.source);
                if (slot[cell] < 0)
                {
                    slot[cell] = static_cast<int>(next.size());
                    next.push_back(cell);
                    costs.push_back(FLT_MAX);
                    trials.emplace_back();
                }
                if (cost < costs[slot[cell]])
                {
                    costs[slot[cell]] = cost;
                    trials[slot[cell]] = parent.movedTo(grid.centre(cell));
                }
            });
        tracker.align(trials, true);
        cells.clear();
        for (size_t k = 0; k < next.size(); ++k)
        {
            slot[next[k]] = -1;
            ++tries[next[k]];
            if (trials[k].outcome != Outcome::ALIGNED || trials[k].correlation < CORNER_CORRELATION)
                continue;
            const Track corner =
                trials[k].movedTo(trials[k].source + FOCUS * Point2d(trials[k].focus));
            held[next[k]] = corner;
            cells.push_back(next[k]);
            if (corner.deviation < CORNER_DEVIATION * unit)
                corners.push_back(corner);
        }
    }

    std::vector<Track> retries;
    std::vector<size_t> rows;
    for (size_t i = 0; i < matches.size() && RETRY; ++i)
    {
        if (matches[i].outcome == Outcome::ALIGNED)
            continue;
        Track retry = matches[i];
        double least = HUGE_VAL;
        grid.forAround(grid.cellOf(retry.source), 2, [&](int cell) {
            if (held[cell].outcome != Outcome::ALIGNED)
                return;
            const double miss = norm(held[cell].movedTo(retry.source).target - retry.target);
            if (miss < least)
            {
                least = miss;
                retry.shape = held[cell].shape;
            }
        });
        if (least < HUGE_VAL && norm(retry.shape - matches[i].shape) > 0.15 * norm(retry.shape))
        {
            retries.push_back(retry);
            rows.push_back(i);
        }
    }
    tracker.align(retries, false);
    for (size_t k = 0; k < rows.size(); ++k)
        if (retries[k].outcome > matches[rows[k]].outcome)
            matches[rows[k]] = retries[k];
    return corners;
}

} // namespace svmcv
} // namespace cv
