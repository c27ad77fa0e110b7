// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "../base/cholesky.hpp"
#include "../base/curve.hpp"
#include "../base/parallel.hpp"
#include "../geometry/answer.hpp"
#include "transform.hpp"

#include <tuple>

namespace cv {
namespace svmcv {
namespace {

//! The matches are averaged in at most this many groups. The time grows with its cube.
const int MAX_GROUPS = 96;

//! The true map, as a free affine one plus a Gaussian process (Rasmussen and Williams, 2006, 2.2).
struct Process
{
    //! In units of a match's variance.
    double covarianceOf(const Point2d& p, const Point2d& q) const
    {
        return power / std::sqrt(1 + (p - q).dot(p - q) / square(length)) + square(span) +
               (p - centre).dot(q - centre);
    }

    //! Factorises the groups' covariance beside their errors and their covariances with the points.
    double whiten(const std::vector<Anchor>& groups, const PairSpan& points, Mat1d& rows) const
    {
        const int size = static_cast<int>(groups.size());
        rows.create(size, size + 2 + points.size);
        for (int i = 0; i < size; ++i)
        {
            for (int j = i; j < size; ++j)
                rows(i, j) = covarianceOf(groups[i].place, groups[j].place);
            rows(i, i) += 1 / groups[i].weight;
            std::copy_n(Vec2f(groups[i].error).val, 2, rows[i] + size);
            for (int k = 0; k < points.size; ++k)
                rows(i, size + 2 + k) = covarianceOf(groups[i].place, {points.x[k], points.y[k]});
        }
        return factorise(rows[0], size, rows.cols);
    }

    //! Takes the length and the power of the highest marginal likelihood. Returns the variance of
    //! the noise. `scatter` is the sum of the squared errors within the groups.
    double fit(const std::vector<Anchor>& bends, double scatter, int matches)
    {
        const double freedom = std::max(2 * matches - 8, 1);
        double least = HUGE_VAL, noise2 = HUGE_VAL;
        Process next = *this;
        Mat1d rows;
        for (int octave = 0; octave < 5; ++octave)
        {
            next.length = std::ldexp(span, -octave);
            next.power = 1. / matches;
            for (double loss = 0, low = DBL_MAX; loss < low + 1 && next.power < 1e9;
                 next.power *= 4)
            {
                loss = next.whiten(bends, PairSpan(), rows);
                const double sum2 = scatter + norm(rows.colRange(rows.rows, rows.cols), NORM_L2SQR);
                low = std::min(low, loss += freedom / 2 * std::log(sum2));
                if (loss < least)
                    std::tie(least, noise2, *this) = std::make_tuple(loss, sum2 / freedom, next);
            }
        }
        return noise2;
    }

    Point2d centre;
    double span, length, power;
};

//! The expected squared errors of a piece's view, in working units: the uncertainty of the true
//! map, the error that shows in the view's residuals, and what they scatter beyond the usual.
std::vector<double> variancesOf(const Model& model, const Piece& piece, const PairSpan& matches,
                                const PairSpan& points)
{
    const View& view = piece.forward;
    const int kind = model.geometry.kind;
    const bool isMatrix =
        model.geometry.binding && kind != GEOMETRY_GENERAL && view.flat && !view.mesh;
    const int method = !isMatrix                   ? METHOD_HOMOGRAPHY
                       : kind == GEOMETRY_ROTATION ? METHOD_EUCLIDEAN
                                                   : model.method;
    Errors errors;
    errors.measure(view, matches);
    std::vector<double> variances =
        mapVariances(view.homography, method, matches, errors.error2.data(), points);
    if (isMatrix)
        return variances;

    const auto members = groupNeighbours(matches, divUp(matches.size, MAX_GROUPS));
    const int size = static_cast<int>(members.size());
    std::vector<int> groupOf(matches.size);
    for (int g = 0; g < size; ++g)
        for (const int i : members[g])
            groupOf[i] = g;
    std::vector<Anchor> groups;
    errors.weight.assign(matches.size, 1);
    average(
        matches, errors, size, [&](int i) { return groupOf[i]; }, groups);
    std::vector<double> scatters(size, square(LEAST_NOISE));
    for (int i = 0; i < matches.size; ++i)
        scatters[groupOf[i]] +=
            square(norm(Point2f(errors.u[i], errors.v[i]) - groups[groupOf[i]].error));

    const Pairs samples = samplesOf(groups, view);
    errors.measure(view.homography, samples.span());
    std::vector<Anchor> bends = groups;
    for (int g = 0; g < size; ++g)
        bends[g].error = Point2f(errors.u[g], errors.v[g]);
    Process process = {bends[size / 2].place, diagonal(boundsOf(matches)) + SAME_CORNER, 1, 0};
    const double noise2 = process.fit(bends, sum(scatters)[0], matches.size);
    for (int g = 0; g < size; ++g)
        scatters[g] = (scatters[g] + 2 * noise2) / groups[g].weight;
    // Around a rough view the matches scatter because their depths do.
    const double usual = piece.rough ? view.tolerance.noise2 : median(scatters);

    const auto predict = [&](const Range& block, int) {
        Mat1d rows;
        process.whiten(groups, slice(points, block.start, block.size()), rows);
        for (int k = block.start, column = size + 2; k < block.end; ++k, ++column)
        {
            Vec3d sums; // the mean error along u and v, and the variance that the groups explain
            for (int g = 0; g < size; ++g)
                sums += Vec3d(rows(g, size), rows(g, size + 1), rows(g, column)) * rows(g, column);
            const Point2f p(points.x[k], points.y[k]);
            const double posterior = 2 * noise2 * (process.covarianceOf(p, p) - sums[2]);
            // One crease makes the process unsure everywhere, but a view is about as sure as the
            // mean of the nearest group, out to half the spacing of the groups.
            const int g = std::max(nearestSource(samples.span(), p.x, p.y), 0);
            const double spacings2 = square(norm(p - groups[g].place) / process.span) * 2 * size;
            const double local = 3 * scatters[g] / groups[g].weight * (1 + square(2 * spacings2));
            // Detail that curves within a group rests on a few matches, and shares their noise.
            const Point2f c = groups[g].place, q = 2 * c - p;
            const Mesh* mesh = view.mesh.get();
            const double curve =
                mesh ? norm(mesh->at(p.x, p.y) + mesh->at(q.x, q.y) - 2 * mesh->at(c.x, c.y)) : 0;
            variances[k] = std::max(std::min(posterior, local), variances[k]) + square(sums[0]) +
                           square(sums[1]) + std::max(scatters[g] - 2 * usual, 0.) +
                           std::min(square(curve / 2), scatters[g]);
        }
    };
    forEachBlock(points.size, predict, {4 * MAX_GROUPS, 2});
    return variances;
}

} // namespace

Mat1f predictDeviations(const Model& model, const Territory* territory, const PointList& points)
{
    Mat1f deviations(points.size(), 1, HUGE_VALF);
    if (!model.hasDeviations || model.pieces.empty())
        return deviations;
    const Pairs all = sourcesOf(model.frame1, points, Range(0, points.size()));
    const Buckets rows = sortByPiece(model, territory, all.span());
    const Rows kept = rowsOfPieces(model);
    Pairs own;
    for (int p = 0; p < static_cast<int>(kept.size()); ++p)
    {
        if (rows.sizeOf(p) == 0 || kept[p].empty())
            continue;
        own.gather(all.span(), rows.of(p), rows.sizeOf(p));
        const std::vector<double> variances = variancesOf(
            model, model.pieces[p], Pairs(model.kept.span(), kept[p]).span(), own.span());
        for (int k = 0; k < own.size(); ++k)
            if (isFinite(points[rows.of(p)[k]]))
                deviations(rows.of(p)[k]) =
                    finite<float>(std::fmin(std::sqrt(variances[k]) * model.frame2.unit, DBL_MAX));
    }
    return deviations;
}

} // namespace svmcv
} // namespace cv
