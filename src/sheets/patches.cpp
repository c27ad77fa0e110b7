// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "patches.hpp"

#include "../base/homography.hpp"
#include "../base/sampling.hpp"
#include "../base/significance.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The most neighbours on which maps are tried. The cost is quadratic in it.
const int MAX_NEIGHBOURS = 24;

//! A guess is followed up if its score is above this, plus so much per neighbour for chance.
const float MIN_SCORE = 1.2f;
const float CHANCE_SCORE = 0.08f;

//! Each step looks this share of the patch's diagonal beyond it.
const float WIDENING = 0.65f;
const int MAX_STEPS = 4;

//! A patch that falls short by more nats than this will not make up for it by widening.
const float MAX_SHORTFALL = 18;

//! Closer agreement is no more evidence: detectors round, and neighbouring keypoints err together.
const float MIN_RADIUS = 1;

} // namespace

bool PatchFinder::confirm(const Pool& pool, const Seed& seed, float required, SeedPatch& patch)
{
    if (patch.members.size() < MIN_MATCHES - 1 || !refit(patch))
        return false;
    float previous = required - MAX_SHORTFALL;
    for (int step = 0; step < MAX_STEPS; ++step)
    {
        gatherAround(pool, seed, patch);
        if (!chooseMembers(pool, patch) || !refit(patch) || !chooseMembers(pool, patch) ||
            patch.significance <= previous)
            return false;
        patch.significance = strictSignificance(pool, patch);
        if (patch.significance > required)
            return true;
        if (patch.significance <= previous || !refit(patch))
            return false;
        previous = patch.significance;
    }
    return false;
}

//! Guesses the linear map about the seed that most of its neighbours roughly follow.
bool PatchFinder::find(const Pool& pool, const Seed& seed, const Neighbourhood& neighbourhood,
                       float required, SeedPatch& patch)
{
    const PairSpan all = pool.pairs();
    const int s = seed.index;
    int places[2 * Pool::MARGIN + PADDING];
    const int listed = kernels().listSupport(pool.rank() + s, pool.cues() + s,
                                             neighbourhood.places1, neighbourhood.places2,
                                             seed.aligned ? MAX_ANGLE_DIFFERENCE : 32767, places);
    // The nearest in order come first, from either side in turn, so that pairs span a plane.
    const int own = static_cast<int>(std::lower_bound(places, places + listed, 0) - places);
    int* index = roomFor(indices_, MAX_NEIGHBOURS + 2);
    int found = 0;
    for (int step = 1; found < std::min(listed - 1, MAX_NEIGHBOURS); ++step)
    {
        if (own - step >= 0)
            index[found++] = s + places[own - step];
        if (own + step < listed)
            index[found++] = s + places[own + step];
    }

    found = std::min(found, MAX_NEIGHBOURS);
    neighbours_.resize(found);
    float* inverseTolerance2 = roomFor(errors_.weight, found);
    int count = 0;
    for (int k = 0; k < found; ++k)
    {
        const int j = index[count] = index[k];
        const float x = all.x[j] - all.x[s], y = all.y[j] - all.y[s];
        const float u = all.u[j] - all.u[s], v = all.v[j] - all.v[s];
        neighbours_.set(count, x, y, u, v);
        // The share of the distance also allows for guessing from one neighbour.
        inverseTolerance2[count] = 1 / (square(DETECTOR_ERROR) + square(BENDING) * (u * u + v * v));
        count += std::min(x * x + y * y, u * u + v * v) > square(SAME_POINT);
    }
    if (count < MIN_MATCHES - 1)
        return false;
    neighbours_.resize(count);
    const PairSpan offsets = neighbours_.span();
    float m[4] = {};
    if (kernels().bestLinearMap(offsets, inverseTolerance2, m) <=
        MIN_SCORE + CHANCE_SCORE * static_cast<float>(count))
        return false;

    int hits = 0;
    for (int k = 0; k < count; ++k)
    {
        const float error2 = square(m[0] * offsets.x[k] + m[1] * offsets.y[k] - offsets.u[k]) +
                             square(m[2] * offsets.x[k] + m[3] * offsets.y[k] - offsets.v[k]);
        index[hits] = index[k];
        hits += error2 * inverseTolerance2[k] < 1;
    }
    index[hits++] = s;
    patch.members.gather(all, index, hits);
    return confirm(pool, seed, required, patch);
}

bool PatchFinder::refit(SeedPatch& patch)
{
    ones_.resize(std::max<size_t>(ones_.size(), patch.members.size() + PADDING), 1.f);
    // A homography would fit so few matches whatever they are, so they get an affine map.
    const bool few = static_cast<float>(patch.members.size()) <= 2 * FREE_MATCHES;
    return fitHomography(patch.members.span(), ones_.data(), few ? 0 : USUAL_PERSPECTIVE,
                         patch.homography);
}

//! Collects the matches that are around the patch in both images, whether they follow it or not.
void PatchFinder::gatherAround(const Pool& pool, const Seed& seed, const SeedPatch& patch)
{
    const PairSpan members = patch.members.span();
    const Box source = boundsOf(members);
    const Box target = boundsOf(swapped(members));
    const float radius2 = square((0.5f + WIDENING) * diagonal(target));
    const float toCentre[9] = {
        0, 0, (target.left + target.right) / 2, 0, 0, (target.top + target.bottom) / 2, 0, 0, 1};
    int inBox = 0;
    int* index = roomFor(indices_, pool.size());
    int count = pool.select(inflated(source, WIDENING * diagonal(source)), toCentre, radius2, index,
                            &inBox);
    if (seed.aligned)
        count = static_cast<int>(std::remove_if(index, index + count,
                                                [&](int j) {
                                                    return !anglesAgree(pool.cues()[j],
                                                                        pool.cues()[seed.index]);
                                                }) -
                                 index);
    neighbours_.gather(pool.pairs(), index, count);
    area_ = std::min(static_cast<float>(CV_PI) * radius2, pool.targetArea());
}

//! Takes the neighbours within the radius at which their agreement is least like chance.
bool PatchFinder::chooseMembers(const Pool& pool, SeedPatch& patch)
{
    const int count = neighbours_.size();
    errors_.measure(patch.homography, neighbours_.span());
    const float* error2 = errors_.error2.data();
    ErrorHistogram histogram;
    for (int i = 0; i < count; ++i)
        histogram.add(error2[i]);
    histogram.accumulate();

    patch.significance = -FLT_MAX;
    int previous = MIN_MATCHES - 1;
    for (int bin = ErrorHistogram::binOf(square(MIN_RADIUS));
         bin < ErrorHistogram::BINS && ErrorHistogram::endOf(bin) < square(BENDING) * area_; ++bin)
    {
        // A dense patch that needs more than noise and bending is cutting through several surfaces.
        const int hits = histogram.upTo(bin);
        if (hits <= previous ||
            ErrorHistogram::endOf(bin) >
                square(DETECTOR_ERROR) + square(BENDING) * area_ / static_cast<float>(hits))
            continue;
        previous = hits;
        const float significance =
            significanceOf(pool, static_cast<float>(hits), static_cast<float>(count),
                           ErrorHistogram::endOf(bin), 0);
        if (significance > patch.significance)
        {
            patch.significance = significance;
            patch.radius2 = ErrorHistogram::endOf(bin);
        }
    }
    if (previous < MIN_MATCHES)
        return false;

    int* index = roomFor(indices_, count);
    int hits = 0;
    for (int i = 0; i < count; ++i)
    {
        index[hits] = i;
        hits += error2[i] < patch.radius2;
    }
    patch.members.gather(neighbours_.span(), index, hits);
    return true;
}

//! The significance once chance allows for targets that clump, and members within the radius of
//! each other count as one: if one is a hit, so is the other.
float PatchFinder::strictSignificance(const Pool& pool, const SeedPatch& patch) const
{
    const PairSpan members = patch.members.span(), around = neighbours_.span();
    const int sampled = std::min(members.size, SMALL_SAMPLE);
    const float clump2 = std::max(4 * patch.radius2, square(SAME_CORNER));
    int distinct[SMALL_SAMPLE], count = 0, crowd = 0;
    for (int k = 0; k < sampled; ++k)
    {
        const int i = sampleIndex(k, sampled, members.size);
        const bool copy = std::any_of(distinct, distinct + count, [&](int j) {
            return std::min(
                       square(members.x[i] - members.x[j]) + square(members.y[i] - members.y[j]),
                       square(members.u[i] - members.u[j]) + square(members.v[i] - members.v[j])) <
                   std::max(square(SAME_POINT), patch.radius2);
        });
        if (copy)
            continue;
        distinct[count++] = i;
        crowd += kernels().countNear(around.u, around.v, around.size, members.u[i], members.v[i],
                                     clump2) -
                 1;
    }
    if (count < MIN_MATCHES)
        return -FLT_MAX;
    const float hits = static_cast<float>(count * members.size) / static_cast<float>(sampled);
    const float density = static_cast<float>(crowd) / (static_cast<float>(count * around.size) *
                                                       static_cast<float>(CV_PI) * clump2);
    return significanceOf(pool, hits, hits + static_cast<float>(around.size - members.size),
                          patch.radius2, density);
}

float PatchFinder::significanceOf(const Pool& pool, float hits, float trials, float radius2,
                                  float density) const
{
    const float chance =
        std::max(static_cast<float>(CV_PI) * radius2 * std::max(density, 1 / area_),
                 pool.trackerPrior().chanceWithin(radius2));
    // Any match could have been the seed, with any two of its neighbours.
    const float tests = static_cast<float>(pool.size()) * trials * (trials - 1) / 2;
    return negLogBinomialTail(hits - FREE_MATCHES, trials - FREE_MATCHES, chance) - std::log(tests);
}

} // namespace svmcv
} // namespace cv
