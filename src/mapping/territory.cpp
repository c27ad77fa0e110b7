// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "transform.hpp"

#include "../base/curve.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Quickhull: appends `from`, and the corners beyond the edge from there to `to`. Reorders points.
void appendCorners(Point2f from, Point2f to, Point2f* first, Point2f* last,
                   std::vector<Point2f>& hull)
{
    const Point2d start = from, edge = Point2d(to) - start;
    Point2f corner;
    double furthest = 0;
    Point2f* beyond = first;
    for (Point2f* point = first; point != last; ++point)
    {
        const double height = (Point2d(*point) - start).cross(edge);
        if (height > furthest && *point != to)
        {
            furthest = height;
            corner = *point;
        }
        std::swap(*point, *beyond);
        beyond += height > 0;
    }
    if (furthest == 0)
        return hull.push_back(from);
    appendCorners(from, corner, first, beyond, hull);
    appendCorners(corner, to, first, beyond, hull);
}

//! A view is judged on groups of at most this many neighbours: it hits single ones by chance.
const int GROUP_SIZE = 12;

//! A place is near a match within this many spacings. That holds for four in five places among even
//! matches, and for an object's edge beyond their hull, which it contests with the background.
const float NEAR_SPACINGS = 0.75f;

//! A match supports the places within twice that: even matches leave one place in a thousand
//! beyond. Features come in clumps, so the reach is at least this share of the piece's width, over
//! which a view changes little.
const float REACH_SHARE = 1.f / 12;

//! The part of a distance that lies outside the hull of a piece's matches counts this many times.
const float OUTSIDE_FACTOR = 3;

//! A layer counts if this share of its matches is beyond the reach of stronger pieces. Fewer are in
//! the chance gaps between their matches.
const float FREE_SHARE = 0.2f;

//! A cell is at most this share of the finest spacing, and of the diagonal.
const float CELL_SPACINGS = 0.25f;
const float CELL_DIAGONALS = 1.f / 128;

//! Where a horizontal line enters and leaves a convex polygon. Empty if the first is the greater.
Vec2f crossings(const std::vector<Point2f>& hull, float y)
{
    Vec2f span(HUGE_VALF, -HUGE_VALF);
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

float memberLimit2(const View& view)
{
    return square(DRIFT_RADII) * squaredRadius(view.tolerance, 0);
}

//! A sheet may take the scatter of its depths for noise. Its neighbours' errors then differ along
//! their epipolar line, by far more than across it. Returns the variance across, or else 0.
float noise2AcrossDepths(const View& view, const PairSpan& matches)
{
    if (matches.size == 0 || view.tolerance.noise2 < square(DETECTOR_NOISE))
        return 0;
    Errors errors;
    errors.measure(view, matches);
    std::vector<float> along, across;
    for (const std::vector<int>& group : groupNeighbours(matches, GROUP_SIZE))
    {
        Matx22f sum;
        for (size_t k = 1; k < group.size(); ++k)
        {
            const int i = group[k - 1], j = group[k];
            const Vec2f step(errors.u[j] - errors.u[i], errors.v[j] - errors.v[i]);
            sum += step * step.t() / static_cast<float>(2 * (group.size() - 1));
        }
        const float radius = std::hypot((sum(0, 0) - sum(1, 1)) / 2, sum(0, 1));
        along.push_back((sum(0, 0) + sum(1, 1)) / 2 + radius);
        across.push_back(along.back() - 2 * radius);
    }
    const float noise2 = std::max(median(across), square(LEAST_NOISE));
    const float most2 = std::max(square(TAIL_DEVIATIONS) * noise2, square(2 * DETECTOR_NOISE));
    return median(along) > most2 ? noise2 : 0;
}

} // namespace

std::vector<Point2f> hullOf(const PairSpan& pairs)
{
    std::vector<Point2f> points(pairs.size), hull;
    if (points.empty())
        return hull;
    for (int i = 0; i < pairs.size; ++i)
        points[i] = Point2f(pairs.x[i], pairs.y[i]);
    const auto ends = std::minmax_element(points.begin(), points.end(), [](Point2f a, Point2f b) {
        return a.x < b.x || (a.x == b.x && a.y < b.y);
    });
    const Point2f left = *ends.first, right = *ends.second;
    appendCorners(right, left, points.data(), points.data() + pairs.size, hull);
    if (left != right)
        appendCorners(left, right, points.data(), points.data() + pairs.size, hull);
    return hull;
}

Rows rowsOfPieces(const Model& model)
{
    Rows rows(model.pieces.size());
    for (int k = 0; k < model.kept.size(); ++k)
        rows[model.keptPiece[k]].push_back(k);
    return rows;
}

Rows membersOfPieces(const Model& model)
{
    Rows rows = rowsOfPieces(model);
    if (model.geometry.kind != GEOMETRY_GENERAL && !model.seamless)
        return rows;
    Errors errors;
    for (size_t p = 0; p < rows.size(); ++p)
    {
        if (model.pieces[p].rough)
            continue;
        const View& view = model.pieces[p].forward;
        errors.measure(view, Pairs(model.kept.span(), rows[p]).span());
        const float limit2 = memberLimit2(view);
        size_t count = 0;
        for (size_t k = 0; k < rows[p].size(); ++k)
            if (errors.error2[k] <= limit2)
                rows[p][count++] = rows[p][k];
        rows[p].resize(count);
    }
    return rows;
}

//! The ground that the matches of one piece cover.
struct Territory::Region
{
    Region(const Piece& piece, const PairSpan& kept, const std::vector<int>& rows,
           const std::vector<int>& memberRows)
        : members(kept, memberRows)
    {
        const View& view = piece.forward;
        const float noise2 =
            piece.rough ? view.tolerance.noise2 : noise2AcrossDepths(view, members.span());
        if (noise2 > 0)
            separateMisses(view, Pairs(kept, rows).span(), true, square(TAIL_DEVIATIONS) * noise2);
        else if (memberRows.size() < rows.size())
            separateMisses(view, Pairs(kept, rows).span(), false, memberLimit2(view));
        hull = hullOf(members.span());
        if (hull.empty())
            return;
        double area = 0;
        for (size_t i = 2; i < hull.size(); ++i)
            area += (hull[i - 1] - hull[0]).cross(hull[i] - hull[0]) / 2;
        box = boundsOf(members.span());
        const float width = static_cast<float>(std::sqrt(std::abs(area)));
        const float count = static_cast<float>(members.size());
        spacing = std::max({width / std::sqrt(count), diagonal(box) / count, 1.f});
        reach = std::max(2 * NEAR_SPACINGS * spacing, REACH_SHARE * width);
        box = inflated(box, reach / OUTSIDE_FACTOR + NEAR_SPACINGS * spacing);
    }

    //! Among scattered depths, a view is right only where it predicts three in four matches. Any
    //! other may lie among the matches of copies, and misses only where it predicts none.
    void separateMisses(const View& view, const PairSpan& matches, bool scattered, float limit2)
    {
        Errors errors;
        errors.measure(view, matches);
        const auto predicted = [&](int i) { return errors.error2[i] <= limit2; };
        std::vector<int> hit, missed;
        for (const std::vector<int>& group : groupNeighbours(matches, GROUP_SIZE))
        {
            const size_t hits = std::count_if(group.begin(), group.end(), predicted);
            for (const int i : group)
                if (predicted(i) && (!scattered || 4 * hits > 3 * group.size()))
                    hit.push_back(i);
                else if (scattered || hits == 0)
                    missed.push_back(i);
        }
        members = Pairs(matches, hit);
        misses = Pairs(matches, missed);
    }

    Pairs members; //!< the matches that support the view
    Pairs misses;  //!< those around which it is known to be wrong
    std::vector<Point2f> hull;
    Box box = {HUGE_VALF, HUGE_VALF, -HUGE_VALF, -HUGE_VALF}; //!< around all that is within reach
    float spacing = HUGE_VALF, reach = 0;
};

Territory::Raster::Raster(Size size, int piece)
    : rows(size.height), cols(size.width), cells(size.area(), Cell{HUGE_VALF, piece})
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
    const Rows rows = rowsOfPieces(model), members = membersOfPieces(model);
    for (int piece = 0; piece < static_cast<int>(rows.size()); ++piece)
    {
        regions.emplace_back(model.pieces[piece], model.kept.span(), rows[piece], members[piece]);
        if (regions.back().members.size() > 0)
            order.push_back(piece);
    }
    if (order.empty())
        return;
    layOut(regions, model.kept.size());
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return model.pieces[a].sheet < model.pieces[b].sheet; });
    // Misses count against every piece: among scattered depths, a few equal ones form a layer.
    Raster missed = cells_;
    for (Region& region : regions)
        for (int i = 0; i < region.misses.size(); ++i)
            missed.cells[grid_.cellOf(region.misses.x()[i], region.misses.y()[i])].distance = 0;
    if (std::any_of(regions.begin(), regions.end(),
                    [](const Region& region) { return region.misses.size() > 0; }))
        missed.spread();
    for (const int piece : order)
        claim(regions[piece], piece, isLayer(regions, piece), missed);

    // What no piece reaches follows the nearest place that one does.
    if (regions.size() == 1)
        return;
    for (Cell& cell : cells_.cells)
        cell.distance = cell.distance < HUGE_VALF ? 0 : HUGE_VALF;
    cells_.spread();
}

void Territory::layOut(const std::vector<Region>& regions, int matches)
{
    Box box = regions[0].box;
    float spacing = HUGE_VALF;
    for (const Region& region : regions)
    {
        box = {std::min(box.left, region.box.left), std::min(box.top, region.box.top),
               std::max(box.right, region.box.right), std::max(box.bottom, region.box.bottom)};
        spacing = std::min(spacing, region.spacing);
    }
    const float width = box.right - box.left, height = box.bottom - box.top;
    const float most = static_cast<float>(std::max(matches, RASTER_CELLS));
    // Far from the origin, floats must still tell the cells apart.
    const float rounding = 4 * FLT_EPSILON * std::max({-box.left, -box.top, box.right, box.bottom});
    const float side =
        std::max({std::min(CELL_SPACINGS * spacing, CELL_DIAGONALS * diagonal(box)),
                  std::sqrt(width * height / most), (width + height) / most, rounding});
    grid_ = Grid(Point2f(box.left - 1.5f * side, box.top - 1.5f * side), Size2f(side, side),
                 Size(cvCeil(width / side) + 4, cvCeil(height / side) + 4));
    cells_ = Raster(Size(grid_.columns, grid_.rows));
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
        const Cell& cell = cells_.cells[grid_.cellOf(members.x[i], members.y[i])];
        among += cell.distance <
                 NEAR_SPACINGS * std::min(regions[piece].spacing, regions[cell.piece].spacing);
    }
    return 2 * among > members.size;
}

//! Takes the cells within reach to which this piece is the nearest. A layer takes only free cells,
//! and only where it has matches in them.
void Territory::claim(const Region& region, int piece, bool layer, const Raster& missed)
{
    const int left = grid_.columnOf(region.box.left), top = grid_.rowOf(region.box.top);
    const Point end(grid_.columnOf(region.box.right), grid_.rowOf(region.box.bottom));
    Raster nearest(Size(end.x - left + 1, end.y - top + 1), piece);
    const PairSpan members = region.members.span();
    int seeds = 0;
    for (int i = 0; i < members.size; ++i)
    {
        const int row = grid_.rowOf(members.y[i]), column = grid_.columnOf(members.x[i]);
        if (layer && cells_(row, column).distance < HUGE_VALF)
            continue;
        nearest(row - top, column - left).distance = 0;
        ++seeds;
    }
    if (layer && static_cast<float>(seeds) < FREE_SHARE * static_cast<float>(members.size))
        return;

    const float side = grid_.side();
    Raster outside = nearest;
    for (int row = 0; row < nearest.rows; ++row)
    {
        const Vec2f inside =
            crossings(region.hull, grid_.corner.y + (static_cast<float>(top + row) + 0.5f) * side);
        const int last = std::min(grid_.columnOf(inside[1]) - left, nearest.cols - 1);
        for (int column = std::max(grid_.columnOf(inside[0]) - left, 0); column <= last; ++column)
            outside(row, column).distance = 0;
    }
    nearest.spread();
    outside.spread();

    for (int row = 0; row < nearest.rows; ++row)
        for (int column = 0; column < nearest.cols; ++column)
        {
            const float gap = side * nearest(row, column).distance;
            const float beyond = side * outside(row, column).distance;
            const float distance =
                gap + (OUTSIDE_FACTOR - 1) * std::max(beyond - NEAR_SPACINGS * region.spacing, 0.f);
            Cell& cell = cells_(top + row, left + column);
            if (distance <= region.reach && distance < cell.distance &&
                (!layer || cell.distance == HUGE_VALF))
                cell = {distance, piece};
            valid_(top + row, left + column) |=
                gap + (OUTSIDE_FACTOR - 1) * beyond <= region.reach &&
                gap < side * missed(top + row, left + column).distance;
        }
}

} // namespace svmcv
} // namespace cv
