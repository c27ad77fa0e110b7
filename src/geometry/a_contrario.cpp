// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "a_contrario.hpp"

#include "../base/piece.hpp"
#include "../sheets/pool.hpp"
#include "places.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Chance gives a false geometry in one set of three thousand, and a few sets of inliers are tried.
const float MIN_SIGNIFICANCE = 8;

//! The same for a map that holds half of a few matches or more, in one set of twenty.
const float MIN_SIGNIFICANCE_OF_FEW = 3;

//! More inliers than this are beyond any doubt, so the rest are not looked at.
const size_t MAX_INLIERS = 256;

//! The density of wrong matches near the matrix is counted on so many pairs of one match's source
//! with another's target, within these distances in working units.
const int CROSSED_PAIRS = 2048;
const float CROSSED_RADII[] = {2, 8};

//! The volume of the errors up to a radius.
float volumeWithin(float radius, int constraints)
{
    return constraints == 1 ? 2 * radius : static_cast<float>(CV_PI) * square(radius);
}

//! The density of the errors of wrong matches at 0. Points that clump raise it, and so do trackers,
//! whose wrong matches stay near their sources.
float outlierDensity(const GeometricModel& model, const Hypothesis& hypothesis,
                     const PairSpan& pairs, const Matches& matches)
{
    const int constraints = model.shape.constraints;
    const Size2f extent = matches.frame2.extent;
    TrackerPrior tracker(matches.frame1, matches.frame2);
    tracker.estimate(pairs);
    // A Sampson error is about the distance in image 2 over the root of 2.
    float density =
        constraints == 1
            ? std::max(std::hypot(extent.width, extent.height) / extent.area(),
                       tracker.chanceWithinBand(1) / 2) *
                  std::sqrt(2.f)
            : std::max(1 / extent.area(), tracker.chanceWithin(square(hypothesis.noise)) /
                                              volumeWithin(hypothesis.noise, 2));

    std::vector<float> error2;
    int crossed = 0;
    for (int shift = 1; shift < pairs.size && crossed < CROSSED_PAIRS; shift += 1 + shift / 2)
    {
        const int size = pairs.size - shift;
        const PairSpan shifted = {pairs.x, pairs.y, pairs.u + shift, pairs.v + shift, size};
        model.measure(hypothesis, shifted, roomFor(error2, crossed + size) + crossed);
        crossed += size;
    }
    for (const float radius : CROSSED_RADII)
    {
        // The first hit may be luck.
        const auto hits = std::count_if(error2.begin(), error2.begin() + crossed,
                                        [&](float e2) { return e2 < square(radius); }) -
                          1;
        density = std::max(density, static_cast<float>(hits) / (static_cast<float>(crossed) *
                                                                volumeWithin(radius, constraints)));
    }
    return density;
}

//! The matches near the matrix from the nearest on, without those within `spacing` of an earlier
//! one. `merged` counts those that are so in both images.
std::vector<int> distinctInliers(const PairSpan& pairs, const std::vector<float>& error2,
                                 float noise, float spacing, int& merged)
{
    std::vector<std::pair<float, int>> near;
    for (int i = 0; i < pairs.size; ++i)
        if (error2[i] < square(MAX_NOISES * noise))
            near.emplace_back(error2[i], i);
    std::sort(near.begin(), near.end());
    std::vector<int> inliers;
    Pairs taken;
    taken.resize(MAX_INLIERS);
    const Kernels& simd = kernels();
    for (size_t k = 0; k < near.size() && inliers.size() < MAX_INLIERS; ++k)
    {
        const int i = near[k].second, count = static_cast<int>(inliers.size());
        const bool near1 = simd.countNear(taken.x(), taken.y(), count, pairs.x[i], pairs.y[i],
                                          square(spacing)) > 0;
        const bool near2 = simd.countNear(taken.u(), taken.v(), count, pairs.u[i], pairs.v[i],
                                          square(spacing)) > 0;
        merged += near1 && near2;
        if (near1 || near2)
            continue;
        taken.set(count, pairs.x[i], pairs.y[i], pairs.u[i], pairs.v[i]);
        inliers.push_back(i);
    }
    return inliers;
}

//! For k of n matches with m = constraints x k - freedom errors to spare, whose squares sum to r^2:
//! NFA = C(n, k) sqrt(C(k, sample)) x the volume of an m-ball of radius r x density^(m /
//! constraints).
Significance bestOverInliers(const GeometricModel::Shape& shape, const std::vector<float>& errors2,
                             int total, float density, float least)
{
    Significance best;
    const int sample = divUp(shape.freedom, shape.constraints);
    float logSubsets = 0, logSamples = 0, sum2 = 0;
    for (int k = 1; k <= static_cast<int>(errors2.size()); ++k)
    {
        logSubsets += std::log(static_cast<float>(total - k + 1) / static_cast<float>(k));
        sum2 += std::max(errors2[k - 1], square(least));
        if (k <= sample)
            continue;
        logSamples += std::log(static_cast<float>(k) / static_cast<float>(k - sample));
        const float spare = static_cast<float>(shape.constraints * k - shape.freedom);
        // Stirling's formula for the ball.
        const float logVolume =
            spare / 2 * (std::log(static_cast<float>(CV_2PI) * sum2 / spare) + 1) -
            std::log(static_cast<float>(CV_PI) * spare) / 2;
        const float nats = -(logSubsets + logSamples / 2 + logVolume +
                             spare / static_cast<float>(shape.constraints) * std::log(density));
        best.nats = std::max(best.nats, nats);
    }
    return best;
}

} // namespace

bool Significance::suffices(const GeometricModel& model, const Hypothesis& hypothesis,
                            int matches) const
{
    const bool picked = matches < FEW_MATCHES && model.shape.constraints == 2 &&
                        2 * cvRound(hypothesis.inliers) >= matches;
    return nats > (picked ? MIN_SIGNIFICANCE_OF_FEW : MIN_SIGNIFICANCE);
}

Significance testAgainstChance(const GeometricModel& model, const Hypothesis& hypothesis,
                               const WeightedMatches& weighted, const Matches& matches)
{
    const int size = weighted.size();
    const std::vector<int> order =
        descendingOrder(std::vector<float>(weighted.odds.begin(), weighted.odds.begin() + size));
    Pairs pairs;
    pairs.gather(weighted.pairs.span(), order.data(), size);
    std::vector<float> error2;
    model.measure(hypothesis, pairs.span(), roomFor(error2, size));
    // See weighByStretch().
    for (int i = 0; i < size && size < FEW_MATCHES && model.shape.constraints == 2; ++i)
        error2[i] *= std::min(weighted.precision[order[i]], 1.f);

    const float spacing = matches.pairs.size() < FEW_MATCHES ? SAME_CORNER : SAME_PIXELS;
    Significance best;
    const bool ranked = weighted.odds[order.front()] > weighted.odds[order.back()];
    for (int total = size; total == size || (ranked && total >= FEW_MATCHES); total /= 2)
    {
        const PairSpan likelier = slice(pairs.span(), 0, total);
        std::vector<float> errors2;
        // An inlier that counts as one with another is no witness, but no outlier either.
        int merged = 0;
        for (const int i : distinctInliers(likelier, error2, hypothesis.noise, spacing, merged))
            errors2.push_back(error2[i]);
        const Significance here = bestOverInliers(
            model.shape, errors2, total - merged,
            outlierDensity(model, hypothesis, likelier, matches), leastNoise(matches));
        if (here.nats > best.nats)
            best = here;
    }
    return best;
}

} // namespace svmcv
} // namespace cv
