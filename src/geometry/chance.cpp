// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "estimator.hpp"

#include "../base/homography.hpp"
#include "epipolar_models.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The significance that an answer needs rises between these numbers of matches, from one that
//! random sets reach under once in 100 times to one that they reach under once in 10,000.
const float FEW_MATCHES = 14, MANY_MATCHES = 20;
const float LEAST_BOUND = 3.7f, MOST_BOUND = 9.3f;

//! In nats: the choice of how many inliers to take, unless that is all matches.
const float COST_OF_CHOICE = 1.5f;

//! In nats: about one in seven random samples of four or more is in front of both cameras.
const float GAIN_OF_ORIENTATION = 2;

//! Unrelated photographs are a little alike, with sky above ground, and crossed pairs measure the
//! density of clumps only roughly. So among many matches, outliers are taken to be this much denser
//! than they seem near a map, or in a wide band around epipolar lines.
const float LIKENESS = 1.5f;

//! An error under this share of the noise is luck.
const float LEAST_ERROR = 0.3f;

//! In pixels: the furthest that noise parts two copies of a match.
const float COPY_REACH = 4 * SAME_PIXELS;

//! This share of maps is within about this much of the identity, in each way that logPriorOf()
//! knows.
const float USUAL_SHARE = 0.4f, USUAL_DEPARTURE = 0.25f;

//! The volume of the errors up to a radius.
float volumeWithin(float radius, const GeometricModel& model)
{
    return model.isMap() ? static_cast<float>(CV_PI) * square(radius) : 2 * radius;
}

//! For k of n matches with m = constraints x k - freedom errors to spare, whose squares sum to r^2:
//! NFA = C(n, k) sqrt(C(k, sample)) x the volume of an m-ball of radius r x density^(m /
//! constraints). The errors ascend.
float bestOverInliers(const GeometricModel::Shape& shape, const std::vector<float>& errors2,
                      float total, float density)
{
    const int sample = divUp(shape.freedom, shape.constraints);
    const float logDensity = std::log(density) / static_cast<float>(shape.constraints);
    float best = -FLT_MAX, logSubsets = 0, sum2 = 0;
    for (int k = 1; k <= static_cast<int>(errors2.size()); ++k)
    {
        const float count = static_cast<float>(k);
        logSubsets += std::log(std::max(total - count + 1, 1.f) / count);
        sum2 += errors2[k - 1];
        if (k <= sample)
            continue;
        logSubsets += std::log(count / static_cast<float>(k - sample)) / 2;
        const float spare = static_cast<float>(shape.constraints * k - shape.freedom);
        // Stirling's formula for the ball.
        const float logVolume =
            spare / 2 * (std::log(static_cast<float>(CV_2PI) * sum2 / spare) + 1) -
            std::log(static_cast<float>(CV_PI) * spare) / 2;
        // The fewer errors are to spare, the more of a sample's several solutions fit them.
        best = std::max(best, -(logSubsets + logVolume + spare * logDensity) - 1 / spare -
                                  (count + 0.5f < total ? COST_OF_CHOICE : 0));
    }
    return best;
}

//! Most maps turn, stretch and tilt little, and few that random matches give do. So such maps get
//! more of the false alarms that are allowed (Genovese and others, 2006). This is ln of that
//! factor, whose mean over random maps is about 1. `pixels` are those of both images.
float logPriorOf(const Matx33f& map, int freedom, const Vec2f& pixels)
{
    const Matx22f j = jacobian(map, Point2f()) * (pixels[0] / pixels[1] / 2);
    const Vec2f conformal(j(0, 0) + j(1, 1), j(1, 0) - j(0, 1));
    // A similarity, an affine map and a homography each add two of these numbers.
    const Vec2f departures[] = {
        conformal - Vec2f(1, 0), Vec2f(j(0, 0) - j(1, 1), j(1, 0) + j(0, 1)) / norm(conformal),
        Vec2f(map(2, 0), map(2, 1)) * (ORDINARY_DIAGONAL / 2 * pixels[0] / map(2, 2))};
    float prior = 1;
    for (int k = 0; 4 + 2 * k <= freedom; ++k)
    {
        // Student's t in the plane, against the density of random maps at 0, about 1 / 3 pi.
        const float ratio =
            3 *
            square(USUAL_DEPARTURE / (square(USUAL_DEPARTURE) + departures[k].dot(departures[k])));
        prior *= 1 - USUAL_SHARE + USUAL_SHARE * clamped(ratio, 0, FLT_MAX);
    }
    return std::log(prior);
}

} // namespace

ChanceTest::ChanceTest(const Matches& matches, bool tracked)
    : matches_(matches), pairs_(matches.pairs.span()), tracked_(tracked),
      strictness_(clamped(
          (static_cast<float>(pairs_.size) - FEW_MATCHES) / (MANY_MATCHES - FEW_MATCHES), 0, 1)),
      pixels_(pixelOf(matches.frame1), pixelOf(matches.frame2)),
      tracker_(matches.frame1, matches.frame2)
{
    if (tracked)
        tracker_.estimate(pairs_);
    const std::vector<int> sample = evenSample(pairs_.size, PROBES);
    const int size = static_cast<int>(sample.size());
    crossed_.resize(2 * FITTED_MATCHES);
    int count = 0;
    for (const int offset : evenSample(size - 1, 2 * FITTED_MATCHES / std::max(size, 1)))
        for (int k = 0, other = offset + 1; k < size; ++k, other = other + 1 < size ? other + 1 : 0)
        {
            const int i = sample[k], j = sample[other];
            crossed_.set(count, pairs_.x[i], pairs_.y[i], pairs_.u[j], pairs_.v[j]);
            count += !areCopies(i, j, COPY_REACH);
        }
    crossed_.resize(count);
}

//! Whether two matches have the same pixels in one image, and lie within `reach` in the other.
inline bool ChanceTest::areCopies(int i, int j, float reach) const
{
    const PairSpan& p = pairs_;
    const float first2 = (square(p.x[i] - p.x[j]) + square(p.y[i] - p.y[j])) / square(pixels_[0]);
    const float second2 = (square(p.u[i] - p.u[j]) + square(p.v[i] - p.v[j])) / square(pixels_[1]);
    return (std::min(first2, second2) < square(SAME_PIXELS)) &
           (std::max(first2, second2) < square(reach));
}

//! The density of the errors of wrong matches at 0. Points that clump raise it.
float ChanceTest::outlierDensity(const GeometricModel& model, const Hypothesis& hypothesis) const
{
    // A few points span less than their image.
    const float size = static_cast<float>(pairs_.size);
    const Size2f extent = matches_.frame2.extent * (1 + 2 / size);
    const float noise = std::max(hypothesis.noise, pixels_[1]);
    // A Sampson error is about the distance in image 2 over the root of 2.
    float density = model.isMap()
                        ? std::max(1 / extent.area(), tracker_.chanceWithin(square(noise)) /
                                                          volumeWithin(noise, model))
                        : std::max(std::hypot(extent.width, extent.height) / extent.area(),
                                   tracker_.chanceWithinBand(1) / 2) *
                              std::sqrt(2.f);

    const std::vector<float> error2 = model.squaredErrors(hypothesis, crossed_.span());
    // A degenerate matrix gives any pair a tiny error, so the least error that counts is tried too.
    for (const float radius : {LEAST_ERROR * hypothesis.noise, 2 * noise, TAIL_DEVIATIONS * noise})
    {
        const auto hits = std::count_if(error2.begin(), error2.begin() + crossed_.size(),
                                        [&](float e2) { return e2 < square(radius); });
        // The first hit may be luck, and in the narrowest band the first few.
        const float sure = static_cast<float>(hits) - (radius < noise ? NOISE_DEVIATIONS : 1);
        density = std::max(
            density, sure / (static_cast<float>(crossed_.size()) * volumeWithin(radius, model)));
    }
    const bool alike = model.isMap() || noise > NOISE_DEVIATIONS * pixels_[1];
    return alike ? density * (1 + LIKENESS * std::min(size / PROBES, 1.f)) : density;
}

float ChanceTest::significanceOf(const GeometricModel& model, const Hypothesis& hypothesis) const
{
    const std::vector<float> error2 = model.squaredErrors(hypothesis, pairs_);
    const float radius = TAIL_DEVIATIONS * hypothesis.noise;
    const std::vector<int> inliers =
        listWhere(pairs_.size, [&](int i) { return error2[i] < square(radius); });
    std::vector<int> sample = evenSample(inliers, PROBES / 2), distinct, copies;
    std::stable_sort(sample.begin(), sample.end(),
                     [&](int i, int j) { return error2[i] < error2[j]; });

    // The best of its copies stands for a match. One that only shares a point counts as an outlier.
    const float reach = clamped(radius / pixels_[1], SAME_PIXELS, COPY_REACH);
    Pairs taken;
    taken.resize(PROBES / 2);
    for (const int i : sample)
    {
        const int count = static_cast<int>(distinct.size());
        const auto hasNeighbour = [&](float within) {
            return kernels().countNear(taken.x(), taken.y(), count, pairs_.x[i], pairs_.y[i],
                                       square(within * pixels_[0])) > 0 ||
                   kernels().countNear(taken.u(), taken.v(), count, pairs_.u[i], pairs_.v[i],
                                       square(within * pixels_[1])) > 0;
        };
        const bool crowded = hasNeighbour(SAME_PIXELS);
        if (crowded && std::any_of(distinct.begin(), distinct.end(),
                                   [&](int j) { return areCopies(i, j, reach); }))
            copies.push_back(i);
        else if (!crowded || !hasNeighbour(1))
        {
            taken.set(count, pairs_.x[i], pairs_.y[i], pairs_.u[i], pairs_.v[i]);
            distinct.push_back(i);
        }
    }
    if (static_cast<int>(sample.size() - copies.size()) <= model.shape.sampleSize)
        return model.isMap() && !tracked_ && static_cast<int>(inliers.size()) == pairs_.size
                   ? 0
                   : -FLT_MAX;

    const float sampled = static_cast<float>(sample.size()) / static_cast<float>(inliers.size());
    const float density = outlierDensity(model, hypothesis);
    const float least2 = square(std::max(roundingNoise(matches_), LEAST_ERROR * hypothesis.noise));
    const auto bestAmong = [&](int total, const std::function<bool(int)>& counts) {
        std::vector<float> errors2;
        for (const int i : distinct)
            if (counts(i))
                errors2.push_back(std::max(error2[i], least2));
        const float among = static_cast<float>(total) * sampled -
                            static_cast<float>(std::count_if(copies.begin(), copies.end(), counts));
        return bestOverInliers(model.shape, errors2, among, density);
    };
    float best = bestAmong(pairs_.size, [](int) { return true; });
    if (pairs_.size <= PROBES && best < 4 * MOST_BOUND)
    {
        // A corner that is matched at several scales is the likelier to be right.
        std::vector<uchar> repeated(pairs_.size);
        for (int i = 0; i < pairs_.size; ++i)
            for (int j = 0; j < i; ++j)
                if (areCopies(i, j, reach))
                    repeated[i] = repeated[j] = 1;
        best =
            std::max(best, bestAmong(countNonZero(repeated), [&](int i) { return repeated[i]; }));
    }
    best += model.shape.sampleSize >= 4 ? strictness_ * GAIN_OF_ORIENTATION : 0;
    // Wrong tracks resemble the identity, and so do many matches of unrelated photographs.
    if (model.isMap() && !tracked_)
        best += logPriorOf(hypothesis.matrix, model.shape.freedom, pixels_) *
                std::max(1 - static_cast<float>(pairs_.size) / PROBES, 0.f);
    // Only what is well beyond chance in the sample holds for the other inliers too.
    return best + std::max(best - 2 * MOST_BOUND, 0.f) * (1 / sampled - 1);
}

bool ChanceTest::passes(const Hypothesis& hypothesis) const
{
    return hypothesis.significance == 0 ||
           hypothesis.significance > LEAST_BOUND + strictness_ * (MOST_BOUND - LEAST_BOUND);
}

float significanceOfDepth(const WeightedMatches& matches, const std::vector<float>& parallax2,
                          const Hypothesis& general, int freedom)
{
    const std::vector<float> error2 =
        FundamentalModel().squaredErrors(general, matches.pairs.span());

    // Each match off the plane has a chance of being right, and a likelihood ratio if it is.
    struct OffPlane
    {
        bool slight;
        float share, right, ratio;
    };
    std::vector<OffPlane> offPlane;
    float flat = 0, expected = 1, found = 1;
    for (int i = 0; i < matches.size(); ++i)
    {
        if (!(parallax2[i] > square(USUAL_NOISES * general.noise)))
        {
            flat += matches.share[i];
            continue;
        }
        // The density of the error at 0 if the parallax has a random direction.
        const float chance = 1 / (static_cast<float>(CV_PI) * std::sqrt(parallax2[i]));
        const float odds = std::min(matches.odds[i] / PEAK_DENSITY * chance, 1.f);
        const float share = matches.share[i], right = odds / (1 + odds);
        const float ratio =
            PEAK_DENSITY * densityOfError(error2[i] * matches.precision[i], general.noise) / chance;
        offPlane.push_back(
            {parallax2[i] < square(DETECTOR_ERROR * matches.pixel), share, right, ratio});
        expected += share * right;
        found += share * right * ratio / (1 - right + right * ratio);
    }

    // Fewer may be right than the prior expects, and that is no evidence against the rest.
    const float scale = std::min(found / expected, 1.f);
    float clear = 0, slight = 0;
    std::vector<float> luck(freedom);
    for (const OffPlane& one : offPlane)
    {
        (one.slight ? slight : clear) +=
            one.share * std::log(1 + scale * one.right * (one.ratio - 1));
        if (one.ratio > 1)
            luck.push_back(one.share * std::log(one.ratio));
    }
    // Lenses, detectors and uneven walls cause slight parallax, in both coordinates of a match.
    // The matches that fix the epipole prove nothing by lying on their lines.
    std::nth_element(luck.begin(), luck.end() - freedom, luck.end());
    return clear + std::max(slight - 2 * BIAS_PER_MATCH * flat, 0.f) -
           std::accumulate(luck.end() - freedom, luck.end(), 0.f) - std::log(scale * expected);
}

} // namespace svmcv
} // namespace cv
