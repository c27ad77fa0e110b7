// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "ransac.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The chance of drawing no right sample at which the search stops.
const float RISK = 0.01f;

//! Scores of one solution differ down to this share of the best. Such hypotheses are optimised,
//! and at the end compared on all matches.
const float PROMISING = 0.85f;
const size_t MAX_LEADERS = 6;

//! The steps of a hypothesis: on the subset at a widened noise, then at its own, and if it is among
//! the leaders at the end, one more on all matches.
const int STEPS = 3;

//! A hypothesis from a minimal sample errs by this many times the noise.
const float FIRST_WIDENING = 1.5f;

//! In radians: matrices this close, in units of SPREAD, are one solution.
const double SAME_ANGLE = 0.03;

//! With few inliers, a sample of right matches often gives a poor hypothesis, since
//! they crowd on one surface. The search then draws more samples by this factor.
const double WEAK_EFFORT = 4;

bool coincide(const GeometricModel& model, const Hypothesis& a, const Hypothesis& b)
{
    const double row = model.isMap() ? SPREAD : 1 / SPREAD, column = 1 / SPREAD;
    const Matx33d units(1, 1, column, 1, 1, column, row, row, row * column);
    const double cosine = normalised(a.matrix.mul(units)).dot(normalised(b.matrix.mul(units)));
    return std::abs(cosine) > std::cos(SAME_ANGLE);
}

} // namespace

Ransac::Ransac(const GeometricModel& model, const WeightedMatches& matches, const NoiseRange& noise)
    : model_(model), matches_(matches),
      subset_(matches.resample(matches.weight, 2 * PROBES / model.shape.constraints)),
      firstNoise_(noise.most * FIRST_WIDENING), wideOptimiser_(model, {firstNoise_, firstNoise_}),
      optimiser_(model, noise)
{
}

void Ransac::offer(const Matx33d& matrix)
{
    Hypothesis guess;
    guess.matrix = matrix;
    model_.adopt(subset_, guess);
    offer(guess);
}

void Ransac::offer(Hypothesis guess)
{
    guess.noise = firstNoise_;
    wideOptimiser_.refine(subset_, STEPS, guess);
    guess.noise = firstNoise_ / FIRST_WIDENING;
    optimiser_.refine(subset_, STEPS, guess);
    if (!guess.exists())
        return;
    guess.preference = model_.preferenceFor(guess);
    const auto twin = std::find_if(leaders_.begin(), leaders_.end(), [&](const Hypothesis& leader) {
        return coincide(model_, leader, guess);
    });
    if (twin != leaders_.end() && !isBetter(guess, *twin))
        return;
    if (twin != leaders_.end())
        leaders_.erase(twin);
    leaders_.insert(std::upper_bound(leaders_.begin(), leaders_.end(), guess, isBetter), guess);
    leaders_.resize(std::min(leaders_.size(), MAX_LEADERS));
}

int Ransac::samplesNeeded(const WeightedSampler& sampler, const Effort& effort) const
{
    const std::vector<float> error2 = model_.squaredErrors(leaders_[0], matches_.pairs.span());
    const double right =
        sampler.chanceWithin(error2.data(), square(NOISE_DEVIATIONS * leaders_[0].noise));
    const double chance = model_.shape.yield * std::pow(right, model_.shape.sampleSize);
    const double needed = -std::log(RISK) / std::max(chance, 1e-9) *
                          (leaders_[0].inliers < MANY_INLIERS ? WEAK_EFFORT : 1);
    return std::max(static_cast<int>(std::min<double>(needed, effort.most)), effort.least);
}

void Ransac::search(const Effort& effort)
{
    const int sampleSize = model_.shape.sampleSize;
    if (matches_.size() < sampleSize)
        return;
    const WeightedSampler sampler(matches_);
    const ErrorKernels& errors = model_.errors();
    const float radius2 = square(USUAL_NOISES * firstNoise_);
    RNG rng;
    std::vector<int> samples(static_cast<size_t>(BATCH) * sampleSize);
    std::vector<Matx33d> matrices;
    float record = 0;
    double bestScore = -DBL_MAX;
    // A few matches have few samples.
    double distinct = -std::log(RISK) / model_.shape.yield;
    for (int k = 0; k < sampleSize; ++k)
        distinct *= static_cast<double>(matches_.size() - k) / (k + 1);
    for (int drawn = 0, needed = effort.most; drawn < needed && drawn < distinct;)
    {
        const int batch = std::min(BATCH, effort.least);
        int count = 0;
        for (int k = 0; k < batch; ++k)
            count +=
                sampler.draw(rng, sampleSize, &samples[static_cast<size_t>(count) * sampleSize]);
        drawn += batch;
        matrices.clear();
        if (count > 0)
            model_.generate(matches_.pairs.span(), samples.data(), count, matrices);

        std::vector<float> scores(matrices.size());
        for (size_t k = 0; k < matrices.size(); ++k)
            scores[k] = errors.score(subset_.span(), Matx33f(matrices[k]).val, radius2);
        // Raw scores on a few matches tell little, and those are quickly optimised.
        for (int offers = drawn > effort.least ? 1 : std::max(PROBES / (subset_.size() + 1), 1);
             offers > 0 && !scores.empty(); --offers)
        {
            const auto best = std::max_element(scores.begin(), scores.end());
            if (*best > PROMISING * record)
                offer(matrices[best - scores.begin()]);
            record = std::max(record, *best);
            *best = 0;
        }
        if (!leaders_.empty() && leaders_[0].score > bestScore)
        {
            bestScore = leaders_[0].score;
            needed = samplesNeeded(sampler, effort);
        }
    }
}

std::vector<Hypothesis> Ransac::finish()
{
    std::vector<Hypothesis> result;
    for (Hypothesis leader : leaders_)
        if (result.empty() || leader.score > PROMISING * leaders_[0].score)
        {
            optimiser_.refine(matches_, STEPS + 1, leader);
            leader.preference = model_.preferenceFor(leader);
            if (leader.exists())
                result.push_back(leader);
        }
    std::stable_sort(result.begin(), result.end(), isBetter);
    return result;
}

} // namespace svmcv
} // namespace cv
