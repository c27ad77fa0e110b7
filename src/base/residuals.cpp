// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "residuals.hpp"

#include "grid.hpp"
#include "homography.hpp"
#include "pairs.hpp"
#include "parallel.hpp"
#include "view.hpp"

namespace cv {
namespace svmcv {
namespace {

//! With more pieces than this, it pays to sort the matches into cells, this many at a time.
const size_t MANY_PIECES = 200;
const Blocks SORTED_BLOCKS = {1 << 17, 2};

//! Fewer matches in a cell are quicker to measure one by one.
const int MIN_CELL_SIZE = 3;

//! A cell's number along each axis has 16 bits, and this one lies at the origin.
const float MIDDLE_CELL = 1 << 15;

//! The kernels hold a homography's denominator at a little under this.
const float LEAST_DENOMINATOR = 0.03f;

struct Views
{
    const std::vector<Piece>& pieces;
    const Frame &frame1, &frame2;
};

//! The least squared error of each match under the forward views, and under the backward ones.
class LeastErrors
{
public:
    explicit LeastErrors(const PairSpan& pairs) : pairs_(pairs)
    {
        for (std::vector<float>& least2 : least2_)
            least2.assign(pairs.size, HUGE_VALF);
    }

    void offer(const View& view, bool backward, int first, int count)
    {
        const PairSpan some = slice(pairs_, first, count);
        errors_.measure(view, backward ? swapped(some) : some);
        float* least2 = &least2_[backward][first];
        const float* error2 = errors_.error2.data();
        for (int i = 0; i < count; ++i)
            least2[i] = std::min(least2[i], error2[i]);
    }

    float residual(int i, const Views& views) const
    {
        return std::min(residualOf(least2_[0][i], views.frame2),
                        residualOf(least2_[1][i], views.frame1));
    }

private:
    PairSpan pairs_;
    std::vector<float> least2_[2];
    Errors errors_;
};

void tryEveryView(const PairSpan& pairs, const Views& views, float* residuals)
{
    forEachBlock(pairs.size, [&](const Range& block, int) {
        LeastErrors least(slice(pairs, block.start, block.size()));
        for (const Piece& piece : views.pieces)
        {
            least.offer(piece.forward, false, 0, block.size());
            least.offer(piece.backward(), true, 0, block.size());
        }
        for (int i = 0; i < block.size(); ++i)
            residuals[block.start + i] = least.residual(i, views);
    });
}

//! The furthest that a view can stray from its homography, since no basis function exceeds 1.
double largestBend(const View& view)
{
    const PairSpan anchors = view.anchors.span();
    double sum = norm(view.bias) + (view.mesh ? 2 * norm(view.mesh->offsets, NORM_INF) : 0);
    for (int i = 0; !view.flat && i < anchors.size; ++i)
        sum += norm(Point2f(anchors.u[i], anchors.v[i]));
    return sum;
}

//! A bound on how much a homography stretches any line in a box. Its derivative times its
//! denominator is affine in the image of a point, so the norm of that is largest at a corner.
double largestStretch(const Matx33f& h, const Box& box)
{
    double most = 0, least = DBL_MAX;
    for (const float x : {box.left, box.right})
        for (const float y : {box.top, box.bottom})
        {
            const double w = h(2, 0) * x + h(2, 1) * y + h(2, 2);
            if (!(w >= LEAST_DENOMINATOR))
                return HUGE_VAL;
            const Matx22d a = Matx22d(jacobian(h, Point2f(x, y))) * w;
            most = std::max(most, (norm(Vec2d(a(0, 0) + a(1, 1), a(1, 0) - a(0, 1))) +
                                   norm(Vec2d(a(0, 0) - a(1, 1), a(1, 0) + a(0, 1)))) /
                                      2);
            least = std::min(least, w);
        }
    return most / least;
}

//! Matches in the cells of a grid on their four coordinates. Right matches crowd into few cells,
//! and one prediction tells whether a view comes near any match of a cell.
class MatchCells
{
public:
    //! Lone matches are left out.
    MatchCells(const PairSpan& pairs, const Vec2f& sides) : sides_(sides)
    {
        // A match beyond the grid joins the cell that follows all others.
        KeyTable table(pairs.size);
        std::vector<int> cellOf(pairs.size, pairs.size);
        centres_.resize(pairs.size);
        for (int i = 0; i < pairs.size; ++i)
        {
            Vec4f centre(pairs.x[i], pairs.y[i], pairs.u[i], pairs.v[i]);
            uint64 key = 0;
            if (snap(centre, key))
                centres_.set(cellOf[i] = table.add(key), centre[0], centre[1], centre[2],
                             centre[3]);
        }
        const Buckets cells(pairs.size, pairs.size + 1, [&](int i) { return cellOf[i]; });
        const std::vector<int> crowded =
            listWhere(table.size(), [&](int cell) { return cells.sizeOf(cell) >= MIN_CELL_SIZE; });
        starts_.assign(1, 0);
        for (const int cell : crowded)
        {
            rows.insert(rows.end(), cells.of(cell), cells.of(cell + 1));
            starts_.push_back(static_cast<int>(rows.size()));
        }
        centres_ = Pairs(centres_.span(), crowded);
        sorted = Pairs(pairs, rows);
        const PairSpan all = centres_.span();
        boxes_[0] = inflated(boundsOf(all), sides[0]);
        boxes_[1] = inflated(boundsOf(swapped(all)), sides[1]);
    }

    //! Measures every match that is within `reach` of the view, and some more.
    void offer(const View& view, bool backward, double reach, LeastErrors& least)
    {
        // Half a cell's diagonal, with a margin for rounding.
        const double half = 0.72;
        const double radius =
            reach + largestBend(view) + half * sides_[!backward] +
            half * sides_[backward] * largestStretch(view.homography, boxes_[backward]);
        if (!(radius < MIDDLE_CELL * sides_[!backward]))
            return least.offer(view, backward, 0, sorted.size());
        int inBox = 0, *nearby = roomFor(nearby_, centres_.size());
        const int count = kernels().selectNear(
            backward ? swapped(centres_.span()) : centres_.span(), boxes_[backward],
            view.homography.val, static_cast<float>(square(radius)), nearby, &inBox);
        for (int k = 0; k < count; ++k)
            least.offer(view, backward, starts_[nearby[k]],
                        starts_[nearby[k] + 1] - starts_[nearby[k]]);
    }

    Pairs sorted;
    std::vector<int> rows; //!< of those in the input

private:
    //! Moves a match to the centre of its cell. False if it lies beyond the grid.
    bool snap(Vec4f& match, uint64& key) const
    {
        for (int axis = 0; axis < 4; ++axis)
        {
            const float side = sides_[axis / 2], place = match[axis] / side + MIDDLE_CELL;
            if (!(place >= 0 && place < 2 * MIDDLE_CELL))
                return false;
            const int cell = static_cast<int>(place);
            key = key << 16 | static_cast<uint64>(cell);
            match[axis] = (static_cast<float>(cell) + 0.5f - MIDDLE_CELL) * side;
        }
        return true;
    }

    Vec2f sides_; //!< in each image
    Box boxes_[2];
    Pairs centres_;
    std::vector<int> starts_, nearby_;
};

//! Gives the results of tryEveryView(), to which it leaves the matches that no view comes near.
void tryNearViews(const PairSpan& pairs, const Views& views, float* residuals)
{
    // Each image has about a cell for each piece.
    const auto sideOf = [&](const Frame& frame) {
        return clamped(std::sqrt(frame.extent.area() / static_cast<float>(views.pieces.size())), 1,
                       1e9f);
    };
    const Vec2f sides(sideOf(views.frame1), sideOf(views.frame2));
    const double reach = std::min(sides[0] * views.frame1.unit, sides[1] * views.frame2.unit) / 2;
    MatchCells cells(pairs, sides);
    LeastErrors least(cells.sorted.span());
    for (size_t p = 0; p < views.pieces.size() && !cells.rows.empty(); ++p)
    {
        cells.offer(views.pieces[p].forward, false, reach / views.frame2.unit, least);
        cells.offer(views.pieces[p].backward(), true, reach / views.frame1.unit, least);
    }
    std::fill_n(residuals, pairs.size, HUGE_VALF);
    for (int k = 0; k < cells.sorted.size(); ++k)
        residuals[cells.rows[k]] = least.residual(k, views);

    const std::vector<int> rows =
        listWhere(pairs.size, [&](int i) { return !(residuals[i] < reach); });
    std::vector<float> others(rows.size());
    tryEveryView(Pairs(pairs, rows).span(), views, others.data());
    for (size_t k = 0; k < rows.size(); ++k)
        residuals[rows[k]] = others[k];
}

} // namespace

void measureResiduals(const PairSpan& pairs, const std::vector<Piece>& pieces, const Frame& frame1,
                      const Frame& frame2, float* residuals)
{
    const Views views = {pieces, frame1, frame2};
    if (pieces.size() <= MANY_PIECES)
        return tryEveryView(pairs, views, residuals);
    const auto measure = [&](const Range& block, int) {
        tryNearViews(slice(pairs, block.start, block.size()), views, residuals + block.start);
    };
    forEachBlock(pairs.size, measure, SORTED_BLOCKS);
}

} // namespace svmcv
} // namespace cv
