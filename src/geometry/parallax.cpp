// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "parallax.hpp"

#include "../base/homography.hpp"
#include "../base/parallel.hpp"
#include "../base/sampling.hpp"
#include "estimator.hpp"
#include "fundamental_model.hpp"
#include "map_models.hpp"

namespace cv {
namespace svmcv {

namespace {

//! The largest first coefficient of radial distortion that is tried, and the rounds that halve it.
const float MAX_DISTORTION = 0.4f;
const int LENS_ROUNDS = 6;

//! In pixels: a window's copy has at least this parallax.
const float COPY_PARALLAX = 50;

//! In nats: about three matches.
const float DECISIVE_WEIGHT = 20;

//! The upper quartile of parallax at varied depths is this many times the lower one.
const float VARIED_DEPTH = 1.15f;

//! In pixels: ordinary lenses leave three quarters of the errors below this, smooth though they
//! are.
const float MIN_BENDING = 2;

//! A tenth of a rigid scene has this many times more parallax than its errors.
const float MIN_ANISOTROPY = 12;

//! Moves both points of each match outwards by `distortion` times the cube of their angle.
WeightedMatches straightened(WeightedMatches matches, const Matx33f& camera1,
                             const Matx33f& camera2, float distortion)
{
    const auto straighten = [&](const Matx33f& camera, float* x, float* y) {
        for (int i = 0; i < matches.size(); ++i)
        {
            const float dx = x[i] - camera(0, 2), dy = y[i] - camera(1, 2);
            const float growth =
                distortion * std::min((dx * dx + dy * dy) / square(camera(0, 0)), 1.f);
            x[i] += growth * dx;
            y[i] += growth * dy;
        }
    };
    straighten(camera1, matches.pairs.x(), matches.pairs.y());
    straighten(camera2, matches.pairs.u(), matches.pairs.v());
    return matches;
}

bool mayBeCopy(const WeightedMatches& matches, const std::vector<float>& parallax2, int i)
{
    return (matches.owner[i] != NO_PIECE) &
           (parallax2[i] > square(COPY_PARALLAX * matches.pixel) * matches.precision[i]);
}

//! A sample of the piece that supports the hypothesis most. It sets the squared errors of all.
std::vector<int> probeBestPiece(const WeightedMatches& matches, const GeometricModel& model,
                                const Hypothesis& hypothesis, std::vector<float>& error2)
{
    model.measure(hypothesis, matches.pairs.span(), roomFor(error2, matches.size()));
    std::vector<float> support(*std::max_element(matches.owner.begin(), matches.owner.end()) + 2);
    for (int i = 0; i < matches.size(); ++i)
        support[matches.owner[i] + 1] +=
            error2[i] < square(2 * hypothesis.noise) ? matches.share[i] : 0;
    const auto piece = std::max_element(support.begin() + 1, support.end()) - support.begin() - 1;
    return evenSample(listWhere(matches.size(), [&](int i) { return matches.owner[i] == piece; }),
                      PROBES);
}

//! Of a function's values on a list, or 0 if that is empty.
template <typename Function>
float quantileOf(const std::vector<int>& list, double share, const Function& valueOf)
{
    std::vector<float> values(list.size());
    std::transform(list.begin(), list.end(), values.begin(), valueOf);
    return list.empty() ? 0 : quantile(values.data(), static_cast<int>(values.size()), share);
}

bool depthsVary(const WeightedMatches& matches, const std::vector<float>& parallax2,
                const std::vector<int>& list)
{
    const auto length2 = [&](int i) { return parallax2[i] / matches.precision[i]; };
    return quantileOf(list, 0.75, length2) > square(VARIED_DEPTH) * quantileOf(list, 0.25, length2);
}

} // namespace

std::vector<float> measureParallax(const WeightedMatches& matches, const Matx33d& plane)
{
    const PairSpan pairs = matches.pairs.span();
    const Matx33f homography = plane;
    // The noise of image 1 reaches image 2 stretched, and must not pass for parallax. The stretch
    // is read amid the matches, which are all on the near side of the horizon.
    Errors errors;
    errors.measure(homography, pairs);
    const int nearest = static_cast<int>(
        std::min_element(errors.error2.begin(), errors.error2.begin() + pairs.size) -
        errors.error2.begin());
    const Matx22f slope = jacobian(homography, Point2f(pairs.x[nearest], pairs.y[nearest]));
    const Matx22f metric = (Matx22f::eye() + slope * slope.t()).inv();
    std::vector<float> parallax2(pairs.size);
    for (int i = 0; i < pairs.size; ++i)
    {
        const Vec2f error(errors.u[i], errors.v[i]);
        parallax2[i] = clamped(error.dot(metric * error) * matches.precision[i], 0, FLT_MAX);
    }
    return parallax2;
}

std::vector<float> measureParallaxThroughLens(const WeightedMatches& matches,
                                              const Hypothesis& plane, const Matx33d& camera1,
                                              const Matx33d& camera2)
{
    const WeightedMatches sample = matches.resample(matches.weight, PROBES / 2);
    const HomographyModel model;
    Optimiser optimiser(model, {plane.noise / 4, 2 * plane.noise});
    Hypothesis best = plane;
    optimiser.refine(sample, 2, best);
    float distortion = 0, step = MAX_DISTORTION / 2;
    for (int round = 0; round < LENS_ROUNDS; ++round, step /= 2)
        for (const float tried : {distortion - step, distortion + step})
        {
            Hypothesis next = best;
            next.noise = 2 * plane.noise;
            optimiser.refine(straightened(sample, camera1, camera2, tried), 4, next);
            if (next.score > best.score)
            {
                best = next;
                distortion = tried;
            }
        }
    return measureParallax(straightened(matches, camera1, camera2, distortion), best.matrix);
}

bool discountCopies(WeightedMatches& matches, const std::vector<float>& parallax2)
{
    const int pieces = static_cast<int>(matches.piecePriors.size());
    const Buckets far(pieces ? matches.size() : 0, pieces + 1, [&](int i) {
        return mayBeCopy(matches, parallax2, i) ? matches.owner[i] : pieces;
    });
    bool changed = false;
    for (int piece = 0; piece < pieces; ++piece)
    {
        const std::vector<int> list(far.of(piece), far.of(piece + 1));
        // A copy moves along the plane, so its parallax is about the same throughout.
        if (list.empty() || depthsVary(matches, parallax2, list))
            continue;
        changed = true;
        for (const int i : list)
            matches.downWeight(i, matches.piecePriors[piece]);
    }
    return changed;
}

bool discountRepeats(WeightedMatches& matches, const std::vector<float>& parallax2,
                     const Hypothesis& general)
{
    const std::vector<float> error2 =
        FundamentalModel().squaredErrors(general, matches.pairs.span());
    const std::vector<int> hits = listWhere(matches.size(), [&](int i) {
        return mayBeCopy(matches, parallax2, i) &
               (error2[i] * matches.precision[i] < square(USUAL_NOISES * general.noise));
    });
    float belief = 0, lost = 0;
    for (const int i : hits)
        belief += matches.supportOf(i) / static_cast<float>(hits.size());
    const float factor = std::min(square(2 * belief), 1.f);
    for (const int i : hits)
    {
        lost += (1 - factor) * matches.weight[i];
        matches.downWeight(i, factor);
    }
    return lost > DECISIVE_WEIGHT;
}

void discountMovers(WeightedMatches& matches, const std::vector<float>& parallax2,
                    const Hypothesis& general)
{
    const PairSpan pairs = matches.pairs.span();
    const std::vector<float> error2 = FundamentalModel().squaredErrors(general, pairs);
    const float radius2 = square(USUAL_NOISES * general.noise);
    // The inliers without an owner are one more group, and the last holds the rest.
    const int groups = *std::max_element(matches.owner.begin(), matches.owner.end()) + 2;
    const Buckets moving(pairs.size, groups + 1, [&](int i) {
        const bool counts =
            parallax2[i] > radius2 && (matches.owner[i] != NO_PIECE || error2[i] < radius2);
        return counts ? matches.owner[i] + 1 : groups;
    });
    for (int group = 0; group < groups; ++group)
    {
        const std::vector<int> list(moving.of(group), moving.of(group + 1));
        const float x = quantileOf(list, 0.5, [&](int i) { return pairs.x[i]; });
        const float y = quantileOf(list, 0.5, [&](int i) { return pairs.y[i]; });
        const auto distance2 = [&](int i) {
            return square(pairs.x[i] - x) + square(pairs.y[i] - y);
        };
        const bool deep = quantileOf(list, 0.75, [&](int i) { return error2[i]; }) < radius2 &&
                          depthsVary(matches, parallax2, list);
        if (list.empty() || deep ||
            quantileOf(list, 0.5, distance2) > square(COMPACT_RADIUS * matches.pixel))
            continue;
        for (int i = 0; i < pairs.size; ++i)
            if (parallax2[i] > radius2 &&
                distance2(i) < square(2 * COMPACT_RADIUS * matches.pixel) &&
                (matches.owner[i] + 1 == group || matches.owner[i] == NO_PIECE))
                matches.downWeight(i, 0);
    }
}

float medianError(const WeightedMatches& matches, const GeometricModel& model,
                  const Hypothesis& hypothesis)
{
    std::vector<float> error2;
    const std::vector<int> probes = probeBestPiece(matches, model, hypothesis, error2);
    return std::sqrt(quantileOf(probes, 0.5, [&](int i) { return error2[i]; }));
}

bool bends(const WeightedMatches& matches, Hypothesis plane, const Hypothesis& general)
{
    std::vector<float> error2;
    const std::vector<int> probes = probeBestPiece(matches, FundamentalModel(), general, error2);
    const float across = std::sqrt(quantileOf(probes, 0.75, [&](int i) { return error2[i]; }));
    if (across < MIN_BENDING * matches.pixel ||
        !errorsAreSmooth(FundamentalModel(), general.matrix, matches.pairs.span(), probes))
        return false;
    // The plane that the search found may only touch the surface.
    const HomographyModel model;
    plane.noise = 3 * across;
    Optimiser(model, {plane.noise, plane.noise}).refine(matches, 4, plane);
    const std::vector<float> parallax2 = measureParallax(matches, plane.matrix);
    int members = 0, far = 0;
    for (int i = 0; i < matches.size(); ++i)
    {
        members += matches.owner[i] != NO_PIECE;
        far += matches.owner[i] != NO_PIECE && parallax2[i] > square(MIN_ANISOTROPY * across);
    }
    return 10 * far < members;
}

} // namespace svmcv
} // namespace cv
