// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "model.hpp"

#include "grid.hpp"
#include "homography.hpp"
#include "parallel.hpp"

namespace cv {
namespace svmcv {
namespace {

//! With more pieces than this, it pays to sort the matches into cells, this many at a time.
const size_t MANY_PIECES = 200;
const Blocks SORTED_BLOCKS = {1 << 17, 2};

//! Fewer matches in a cell are quicker to measure one by one.
const int MIN_CELL_SIZE = 3;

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
            if (!(w >= MIN_DENOMINATOR))
                return HUGE_VAL;
            const Matx22d a = Matx22d(jacobian(h, Point2f(x, y))) * w;
            most = std::max(most, (norm(Vec2d(a(0, 0) + a(1, 1), a(1, 0) - a(0, 1))) +
                                   norm(Vec2d(a(0, 0) - a(1, 1), a(1, 0) + a(0, 1)))) /
                                      2);
            least = std::min(least, w);
        }
    return most / least;
}

//! Sorts the matches by their cell in the grids of both images, and gives each such pair of cells a
//! number and its centres. The matches beyond the grids get the last key of all.
Buckets sortIntoCells(const PairSpan& pairs, const Grid* grids, Pairs& centres)
{
    KeyTable table(pairs.size);
    std::vector<int> cellOf(pairs.size, pairs.size);
    centres.resize(pairs.size);
    for (int i = 0; i < pairs.size; ++i)
    {
        const Point2f p(pairs.x[i], pairs.y[i]), q(pairs.u[i], pairs.v[i]);
        const int first = grids[0].cellOf(p), second = grids[1].cellOf(q);
        const Point2f a = grids[0].centre(first), b = grids[1].centre(second);
        if ((p - a).dot(p - a) <= square(grids[0].side()) / 2 &&
            (q - b).dot(q - b) <= square(grids[1].side()) / 2)
            centres.set(cellOf[i] = table.add(KeyTable::keyOf(first, second)), a.x, a.y, b.x, b.y);
    }
    centres.resize(table.size());
    return Buckets(pairs.size, pairs.size + 1, [&](int i) { return cellOf[i]; });
}

//! Gives the results of tryEveryView(), to which it leaves the matches that no view comes near.
//! Right matches crowd into few cells, and one prediction tells whether a view comes near any match
//! of a cell.
void tryNearViews(const PairSpan& pairs, const Views& views, float* residuals)
{
    // Each image has about a cell for each piece, and its grid is twice as wide as its extent.
    const Grid grids[] = {Grid::around(views.frame1.extent * 2.f, 4 * views.pieces.size()),
                          Grid::around(views.frame2.extent * 2.f, 4 * views.pieces.size())};
    const double units[] = {views.frame1.unit, views.frame2.unit};
    const double reach = std::min(grids[0].side() * units[0], grids[1].side() * units[1]) / 2;
    Pairs all;
    const Buckets cells = sortIntoCells(pairs, grids, all);
    const std::vector<int> crowded =
        listWhere(all.size(), [&](int cell) { return cells.sizeOf(cell) >= MIN_CELL_SIZE; });
    const Pairs centres(all.span(), crowded), sorted(pairs, cells.order);

    LeastErrors least(sorted.span());
    std::vector<int> nearby(crowded.size() + PADDING);
    for (int from = 0, to = 1; from < 2; ++from, --to)
    {
        const PairSpan probes = from ? swapped(centres.span()) : centres.span();
        const Box box = inflated(boundsOf(probes), grids[from].side());
        for (const Piece& piece : views.pieces)
        {
            const View& view = from ? piece.backward() : piece.forward;
            // A match lies within half a diagonal of its centre, in each image.
            const double sides =
                grids[to].side() + grids[from].side() * largestStretch(view.homography, box);
            const double radius = reach / units[to] + largestBend(view) + sides / std::sqrt(2.0);
            int inBox = 0;
            const int count =
                kernels().selectNear(probes, box, view.homography.val,
                                     square(finite<float>(radius)), nearby.data(), &inBox);
            if (count == probes.size)
                least.offer(view, from, 0, cells.starts[all.size()]);
            for (int k = 0; k < count && count < probes.size; ++k)
                least.offer(view, from, cells.starts[crowded[nearby[k]]],
                            cells.sizeOf(crowded[nearby[k]]));
        }
    }
    std::fill_n(residuals, pairs.size, HUGE_VALF);
    for (const int cell : crowded)
        for (int k = cells.starts[cell]; k < cells.starts[cell + 1]; ++k)
            residuals[cells.order[k]] = least.residual(k, views);

    const std::vector<int> rows = listWhere(pairs.size, [&](int i) {
        return !(residuals[i] < boundOf(reach, std::max(units[0], units[1])));
    });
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
