// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// One round's look at the pool: how well a view fits, and which matches belong to it.

#include "../precomp.hpp"

#include "../base/significance.hpp"
#include "stages.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A round looks off the view by this share of a spacing, beyond the errors that may be its own.
const float LOOK_ASIDE = 0.5f;

//! A view's own error adds no more than this share of the spacing to the detector's noise.
const float MAX_MISFIT = 0.035f;

//! A spacing beyond its cells, a view errs by this many times its noise, which includes its misfit
//! within them.
const float DRIFT = 1.6f;

//! A wrong guess costs exploring little, so it reaches this many times further, at odds that are
//! the square of that worse.
const float BOLDNESS = 1.3f;

//! Each anchor of a curved view fits about this share of a match exactly.
const float ANCHOR_FREEDOM = 0.5f;

ushort usualAngle(const ushort* sample, int size)
{
    ushort usual = 0;
    for (int k = 0, most = 0; k < size && 4 * most < 3 * size; k += 4)
    {
        int agreeing = 0, offset = 0;
        for (int j = 0; j < size; ++j)
        {
            const bool agrees = anglesAgree(sample[j], sample[k]);
            agreeing += agrees;
            offset += agrees * static_cast<short>(sample[j] - sample[k]);
        }
        if (agreeing > most)
            usual = static_cast<ushort>(sample[k] + offset / agreeing);
        most = std::max(most, agreeing);
    }
    return usual;
}

//! How much likelier a wrong match is to lack a cue than a right one. Having it is no excuse for a
//! larger error, since near misses have it too.
float penaltyOfLacking(int rightWith, int right)
{
    // A wrong match has either cue about as often as the close one. One more such match in the
    // sample keeps a small one from being sure.
    const float rightShare =
        (static_cast<float>(rightWith) + CLOSE_SHARE) / static_cast<float>(right + 1);
    // A cue is sound only if most right matches have it.
    return rightShare < 0.5f ? 1 : (1 - CLOSE_SHARE) / (1 - rightShare);
}

//! Learns from the cues at the listed places of right matches. A cue counts only as far as they
//! share it, so angles that are noise or mirrored, or equal distances, do no harm.
KeypointPrior learnKeypointPrior(const ushort* cues, const int* right, int count)
{
    const int size = std::min(count, SMALL_SAMPLE);
    ushort sample[SMALL_SAMPLE];
    for (int k = 0; k < size; ++k)
        sample[k] = cues[right[k * count / size]];
    KeypointPrior prior;
    prior.usualAngle = usualAngle(sample, size);
    int agreeing = 0, close = 0;
    for (int k = 0; k < size; ++k)
    {
        agreeing += anglesAgree(sample[k], prior.usualAngle);
        close += sample[k] & 1;
    }
    prior.angleFactor[0] = penaltyOfLacking(agreeing, size);
    prior.distanceFactor[0] = penaltyOfLacking(close, size);
    return prior;
}

} // namespace

void Membership::start(const SeedPatch& patch, View& view)
{
    view.homography = patch.homography;
    view.tolerance.noise2 = localNoise2 = patch.radius2 / 4;
    radius2_ = 4 * patch.radius2;
    sample_.assign(patch.members.span());
    errors_.measure(view, sample());
    std::fill_n(roomFor(errors_.weight, sample_.size()), sample_.size(), 1.f);
    members = plausible = 0;
}

void Membership::update(const Pool& pool, Piece& piece, float scale2, int maxSample)
{
    scale2_ = scale2;
    gatherNear(pool, piece.forward, maxSample);
    calibrate(pool, piece);
    weigh(pool, piece, piece.forward.tolerance, thinned_.data());

    const int size = sample_.size();
    int* accepted = roomFor(accepted_, size);
    int* places = roomFor(memberPlaces_, size);
    float* memberWeight = roomFor(memberWeight_, size);
    const float *odds = errors_.odds.data(), *weight = errors_.weight.data();
    int count = 0;
    for (int i = 0; i < size; ++i)
    {
        accepted[count] = i;
        places[count] = thinned_[i];
        count += odds[i] < 1;
        memberWeight[i] = weight[i] * static_cast<float>(odds[i] < 1);
    }
    acceptedCount_ = count;
    members = static_cast<float>(count * nearCount_) / static_cast<float>(std::max(size, 1));
    if (count < MIN_MATCHES)
        return;
    estimateLocalNoise();
    piece.nearMissShare = nearMissShare();
    if (pool.hasCues())
        piece.keypointPrior = learnKeypointPrior(pool.cues(), places, count);
    keepPlausible(pool, piece);
}

const int* Membership::listMembers(const Pool& pool, const Piece& piece, int& count)
{
    count = acceptedCount_;
    if (!thin_)
        return memberPlaces_.data();
    sample_.gather(pool.pairs(), near_.data(), nearCount_);
    errors_.measure(piece.forward, sample(), true);
    weigh(pool, piece, piece.forward.tolerance, near_.data());
    count = 0;
    for (int i = 0; i < nearCount_; ++i)
    {
        near_[count] = near_[i];
        count += errors_.odds[i] < 1;
    }
    return near_.data();
}

void Membership::gatherNear(const Pool& pool, const View& view, int maxSample)
{
    const float spacing = std::sqrt(view.tolerance.spacing2);
    const Box box = boundsOf(view.anchors.span());
    int* near = roomFor(near_, pool.size());
    int inBox = 0;
    pool.select(inflated(box, spacing / 2), view.homography.val, -1, near, &inBox);
    candidates = static_cast<float>(inBox);

    seen_ = DRIFT_RADII * std::sqrt(radius2_) + LOOK_ASIDE * spacing * std::sqrt(scale2_);
    nearCount_ = pool.select(inflated(box, static_cast<float>(MAX_REACH - 1) * spacing),
                             view.homography.val, square(seen_ + view.bend), near, &inBox);
    const int size = std::min(nearCount_, maxSample);
    thin_ = size < nearCount_;
    int* thinned = roomFor(thinned_, size);
    const int step = (nearCount_ << 16) / std::max(size, 1);
    for (int k = 0; k < size; ++k)
        thinned[k] = near[k * step >> 16];
    sample_.gather(pool.pairs(), thinned, size);
    errors_.measure(view, sample(), true);
}

void Membership::calibrate(const Pool& pool, Piece& piece)
{
    View& view = piece.forward;
    Tolerance& tolerance = view.tolerance;
    ErrorHistogram histogram;
    for (int i = 0; i < sample_.size(); ++i)
        histogram.add(errors_.error2[i], errors_.distance2[i] < tolerance.spacing2);
    histogram.accumulate();

    TolerancePrior prior;
    prior.radius2 = radius2_;
    prior.seen2 = square(seen_);
    prior.minNoise2 = minNoise2_;
    // A change of scale magnifies what the detector did in image 1.
    const float magnified2 = std::max(scale2_, 1.f);
    prior.maxNoise2 =
        square(DETECTOR_NOISE) * magnified2 + square(MAX_MISFIT) * tolerance.spacing2 * scale2_;
    prior.misplaced2 = square(DETECTOR_ERROR) * magnified2;
    prior.freedom =
        FREE_MATCHES + (view.flat ? 0 : ANCHOR_FREEDOM * static_cast<float>(view.anchors.size()));
    prior.candidates = candidates * static_cast<float>(sample_.size()) /
                       static_cast<float>(std::max(nearCount_, 1));
    prior.targetArea = pool.targetArea();
    // Where near misses abound and nothing else is wrong, they follow the surface too. The view is
    // then learnt from them all, and sharpened in the end.
    // A tolerance that already refuses them would stall a curved view's growth just as well.
    const float seen = histogram.countWithin(prior.seen2);
    const bool refused = square(view.bend) > radius2_ && members > FEW_MEMBERS &&
                         seen - histogram.countWithin(radius2_) > 2 * MANY_NEAR_MISSES * seen;
    piece.errsNearby = seen > TRACKED_SHARE * prior.candidates;
    const bool many = piece.nearMissShare > (pool.hasCues() ? 2 : 1) * MANY_NEAR_MISSES;
    prior.keepsNearMisses = piece.errsNearby && (many || (refused && !pool.hasCues()));
    estimateTolerance(histogram, prior, tolerance);
    tolerance.drift2 = square(DRIFT) * tolerance.noise2;
    radius2_ = squaredRadius(tolerance, 0);
}

void Membership::weigh(const Pool& pool, const Piece& piece, const Tolerance& tolerance,
                       const int* places)
{
    errors_.weigh(tolerance, sample_.size());
    const KeypointPrior keypointPrior = piece.keypointPrior;
    const ushort* cues = pool.cues();
    float* odds = errors_.odds.data();
    for (int i = 0, size = pool.hasCues() ? sample_.size() : 0; i < size; ++i)
        odds[i] *= keypointPrior.likelihoodRatio(cues[places[i]]);
}

//! The pool is in spatial order, so the members before and after one are its neighbours.
float Membership::leastStep2(int member, int neighbours) const
{
    const float *u = errors_.u.data(), *v = errors_.v.data();
    const int* i = &accepted_[member];
    float least2 = FLT_MAX;
    for (int step = 1; step <= neighbours; ++step)
        for (const int j : {i[-step], i[step]})
            least2 = std::min(least2, square(u[*i] - u[j]) + square(v[*i] - v[j]));
    return least2;
}

void Membership::estimateLocalNoise()
{
    ErrorHistogram steps;
    const int inner = acceptedCount_ - 2, probes = std::min(inner, SMALL_SAMPLE);
    for (int k = 0; k < probes; ++k)
        steps.add(leastStep2(1 + k * inner / probes, 1));
    steps.accumulate();
    // The lower quartile of that step is about one deviation, and near misses hardly raise it.
    localNoise2 = std::max(steps.errorOf(static_cast<float>(probes) / 4), minNoise2_);
}

float Membership::nearMissShare() const
{
    // A keypoint's noise is about a unit.
    const float far2 = square(NOISE_DEVIATIONS) * std::max(scale2_, 1.f);
    // The doubled angles of errors along one line add up. Those are steps in depth, not misses.
    Point2f alongLine;
    int strays = 0;
    const int step = divUp(acceptedCount_, 4 * SMALL_SAMPLE);
    for (int k = 2; k + 2 < acceptedCount_; k += step)
        if (leastStep2(k, 2) > far2)
        {
            const float u = errors_.u[accepted_[k]], v = errors_.v[accepted_[k]];
            alongLine += Point2f(u * u - v * v, 2 * u * v) / std::max(u * u + v * v, FLT_MIN);
            ++strays;
        }
    return static_cast<float>((strays - norm(alongLine)) * step / acceptedCount_);
}

void Membership::keepPlausible(const Pool& pool, const Piece& piece)
{
    Tolerance bold = piece.forward.tolerance;
    // A precise surface is held to the tail of its noise, or it would take in whatever moves on it.
    const float curving2 =
        std::min(square(BENDING) * bold.spacing2 * scale2_, square(TAIL_DEVIATIONS) * bold.noise2);
    bold.drift2 = std::max(bold.drift2, curving2) * square(BOLDNESS);
    bold.spacing2 *= square(BOLDNESS);
    // Near misses may be the very matches that the view has yet to learn, so they are not chance.
    bold.chance =
        std::min(bold.chance,
                 chanceOf((std::max(candidates - members, 0.f) + 1) / pool.targetArea(), members));
    bold.chance /= square(BOLDNESS);
    weigh(pool, piece, bold, thinned_.data());

    const int size = sample_.size();
    float *u = errors_.u.data(), *v = errors_.v.data(), *weight = errors_.weight.data();
    const float *odds = errors_.odds.data(), *error2 = errors_.error2.data(),
                *distance2 = errors_.distance2.data();
    // A surface that left its view twice as steeply as any bends would be folding onto another.
    const float radius2 = radius2_, cone2 = square(2 * BENDING) * scale2_;
    // A guess far out must not lever a precise homography, so it counts by its inverse variance.
    const bool precise = piece.forward.flat && bold.noise2 < square(PRECISE_NOISE);
    const float perSpacing2 = 1 / bold.spacing2, widening = precise ? bold.drift2 / bold.noise2 : 0;
    int* kept = roomFor(kept_, size);
    int count = 0;
    for (int i = 0; i < size; ++i)
    {
        kept[count] = i;
        u[count] = u[i];
        v[count] = v[i];
        const float variance =
            1 + std::max(distance2[i] * perSpacing2 - CELL_REACH2, 0.f) * widening;
        weight[count] = weight[i] / variance + memberWeight_[i];
        count +=
            (memberWeight_[i] > 0) | ((odds[i] < 1) & (error2[i] < radius2 + cone2 * distance2[i]));
    }
    sample_.gather(sample(), kept, count);
    plausible = static_cast<float>(count * nearCount_) / static_cast<float>(size);
}

} // namespace svmcv
} // namespace cv
