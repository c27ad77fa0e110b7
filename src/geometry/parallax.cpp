// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "model_choice.hpp"

#include "../base/homography.hpp"
#include "epipolar_models.hpp"
#include "map_models.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The largest first coefficient of radial distortion that is tried, and the rounds that halve it.
const float MAX_DISTORTION = 0.4f;
const int LENS_ROUNDS = 6;

//! Squared distances in a piece's Region: what it surely covers, and what lies around it.
const float INSIDE = 4, SURROUNDINGS = 16;

//! The upper quartile of parallax at varied depths is this many times the lower one.
const float VARIED_DEPTH = 1.15f;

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

//! A sample of the piece that supports the hypothesis most. It sets the squared errors of all.
std::vector<int> probeBestPiece(const WeightedMatches& matches, const GeometricModel& model,
                                const Hypothesis& hypothesis, std::vector<float>& error2)
{
    model.measure(hypothesis, matches.pairs.span(), roomFor(error2, matches.size()));
    std::vector<std::vector<int>> groups = matches.groupByOwner();
    groups[0].clear();
    std::vector<float> support(groups.size());
    for (size_t k = 0; k < groups.size(); ++k)
        for (const int i : groups[k])
            support[k] += error2[i] < square(2 * hypothesis.noise) ? matches.share[i] : 0;
    return evenSample(groups[descendingOrder(support)[0]], PROBES);
}

//! Of a function's values on a list, or 0 if that is empty.
template <typename Function>
float quantileOf(const std::vector<int>& list, double share, const Function& valueOf)
{
    std::vector<float> values(list.size());
    std::transform(list.begin(), list.end(), values.begin(), valueOf);
    return list.empty() ? 0 : quantile(values.data(), static_cast<int>(values.size()), share);
}

//! Where some sources lie: their median and their median deviation along each axis.
struct Region
{
    Region(const PairSpan& pairs, const std::vector<int>& list)
        : x(quantileOf(list, 0.5, [&](int i) { return pairs.x[i]; })),
          y(quantileOf(list, 0.5, [&](int i) { return pairs.y[i]; })),
          dx(quantileOf(list, 0.5, [&](int i) { return std::abs(pairs.x[i] - x); }) + 1),
          dy(quantileOf(list, 0.5, [&](int i) { return std::abs(pairs.y[i] - y); }) + 1)
    {
    }

    float distance2(const PairSpan& pairs, int i) const
    {
        return square((pairs.x[i] - x) / dx) + square((pairs.y[i] - y) / dy);
    }

    bool isCompact(float pixel) const { return std::hypot(dx, dy) < COMPACT_RADIUS * pixel; }

    //! The log odds that it hides a plane, whose matches in it are a Poisson count. A small share
    //! of them shows through even so.
    float logOddsOfHiding(const PairSpan& plane) const
    {
        int inside = 0, around = 0;
        for (int i = 0; i < plane.size; ++i)
        {
            inside += distance2(plane, i) < INSIDE;
            around += distance2(plane, i) < SURROUNDINGS;
        }
        return static_cast<float>(around * double(INSIDE / SURROUNDINGS) +
                                  inside * std::log(SMALL_SHARE));
    }

    float x, y, dx, dy;
};

//! Down-weights the listed matches, and those like them that no piece holds.
void discount(WeightedMatches& matches, const std::vector<float>& parallax2,
              const std::vector<int>& list, float factor)
{
    const Region region(matches.pairs.span(), list);
    const float least2 = quantileOf(list, 0.5, [&](int i) { return parallax2[i]; }) / 2;
    for (const int i : list)
        matches.downWeight(i, factor);
    for (int i = 0; i < matches.size(); ++i)
        if (matches.owner[i] == NO_PIECE && parallax2[i] > least2 &&
            region.distance2(matches.pairs.span(), i) < SURROUNDINGS)
            matches.downWeight(i, factor);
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
    const MapModel model;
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

void discountCopies(WeightedMatches& matches, const std::vector<float>& parallax2,
                    const std::vector<int>& onPlane)
{
    const PairSpan pairs = matches.pairs.span();
    const Pairs plane(pairs, onPlane);
    // A copy is other pixels than the original.
    const float least2 = square(SAME_PIXELS * matches.pixel);
    const std::vector<std::vector<int>> groups = matches.groupByOwner();
    std::vector<std::pair<int, float>> oddsOfPieces;
    float believed = 0;
    for (int piece = 0; piece + 1 < static_cast<int>(groups.size()); ++piece)
    {
        const std::vector<int>& list = groups[piece + 1];
        const auto length2 = [&](int i) { return parallax2[i] / matches.precision[i]; };
        if (!(quantileOf(list, 0.1, length2) > least2))
            continue;
        const Region region(pairs, list);
        if (!region.isCompact(matches.pixel) && depthsVary(matches, parallax2, list))
            continue;

        // A copy does not hide the plane, as a thing before it would.
        const float odds =
            std::exp(region.logOddsOfHiding(plane.span()) +
                     Region(swapped(pairs), list).logOddsOfHiding(swapped(plane.span())));
        oddsOfPieces.emplace_back(piece, odds);
        believed += std::min(odds, 1.f);
    }
    // Among copies, a piece is likely one too.
    const float prior = square(square(believed / static_cast<float>(oddsOfPieces.size())));
    for (const auto& own : oddsOfPieces)
    {
        // One that is about as large as the plane is as likely to be the true one.
        const std::vector<int>& list = groups[own.first + 1];
        const float size = static_cast<float>(list.size()) / static_cast<float>(plane.size());
        discount(matches, parallax2, list,
                 clamped(own.second * prior + size * square(size) / 2, 0, 1));
    }
}

void discountRepeats(WeightedMatches& matches, const std::vector<float>& parallax2,
                     const Matx33f& toImage1, const Hypothesis& general, const PairSpan& all)
{
    const PairSpan pairs = matches.pairs.span();
    const std::vector<float> error2 = FundamentalModel().squaredErrors(general, pairs);
    const std::vector<int> lone = listWhere(pairs.size, [&](int i) {
        return matches.owner[i] == NO_PIECE && error2[i] < square(USUAL_NOISES * general.noise) &&
               parallax2[i] > square(DETECTOR_ERROR * matches.pixel);
    });
    // Chance puts a source this near a small share of all points. A detector finds most again.
    const float area = SMALL_SHARE * matches.targetArea / static_cast<float>(all.size * CV_PI);
    const float radius2 = std::min(square(SMALL_ERROR * matches.pixel), area);
    int balance = -1;
    for (const int i : evenSample(lone, PROBES))
    {
        const Point2f p = project(toImage1, Point2f(pairs.u[i], pairs.v[i]));
        balance += kernels().countNear(all.x, all.y, all.size, p.x, p.y, radius2) > 0 ? 2 : -1;
    }
    for (const int i : lone)
        matches.downWeight(i, balance > 0 ? 0 : 1);
}

void discountMovers(WeightedMatches& matches, const std::vector<float>& parallax2,
                    const Hypothesis& general)
{
    const std::vector<float> error2 =
        FundamentalModel().squaredErrors(general, matches.pairs.span());
    const float radius2 = square(USUAL_NOISES * general.noise);
    int piece = NO_PIECE;
    for (std::vector<int>& list : matches.groupByOwner())
    {
        // Of the matches without an owner, the inliers stand for one more piece.
        const auto stays = [&](int i) {
            return parallax2[i] < radius2 || (piece == NO_PIECE && error2[i] > radius2);
        };
        list.erase(std::remove_if(list.begin(), list.end(), stays), list.end());
        const Region region(matches.pairs.span(), list);
        const bool deep = quantileOf(list, 0.75, [&](int i) { return error2[i]; }) < radius2 &&
                          depthsVary(matches, parallax2, list);
        if (!list.empty() && !deep && region.isCompact(matches.pixel))
            discount(matches, parallax2, list, 0);
        ++piece;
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
    const FundamentalModel lines;
    const PairSpan pairs = matches.pairs.span();
    std::vector<float> error2;
    const std::vector<int> probes = probeBestPiece(matches, lines, general, error2);
    const float across = std::sqrt(quantileOf(probes, 0.75, [&](int i) { return error2[i]; }));
    const float band = std::max(MIN_ANISOTROPY * general.noise, across);
    // On a rigid scene, a learned feature may slide in some patches, but not all along the lines.
    if (across < SMALL_ERROR * matches.pixel ||
        !errorsAreSmooth(lines, general.matrix, pairs, lines.listWithin(band, general, pairs)))
        return false;
    // The plane that the search found may only touch the surface.
    const MapModel model;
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
