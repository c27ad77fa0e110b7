// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "deviations.hpp"

#include "../base/anchors.hpp"
#include "../base/cholesky.hpp"
#include "../base/curve.hpp"
#include "../base/parallel.hpp"
#include "../base/sampling.hpp"
#include "../geometry/covariance.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The matches are averaged in at most this many groups. The time grows with its cube.
const int MAX_GROUPS = 96;

//! The true map as an affine one plus a Gaussian process, whose length and power are those of the
//! highest marginal likelihood (Rasmussen and Williams, 2006, 2.2 and 5.4). A view errs by the
//! process's uncertainty, and by what the process finds in the view's residuals.
class Posterior
{
public:
    Posterior(const View& view, const PairSpan& matches)
    {
        const auto groups = groupNeighbours(matches, divUp(matches.size, MAX_GROUPS));
        std::vector<int> groupOf(matches.size);
        for (size_t g = 0; g < groups.size(); ++g)
            for (const int i : groups[g])
                groupOf[i] = static_cast<int>(g);
        Errors errors;
        errors.measure(view, matches);
        errors.weight.assign(matches.size, 1);
        size_ = static_cast<int>(groups.size());
        average(
            matches, errors, size_, [&](int i) { return groupOf[i]; }, anchors_);
        scatters_.assign(size_, 2 * square(LEAST_NOISE));
        for (int i = 0; i < matches.size; ++i)
            scatters_[groupOf[i]] +=
                square(norm(Point2f(errors.u[i], errors.v[i]) - anchors_[groupOf[i]].error));
        const double scatter = std::accumulate(scatters_.begin(), scatters_.end(), 0.);
        samples_ = samplesOf(anchors_, view);
        bends_.measure(view.homography, samples_.span());
        const Box box = boundsOf(matches);
        centre_ = Point2d(box.left + box.right, box.top + box.bottom) / 2;
        span_ = diagonal(box) + SAME_CORNER;

        const double freedom = std::max(2 * matches.size - 8, 1);
        double least = HUGE_VAL;
        Vec3d best(1, 0, HUGE_VAL);
        std::vector<double> rows;
        for (int octave = 0; octave < 5; ++octave)
            for (double last = DBL_MAX, power = 1. / matches.size; power < 1e9; power *= 4)
            {
                kernel_ = Vec3d(std::ldexp(span_, -octave), power, 0);
                const double logDeterminant = whiten(PairSpan(), rows);
                double sum2 = scatter;
                for (int i = 0, at = size_; i < size_; ++i, at += size_ + 4)
                    sum2 += square(rows[at]) + square(rows[at + 1]);
                const double loss = logDeterminant + freedom / 2 * std::log(sum2);
                if (loss < least)
                    best = Vec3d(kernel_[0], power, sum2 / freedom);
                least = std::min(least, loss);
                if (!(loss < last + 1))
                    break;
                last = std::min(last, loss);
            }
        kernel_ = best;
        for (int g = 0; g < size_; ++g)
            scatters_[g] = (scatters_[g] + 2 * kernel_[2]) / anchors_[g].weight;
        usualScatter_ = median(scatters_);
    }

    //! Each variance comes as that of a homography, and leaves as the expected squared error.
    void predict(const PairSpan& points, double* variances) const
    {
        std::vector<double> rows;
        whiten(points, rows);
        std::vector<Vec3d> sums(points.size);
        const double* row = rows.data() + size_;
        for (int i = 0; i < size_; ++i, row += size_ + 4 + points.size)
            for (int k = 0; k < points.size; ++k)
                sums[k] += Vec3d(row[2], row[3], row[4 + k]) * row[4 + k];
        for (int k = 0; k < points.size; ++k)
        {
            const Point2d point(points.x[k], points.y[k]);
            const double variance = 2 * kernel_[2] * (covarianceOf(point, point) - sums[k][2]);
            // Near a group, its own scatter tells more than a process that is alike everywhere.
            const int g = std::max(nearestSource(samples_.span(), points.x[k], points.y[k]), 0);
            const double t = square(norm(point - Point2d(anchors_[g].place)) / span_) * size_;
            const double local = scatters_[g] / anchors_[g].weight * (3 + 32 * t * t);
            variances[k] = std::max(std::min(variance, local), variances[k]) + square(sums[k][0]) +
                           square(sums[k][1]) + std::max(scatters_[g] - 2 * usualScatter_, 0.);
        }
    }

private:
    //! In units of a match's noise. The affine part is as good as free.
    double covarianceOf(const Point2d& p, const Point2d& q) const
    {
        return kernel_[1] / std::sqrt(1 + (p - q).dot(p - q) / square(kernel_[0])) + square(span_) +
               (p - centre_).dot(q - centre_);
    }

    //! Factorises the groups' covariance beside their bends, their residuals, and their
    //! covariances with the points.
    double whiten(const PairSpan& points, std::vector<double>& rows) const
    {
        const int width = size_ + 4 + points.size;
        rows.resize(static_cast<size_t>(size_) * width);
        double* row = rows.data();
        for (int i = 0; i < size_; ++i, row += width)
        {
            const Anchor& group = anchors_[i];
            for (int j = i; j < size_; ++j)
                row[j] = covarianceOf(group.place, anchors_[j].place);
            row[i] += 1 / group.weight;
            std::copy_n(Vec4d(bends_.u[i], bends_.v[i], group.error.x, group.error.y).val, 4,
                        row + size_);
            for (int k = 0; k < points.size; ++k)
                row[size_ + 4 + k] = covarianceOf(group.place, Point2d(points.x[k], points.y[k]));
        }
        return factorise(rows.data(), size_, width);
    }

    int size_;
    std::vector<Anchor> anchors_;
    Pairs samples_;
    std::vector<double> scatters_; //!< the variance of the residuals in each group
    double usualScatter_;
    Errors bends_; //!< from the view's homography to the groups' targets
    Point2d centre_;
    double span_;
    Vec3d kernel_; //!< its length, its power, and the variance of the noise
};

//! The expected squared errors of a piece's view, in working units.
std::vector<double> variancesOf(const Model& model, const Piece& piece, const PairSpan& matches,
                                const PairSpan& points)
{
    const View& view = piece.forward;
    const TwoViewGeometry& geometry = model.geometry;
    const bool isMatrix =
        geometry.binding && geometry.kind != GEOMETRY_GENERAL && view.flat && !view.mesh;
    const int method = isMatrix ? model.method : METHOD_HOMOGRAPHY;
    const int parameters =
        method == METHOD_TRANSLATION                                                     ? 2
        : method == METHOD_EUCLIDEAN || (isMatrix && geometry.kind == GEOMETRY_ROTATION) ? 3
        : method == METHOD_SIMILARITY                                                    ? 4
        : method == METHOD_AFFINE                                                        ? 6
                                                                                         : 8;
    // The matches with the view's residuals about its homography, so that no bend counts as noise.
    Errors errors, bends;
    errors.measure(view, matches);
    bends.measure(view.homography, matches);
    Pairs flat(matches);
    for (int i = 0; i < matches.size; ++i)
    {
        flat.u()[i] += errors.u[i] - bends.u[i];
        flat.v()[i] += errors.v[i] - bends.v[i];
    }
    std::vector<double> variances = mapVariances(view.homography, parameters, flat.span(), points);
    if (isMatrix)
        return variances;
    const Posterior posterior(view, matches);
    const auto predict = [&](const Range& block, int) {
        posterior.predict(slice(points, block.start, block.size()), &variances[block.start]);
    };
    forEachBlock(points.size, predict, {4 * MAX_GROUPS, 2});
    return variances;
}

} // namespace

Mat1f predictDeviations(const Model& model, const Territory* territory, const PointList& points)
{
    Mat1f deviations(points.size(), 1, HUGE_VALF);
    const std::vector<Pairs> matches = matchesOfPieces(model);
    std::vector<std::vector<int>> rows(matches.size());
    Pairs all;
    all.resize(points.size());
    for (int i = 0; i < points.size() && model.hasDeviations && !rows.empty(); ++i)
        if (isFinite(points[i]))
        {
            const Point2f p = model.frame1.toWorking(points[i]);
            all.set(i, p.x, p.y, 0, 0);
            rows[territory ? territory->piece(territory->grid().rowOf(p.y),
                                              territory->grid().columnOf(p.x))
                           : 0]
                .push_back(i);
        }
    for (size_t p = 0; p < rows.size(); ++p)
    {
        if (rows[p].empty() || matches[p].size() == 0)
            continue;
        const std::vector<double> variances = variancesOf(model, model.pieces[p], matches[p].span(),
                                                          Pairs(all.span(), rows[p]).span());
        for (size_t k = 0; k < variances.size(); ++k)
        {
            const double deviation = std::sqrt(variances[k]) * model.frame2.unit;
            deviations(rows[p][k]) =
                deviation < FLT_MAX ? static_cast<float>(deviation) : HUGE_VALF;
        }
    }
    return deviations;
}

} // namespace svmcv
} // namespace cv
