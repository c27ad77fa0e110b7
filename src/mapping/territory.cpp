// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "territory.hpp"

#include "../base/box.hpp"
#include "evidence.hpp"
#include "hull.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A match vouches for the places within so many spacings of its piece's matches: even matches
//! leave one place in a thousand beyond that. Features come in clumps, so the reach is at least
//! this share of the piece's width, over which a view changes little.
const float REACH_SPACINGS = 1.5f;
const float REACH_SHARE = 1.f / 12;

//! The part of a distance that lies outside the hull of a piece's matches counts so many times.
const float OUTSIDE_FACTOR = 3;

//! An object's edge is up to this many spacings beyond the hull of its matches. It contests that
//! rim on equal terms with a background that surrounds it.
const float RIM_SPACINGS = 0.75f;

//! Four in five places among even matches are within this many spacings of one.
const float AMONG_SPACINGS = 0.7f;

//! A layer counts if this share of its matches is beyond the reach of stronger pieces. Fewer are in
//! the chance gaps between their matches.
const float FREE_SHARE = 0.2f;

//! A cell is at most this share of the finest spacing, and of the diagonal.
const float CELL_SPACINGS = 0.25f;
const float CELL_DIAGONALS = 1.f / 128;

//! The raster has about one cell per match at most, but that limit stays between these.
const int SMALL_RASTER = 1 << 16;
const int LARGE_RASTER = 1 << 20;

const float UNREACHED = 1e30f;

//! Where a horizontal line enters and leaves a convex polygon. Empty if the first is the greater.
Vec2f crossings(const std::vector<Point2f>& hull, float y)
{
    Vec2f span(UNREACHED, -UNREACHED);
    Point2f a = hull.back();
    for (const Point2f& b : hull)
    {
        if ((a.y <= y) != (b.y <= y))
        {
            const float x = a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x);
            span = Vec2f(std::min(span[0], x), std::max(span[1], x));
        }
        a = b;
    }
    return span;
}

} // namespace

//! The ground that the matches of one piece cover.
struct Territory::Region : Evidence
{
    explicit Region(Evidence evidence) : Evidence(std::move(evidence)), hull(hullOf(members.span()))
    {
        if (hull.empty())
            return;
        double area = 0;
        for (size_t i = 2; i < hull.size(); ++i)
            area += (hull[i - 1] - hull[0]).cross(hull[i] - hull[0]) / 2;
        box = kernels().bounds(members.x(), members.y(), members.size());
        const float width = static_cast<float>(std::sqrt(std::abs(area)));
        const float count = static_cast<float>(members.size());
        spacing = std::max({width / std::sqrt(count), diagonal(box) / count, 1.f});
        reach = std::max(REACH_SPACINGS * spacing, REACH_SHARE * width);
        box = inflated(box, reach / OUTSIDE_FACTOR + RIM_SPACINGS * spacing);
    }

    std::vector<Point2f> hull;
    Box box = {UNREACHED, UNREACHED, -UNREACHED, -UNREACHED}; //!< around all that is within reach
    float spacing = UNREACHED, reach = 0;
};

Territory::Raster::Raster(int height, int width, int piece)
    : rows(height), cols(width), cells(static_cast<size_t>(height) * width, Cell{UNREACHED, piece})
{
}

//! A chamfer transform: one sweep from each end. cv::distanceTransform with labels is no quicker,
//! and its other step lengths would move the borders in the maps of saved views.
void Territory::Raster::spread()
{
    const auto offer = [](Cell& cell, const Cell& neighbour, float step) {
        const bool nearer = neighbour.distance + step < cell.distance;
        cell.piece = nearer ? neighbour.piece : cell.piece;
        cell.distance = std::min(cell.distance, neighbour.distance + step);
    };
    const float diagonalStep = std::sqrt(2.f);
    for (int sweep = 0; sweep < 2; ++sweep)
    {
        for (int row = 0; row < rows; ++row)
        {
            Cell* line = &(*this)(row, 0);
            for (int shift = -1; row > 0 && shift <= 1; ++shift)
                for (int c = std::max(-shift, 0); c < cols - std::max(shift, 0); ++c)
                    offer(line[c], line[c + shift - cols], shift ? diagonalStep : 1);
            for (int c = 1; c < cols; ++c)
                offer(line[c], line[c - 1], 1);
        }
        std::reverse(cells.begin(), cells.end());
    }
}

Territory::Territory(const Model& model)
{
    std::vector<Region> regions;
    std::vector<int> order;
    for (Pairs& matches : matchesOfPieces(model))
    {
        const int piece = static_cast<int>(regions.size());
        regions.emplace_back(evidenceFor(model, model.pieces[piece], std::move(matches)));
        if (regions.back().members.size() > 0)
            order.push_back(piece);
    }
    if (order.empty())
    {
        cells_ = Raster(1, 1, 0);
        valid_ = Mat::zeros(1, 1, CV_8U);
        return;
    }
    layOut(regions, model.kept.size());
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return model.pieces[a].sheet < model.pieces[b].sheet; });
    for (const int piece : order)
        claim(regions[piece], piece, isLayer(regions, piece));

    // What no piece reaches follows the nearest place that one does.
    if (regions.size() == 1)
        return;
    for (Cell& cell : cells_.cells)
        cell.distance = cell.distance < UNREACHED ? 0 : UNREACHED;
    cells_.spread();
}

void Territory::layOut(const std::vector<Region>& regions, int matches)
{
    Box box = regions[0].box;
    float spacing = UNREACHED;
    for (const Region& region : regions)
    {
        box = {std::min(box.left, region.box.left), std::min(box.top, region.box.top),
               std::max(box.right, region.box.right), std::max(box.bottom, region.box.bottom)};
        spacing = std::min(spacing, region.spacing);
    }
    const float width = box.right - box.left, height = box.bottom - box.top;
    const float most = static_cast<float>(std::min(std::max(matches, SMALL_RASTER), LARGE_RASTER));
    // Far from the origin, floats must still tell the cells apart.
    const float rounding = 4 * FLT_EPSILON * std::max({-box.left, -box.top, box.right, box.bottom});
    const float side =
        std::max({std::min(CELL_SPACINGS * spacing, CELL_DIAGONALS * diagonal(box)),
                  std::sqrt(width * height / most), (width + height) / most, rounding});
    cellsPerUnit_ = 1 / side;
    corner_ = Point2f(box.left - 1.5f * side, box.top - 1.5f * side);
    cells_ = Raster(cvCeil(height / side) + 4, cvCeil(width / side) + 4, 0);
    valid_ = Mat::zeros(cells_.rows, cells_.cols, CV_8U);
}

//! Tells whether most matches of a piece lie among those of stronger ones, as those of a second
//! copy or a reflection do. Following the nearest match would then give a patchwork.
bool Territory::isLayer(const std::vector<Region>& regions, int piece) const
{
    const PairSpan members = regions[piece].members.span();
    int among = 0;
    for (int i = 0; i < members.size; ++i)
    {
        const Cell& cell = cells_(rowOf(members.y[i]), columnOf(members.x[i]));
        among += cell.distance <
                 AMONG_SPACINGS * std::min(regions[piece].spacing, regions[cell.piece].spacing);
    }
    return 2 * among > members.size;
}

//! The distance of some cells from the nearest match that the view misses. Empty without one.
Territory::Raster Territory::missesOf(const Region& region, const Rect& cells) const
{
    const PairSpan misses = region.misses.span();
    if (misses.size == 0)
        return Raster();
    Raster missed(cells.height, cells.width, 0);
    for (int i = 0; i < misses.size; ++i)
    {
        const Point cell(columnOf(misses.x[i]), rowOf(misses.y[i]));
        if (cells.contains(cell))
            missed(cell.y - cells.y, cell.x - cells.x).distance = 0;
    }
    missed.spread();
    return missed;
}

//! Takes the cells within reach to which this piece is the nearest. A layer takes only free cells,
//! and only where it has matches in them.
void Territory::claim(const Region& region, int piece, bool layer)
{
    const int left = columnOf(region.box.left), top = rowOf(region.box.top);
    Raster nearest(rowOf(region.box.bottom) - top + 1, columnOf(region.box.right) - left + 1,
                   piece);
    const PairSpan members = region.members.span();
    int seeds = 0;
    for (int i = 0; i < members.size; ++i)
    {
        const int row = rowOf(members.y[i]), column = columnOf(members.x[i]);
        if (layer && cells_(row, column).distance < UNREACHED)
            continue;
        nearest(row - top, column - left).distance = 0;
        ++seeds;
    }
    if (layer && static_cast<float>(seeds) < FREE_SHARE * static_cast<float>(members.size))
        return;

    const float side = 1 / cellsPerUnit_;
    Raster outside = nearest;
    for (int row = 0; row < nearest.rows; ++row)
    {
        const Vec2f inside =
            crossings(region.hull, corner_.y + (static_cast<float>(top + row) + 0.5f) * side);
        const int last = std::min(columnOf(inside[1]) - left, nearest.cols - 1);
        for (int column = std::max(columnOf(inside[0]) - left, 0); column <= last; ++column)
            outside(row, column).distance = 0;
    }
    nearest.spread();
    outside.spread();
    const Raster missed = missesOf(region, Rect(left, top, nearest.cols, nearest.rows));

    for (int row = 0; row < nearest.rows; ++row)
        for (int column = 0; column < nearest.cols; ++column)
        {
            const float gap = side * nearest(row, column).distance;
            const float beyond = side * outside(row, column).distance;
            const float distance =
                gap + (OUTSIDE_FACTOR - 1) * std::max(beyond - RIM_SPACINGS * region.spacing, 0.f);
            Cell& cell = cells_(top + row, left + column);
            if (distance <= region.reach && distance < cell.distance &&
                (!layer || cell.distance == UNREACHED))
                cell = {distance, piece};
            valid_(top + row, left + column) |=
                gap + (OUTSIDE_FACTOR - 1) * beyond <= region.reach &&
                (missed.cells.empty() || gap < side * missed(row, column).distance);
        }
}

} // namespace svmcv
} // namespace cv
