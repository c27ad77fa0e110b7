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
        // A longer kernel needs more power, so each search starts just below the best so far.
        for (int octave = 4; octave >= 0; --octave)
        {
            next.length = std::ldexp(span, -octave);
            next.power = std::max(power / 4, 1. / matches);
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

    //! For each point, the length of the mean of the groups' errors, and the variance.
    Mat_<Point2f> predict(const std::vector<Anchor>& groups, const PairSpan& points) const
    {
        Mat_<Point2f> posterior(points.size, 1);
        const auto predictBlock = [&](const Range& block, int) {
            Mat1d rows;
            whiten(groups, slice(points, block.start, block.size()), rows);
            for (int k = block.start, size = rows.rows, c = size + 2; k < block.end; ++k, ++c)
            {
                Vec3d sums; // the mean along u and v, and the variance that the groups explain
                for (int g = 0; g < size; ++g)
                    sums += Vec3d(rows(g, size), rows(g, size + 1), rows(g, c)) * rows(g, c);
                const Point2d p(points.x[k], points.y[k]);
                posterior(k) = Point2d(std::hypot(sums[0], sums[1]), covarianceOf(p, p) - sums[2]);
            }
        };
        forEachBlock(points.size, predictBlock, {4 * MAX_GROUPS, 2});
        return posterior;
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

    // The process is smooth, so it is interpolated if the points outnumber a lattice's nodes.
    const Box box = boundsOf(points);
    Mesh lattice;
    lattice.corner = Point2f(box.left, box.top);
    lattice.step = static_cast<float>(process.span / MAX_GROUPS);
    const Size2f extent((box.right - box.left) / lattice.step + 2,
                        (box.bottom - box.top) / lattice.step + 2);
    const bool dense = extent.area() < static_cast<float>(points.size);
    Pairs nodes;
    listNodes(lattice.corner, lattice.step, dense ? Size(extent) : Size(), nodes);
    const Mat_<Point2f> values = process.predict(groups, dense ? nodes.span() : points);
    lattice.offsets = values.reshape(2, dense ? Size(extent).height : 1);

    const auto addUp = [&](const Range& run) {
        for (int k = run.start; k < run.end; ++k)
        {
            const Point2f p(points.x[k], points.y[k]);
            const Point2d value = dense ? lattice.at(p.x, p.y) : values(k);
            const double posterior = 2 * noise2 * value.y;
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
            variances[k] = std::max(std::min(posterior, local), variances[k]) + square(value.x) +
                           std::max(scatters[g] - 2 * usual, 0.) +
                           std::min(square(curve / 2), scatters[g]);
        }
    };
    forEachRun(points.size, addUp);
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
