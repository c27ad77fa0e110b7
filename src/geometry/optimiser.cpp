// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "optimiser.hpp"

#include "../base/cholesky.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Wrong matches lie on a line more often than chance would have it, as repeats and near misses do.
//! So a likelihood takes only this share of the odds.
const float LINE_TRUST = 0.09f;

//! The same for a map: the odds of an exact fit at the most noise, unless the image is too small.
const float MAP_ODDS = 50;

//! In nats: a step that gains less has converged.
const float MIN_GAIN = 0.05f;

//! How a fit follows the narrow valley of its cost. Dampings are shares of the diagonal.
struct Pace
{
    double leastDamping, retryDamping; //!< the second after a step that failed
    int rounds;                        //!< see solve()
    int polishSteps;
};

//! Most fits converge in half as many steps. A few matches leave a longer valley, above all through
//! a long lens, and their steps cost little.
const Pace& paceFor(const WeightedMatches& matches)
{
    static const Pace USUAL = {1e-7, 1e-3, 2, 8}, PATIENT = {1e-12, 1e-8, 4, 32};
    return matches.size() > SMALL_SAMPLE ? USUAL : PATIENT;
}

//! In radians, or the like. The derivatives of a matrix are differences over this step.
const double DERIVATIVE_STEP = 1e-7;

//! A fit with few errors to spare may be precise by luck. So below the scale of the search, the
//! prior of the noise falls with this power.
const float NOISE_PRIOR_POWER = 2;

//! Student's t with about 30 degrees of freedom is as good as a Gaussian.
const int MAX_SQUARINGS = 4;

//! A parameter that changes nothing is damped as if it had this share of the mean diagonal.
const double MIN_DIAGONAL = 1e-3;

using Entries = Vec<double, 9>;
using Normal = Matx<double, MAX_PARAMETERS, MAX_PARAMETERS>;

Entries changeOf(const Hypothesis& from, const Hypothesis& to)
{
    return Entries(Matx33d(to.matrix - from.matrix).val);
}

} // namespace

float densityOfError(float error2, float noise)
{
    return 1 / (noise * square(1 + error2 / (3 * square(noise))));
}

NoiseModel Optimiser::noiseModel(float noise) const
{
    // The density at 0, relative to that of one squaring and a noise of 1, by the constraints. It
    // is 1 / 2 pi in a plane for any tail.
    static const float LINE_PEAKS[] = {1, 1.0474f, 1.0675f, 1.0767f};
    // Beyond these the density is under 1e-7.
    static const float MAX_Z[] = {3000, 55, 6.5f, 1.74f};
    const int constraints = model_.shape.constraints;
    const float freedom = static_cast<float>((2 << squarings_) - constraints);
    // The wider the errors, the fewer near misses lie among them.
    const float trust = std::min(LINE_TRUST * std::max(range_.most / USUAL_NOISES, 1.f), 1.f);
    const float peak =
        model_.isMap() ? 1 / square(noise) : trust * LINE_PEAKS[squarings_ - 1] / noise;
    return {freedom * square(noise), peak, MAX_Z[squarings_ - 1], mapOdds_, squarings_};
}

void Optimiser::evaluate(const WeightedMatches& matches, Hypothesis& hypothesis)
{
    // A match that meets a map in both coordinates is right, whatever its prior.
    if (model_.isMap())
        mapOdds_ = std::min(MAP_ODDS * square(range_.most), matches.targetArea / 2);
    model_.measure(hypothesis, matches.pairs.span(), roomFor(error2_, matches.size()));
    sums_ = kernels().geometry->weigh(matches.span(), error2_.data(), noiseModel(hypothesis.noise),
                                      roomFor(weight_, matches.size()));
    hypothesis.inliers = sums_.inliers;
    // A matrix fits as many errors as it has freedom, however small the noise (Occam's factor).
    const double noisePenalty =
        NOISE_PRIOR_POWER * std::log(std::max(range_.most / SCALE_STEP / hypothesis.noise, 1.f));
    const double score = sums_.logLikelihood + model_.shape.freedom * std::log(hypothesis.noise) -
                         noisePenalty - model_.penaltyOf(hypothesis).value;
    hypothesis.score = score > -DBL_MAX ? score : -DBL_MAX;
}

float Optimiser::measureNoise(float noise) const
{
    // The weighted mean square, which converges faster than the plain step (Kent and others, 1994).
    const NoiseModel model = noiseModel(noise);
    const float toUnitMean = static_cast<float>(2 << squarings_) * square(noise) / model.scale2;
    const float errors = toUnitMean * sums_.weights * static_cast<float>(model_.shape.constraints);
    const float redundancy = errors - static_cast<float>(model_.shape.freedom);
    const float sum2 = toUnitMean * sums_.weightedZ * model.scale2;
    const float usual = range_.most / SCALE_STEP;
    const float cautious =
        redundancy > NOISE_PRIOR_POWER ? std::sqrt(sum2 / (redundancy - NOISE_PRIOR_POWER)) : usual;
    return clamped(std::max(std::sqrt(sum2 / std::max(redundancy, 1.f)), std::min(cautious, usual)),
                   range_.least, range_.most);
}

//! The cost near a hypothesis: quadratic in the matrix's entries, plus the prior.
struct Optimiser::Linearisation
{
    Matx<double, 9, 9> curvature;
    Entries slope;
    Entries derivatives[MAX_PARAMETERS]; //!< of the entries
    Penalty penalty;
    Normal normal; //!< in the parameters
};

void Optimiser::linearise(const WeightedMatches& matches, const Hypothesis& hypothesis,
                          Linearisation& out) const
{
    NormalSums sums;
    model_.errors().sumNormal(matches.pairs.span(), weight_.data(), Matx33f(hypothesis.matrix).val,
                              sums);
    const int pairOf[3][3] = {{0, 1, 2}, {1, 3, 4}, {2, 4, 5}};
    const double scale = static_cast<double>(2 << squarings_) / noiseModel(hypothesis.noise).scale2;
    for (int i = 0; i < 9; ++i)
    {
        out.slope[i] = scale * sums.gradient[i];
        for (int j = 0; j < 9; ++j)
            out.curvature(i, j) = scale * sums.normal[pairOf[i / 3][j / 3]][pairOf[i % 3][j % 3]];
    }
    out.penalty = model_.penaltyOf(hypothesis);
    for (int p = 0; p < model_.shape.parameters; ++p)
    {
        Hypothesis moved = hypothesis;
        Step step;
        step[p] = DERIVATIVE_STEP;
        model_.move(step, moved);
        out.derivatives[p] = changeOf(hypothesis, moved) * (1 / DERIVATIVE_STEP);
        const Entries column = out.curvature * out.derivatives[p];
        for (int q = 0; q <= p; ++q)
            out.normal(p, q) = out.normal(q, p) = column.dot(out.derivatives[q]);
        out.normal(p, p) += out.penalty.curvature[p];
    }
}

//! The matrix is not linear in its parameters, so a step leaves the narrow valley of the cost, as
//! with long lenses or unknown cameras. Further steps on the same sums lead back into it.
bool Optimiser::solve(const Linearisation& around, double damping, int rounds,
                      Hypothesis& hypothesis) const
{
    const int size = model_.shape.parameters;
    // The damping is relative to the mean diagonal.
    const double scale = size / trace(around.normal);
    if (!(scale > 0 && scale < DBL_MAX))
        return false;
    const Hypothesis start = hypothesis;
    Step total;
    for (int round = 0; round < rounds; ++round)
    {
        const Entries slope = around.slope + around.curvature * changeOf(start, hypothesis);
        Normal damped = around.normal * scale;
        Step step;
        for (int p = 0; p < size; ++p)
        {
            const double added = damping * (damped(p, p) + MIN_DIAGONAL);
            damped(p, p) += added;
            step[p] = -scale * (slope.dot(around.derivatives[p]) + around.penalty.slope[p] +
                                around.penalty.curvature[p] * total[p]) -
                      added * total[p];
        }
        if (!(solvePositiveDefinite(damped, step, size) < HUGE_VAL))
            return false;
        total += step;
        hypothesis = start;
        model_.move(total, hypothesis);
    }
    return true;
}

void Optimiser::refine(const WeightedMatches& matches, int steps, Hypothesis& hypothesis)
{
    evaluate(matches, hypothesis);
    const Pace& pace = paceFor(matches);
    Linearisation around;
    double damping = pace.leastDamping;
    float noise = hypothesis.noise;
    bool moved = true;
    for (int step = 0; step < steps && hypothesis.exists(); ++step)
    {
        if (moved)
        {
            linearise(matches, hypothesis, around);
            noise = measureNoise(hypothesis.noise);
        }
        Hypothesis next = hypothesis;
        next.noise = noise;
        next.score = -DBL_MAX;
        if (solve(around, damping, model_.isMap() ? 1 : pace.rounds, next))
            evaluate(matches, next);
        const bool converged = next.exists() && std::abs(next.score - hypothesis.score) < MIN_GAIN;
        moved = next.score > hypothesis.score || converged;
        if (moved)
            hypothesis = next;
        if (converged)
            return;
        damping = moved ? std::max(damping / 10, pace.leastDamping)
                        : std::max(damping * 30, pace.retryDamping);
    }
}

void Optimiser::polish(const WeightedMatches& matches, Hypothesis& hypothesis)
{
    const int steps = paceFor(matches).polishSteps;
    refine(matches, steps, hypothesis);
    Hypothesis best = hypothesis;
    for (const int squarings : {2, MAX_SQUARINGS})
    {
        Hypothesis next = best;
        squarings_ = squarings;
        // Shorter tails widen the scale that fits the same errors.
        next.noise *= 1.1f;
        evaluate(matches, next);
        // Errors at the least noise are rounding, which has no tails.
        if (!(next.score > best.score - MIN_GAIN) && hypothesis.noise > range_.least)
            break;
        refine(matches, steps, best = next);
    }
    // Scores are compared under the long tails.
    squarings_ = 1;
    best.noise = hypothesis.noise;
    evaluate(matches, hypothesis = best);
}

} // namespace svmcv
} // namespace cv
