// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "tolerance.hpp"

#include "matches.hpp"
#include "view.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The least noise of a view's tolerance, in working units.
const float MIN_NOISE = 0.02f;

//! The noise is read at this quantile of the errors. It is low, so that near misses do not sway it.
const float NOISE_QUANTILE = 0.4f;

//! Near misses are counted out to this many radii.
const float RING = 4.5f;

//! Some of them are put down to the right matches' own tail: these few, and this share of the
//! right ones as far as a detector may misplace a keypoint.
const float TAIL_MATCHES = 2;
const float TAIL_SHARE = 0.1f;

//! Wrong matches spread evenly, unless the ring around the right ones holds more.
float wrongDensity(const ErrorHistogram& errors, const TolerancePrior& prior, float radius2,
                   float right)
{
    const float even = (std::max(prior.candidates - right, 0.f) + 1) / prior.targetArea;
    if (prior.keepsNearMisses)
        return even;
    const float outer2 = std::min(square(RING) * radius2, std::max(prior.seen2, 2 * radius2));
    const float tail =
        TAIL_MATCHES + clamped(errors.countWithin(prior.misplaced2) - right, 0, TAIL_SHARE * right);
    return std::max(even, (errors.countWithin(outer2) - right - tail) /
                              (static_cast<float>(CV_PI) * (outer2 - radius2)));
}

} // namespace

float noise2Among(const ErrorHistogram& errors, float right)
{
    return noise2At(errors.errorOf(right * NOISE_QUANTILE), NOISE_QUANTILE);
}

float leastNoise(const Matches& matches)
{
    // Rounding to whole pixels has a variance of 1 / 12.
    const double rounding = matches.whole ? 1 / (std::sqrt(12.0) * matches.frame2.unit) : 0;
    return std::max(MIN_NOISE, static_cast<float>(rounding));
}

float chanceAt(float error2, float noise2)
{
    const float excess = 1 + error2 / (4 * noise2);
    return 1 / (excess * excess * excess * noise2);
}

float squaredRadius(const Tolerance& tolerance, float t)
{
    const float scale2 = tolerance.noise2 + tolerance.drift2 * t;
    return 4 * scale2 * (1 / std::cbrt(tolerance.chance * scale2 * square(1 + t)) - 1);
}

Reach reachOf(const View& view)
{
    const Tolerance& tolerance = view.tolerance;
    float radius2 = squaredRadius(tolerance, 0);
    int spacings = 1;
    for (; spacings < MAX_REACH; ++spacings)
    {
        const float here =
            squaredRadius(tolerance, static_cast<float>(square(spacings)) - CELL_REACH2);
        if (here <= 0)
            break;
        radius2 = std::max(radius2, here);
    }
    return {inflated(boundsOf(view.anchors.span()),
                     static_cast<float>(spacings) * std::sqrt(tolerance.spacing2)),
            std::sqrt(std::max(radius2, 0.f)) + view.bend};
}

void estimateTolerance(const ErrorHistogram& errors, const TolerancePrior& prior,
                       Tolerance& tolerance)
{
    // The radius is sought outwards from the tail of the noise, so that it stops at the first gap.
    const float first2 =
        square(TAIL_DEVIATIONS) * noise2Among(errors, errors.countWithin(prior.radius2));
    float radius2 =
        std::max(std::min(prior.radius2, first2), square(TAIL_DEVIATIONS) * prior.minNoise2);
    for (int step = 0; step < RADIUS_STEPS; ++step)
    {
        const float right = std::max(errors.countWithin(radius2), 1.f);
        const float overfit = right / std::max(right - prior.freedom, right / 4);
        const float noise2 = std::max(
            std::min(noise2Among(errors, right) * overfit, prior.maxNoise2), prior.minNoise2);
        tolerance.noise2 = noise2;
        // However high the outlier density, mere noise passes.
        tolerance.chance = std::min(chanceOf(wrongDensity(errors, prior, radius2, right), right),
                                    chanceAt(square(NOISE_DEVIATIONS) * noise2, noise2));
        radius2 = squaredRadius(tolerance, 0);
    }
}

} // namespace svmcv
} // namespace cv
