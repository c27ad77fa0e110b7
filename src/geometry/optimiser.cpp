// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "optimiser.hpp"

namespace cv {
namespace svmcv {
namespace {

const float ODDS_SCALE = 1;

//! In nats: a step that gains less has converged.
const float MIN_GAIN = 0.05f;

//! As a share of the diagonal. The least is about the rounding of the sums.
const double MIN_DAMPING = 1e-7;
const double RETRY_DAMPING = 1e-3;

//! In radians, or the like. The derivatives of a matrix are differences over this step.
const double DERIVATIVE_STEP = 1e-7;

//! The noise is about a working unit, as firmly as this many errors would say.
const float PRIOR_ERRORS = 1;

//! Student's t with about 30 degrees of freedom is as good as a Gaussian.
const int MAX_SQUARINGS = 4;

const int POLISH_STEPS = 8;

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
    const float peak =
        constraints == 1 ? ODDS_SCALE * LINE_PEAKS[squarings_ - 1] / noise : 1 / square(noise);
    // A match that meets a map in both coordinates is right, whatever its prior.
    return {freedom * square(noise), peak, MAX_Z[squarings_ - 1], constraints == 1 ? 0.f : MAX_ODDS,
            squarings_};
}

void Optimiser::evaluate(const WeightedMatches& matches, Hypothesis& hypothesis)
{
    model_.measure(hypothesis, matches.pairs.span(), roomFor(error2_, matches.size()));
    sums_ = kernels().epipolar->weigh(matches.span(), error2_.data(), noiseModel(hypothesis.noise),
                                      roomFor(weight_, matches.size()));
    hypothesis.inliers = sums_.inliers;
    // A matrix fits as many errors as it has freedom, however small the noise (Occam's factor).
    const double noisePenalty =
        PRIOR_ERRORS * (std::log(hypothesis.noise) + 0.5 / square(hypothesis.noise));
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
    const float redundancy = std::max(errors - static_cast<float>(model_.shape.freedom), 0.f);
    const float sum2 = toUnitMean * sums_.weightedZ * model.scale2;
    return clamped(std::sqrt((sum2 + PRIOR_ERRORS) / (redundancy + PRIOR_ERRORS)), range_.least,
                   range_.most);
}

void Optimiser::linearise(const WeightedMatches& matches, const Hypothesis& hypothesis,
                          Normal& normal, Step& gradient) const
{
    NormalSums sums;
    model_.errors().sumNormal(matches.pairs.span(), weight_.data(), Matx33f(hypothesis.matrix).val,
                              sums);
    const int pairOf[3][3] = {{0, 1, 2}, {1, 3, 4}, {2, 4, 5}};
    const double scale = (2 << squarings_) / noiseModel(hypothesis.noise).scale2;
    Matx<double, 9, 9> byEntries;
    for (int i = 0; i < 9; ++i)
        for (int j = 0; j < 9; ++j)
            byEntries(i, j) = scale * sums.normal[pairOf[i / 3][j / 3]][pairOf[i % 3][j % 3]];
    const Vec<double, 9> pull = Vec<double, 9>(Vec<float, 9>(sums.gradient)) * scale;

    const Penalty penalty = model_.penaltyOf(hypothesis);
    Vec<double, 9> derivatives[MAX_PARAMETERS];
    for (int p = 0; p < model_.shape.parameters; ++p)
    {
        Hypothesis moved = hypothesis;
        Step step;
        step[p] = DERIVATIVE_STEP;
        model_.move(step, moved);
        derivatives[p] =
            Vec<double, 9>(Matx33d((moved.matrix - hypothesis.matrix) * (1 / DERIVATIVE_STEP)).val);
        const Vec<double, 9> column = byEntries * derivatives[p];
        for (int q = 0; q <= p; ++q)
            normal(p, q) = normal(q, p) = column.dot(derivatives[q]);
        normal(p, p) += penalty.curvature[p];
        gradient[p] = pull.dot(derivatives[p]) + penalty.slope[p];
    }
}

void Optimiser::refine(const WeightedMatches& matches, int steps, Hypothesis& hypothesis)
{
    evaluate(matches, hypothesis);
    const int size = model_.shape.parameters;
    Normal normal;
    Step gradient;
    double damping = MIN_DAMPING;
    float noise = hypothesis.noise;
    bool moved = true;
    for (int step = 0; step < steps && hypothesis.exists(); ++step)
    {
        if (moved)
        {
            linearise(matches, hypothesis, normal, gradient);
            noise = measureNoise(hypothesis.noise);
        }
        // The sums are brought to a mean diagonal of 1, since cv::Cholesky's test is absolute.
        const double scale = size / trace(normal);
        Normal damped = normal * scale;
        Step change = gradient * -scale;
        for (int p = 0; p < size; ++p)
            damped(p, p) += damping * (damped(p, p) + 1e-3);
        Hypothesis next = hypothesis;
        next.noise = noise;
        next.score = -DBL_MAX;
        if (scale > 0 && scale < DBL_MAX &&
            Cholesky(damped.val, MAX_PARAMETERS * sizeof(double), size, change.val, sizeof(double),
                     1))
        {
            model_.move(change, next);
            evaluate(matches, next);
        }
        const bool converged = next.exists() && std::abs(next.score - hypothesis.score) < MIN_GAIN;
        moved = next.score > hypothesis.score || converged;
        if (moved)
            hypothesis = next;
        if (converged)
            return;
        damping =
            moved ? std::max(damping / 10, MIN_DAMPING) : std::max(damping * 30, RETRY_DAMPING);
    }
}

void Optimiser::polish(const WeightedMatches& matches, Hypothesis& hypothesis)
{
    refine(matches, POLISH_STEPS, hypothesis);
    Hypothesis best = hypothesis;
    for (const int squarings : {2, MAX_SQUARINGS})
    {
        Hypothesis next = best;
        squarings_ = squarings;
        // Shorter tails widen the scale that fits the same errors.
        next.noise *= 1.1f;
        evaluate(matches, next);
        if (!(next.score > best.score - MIN_GAIN))
            break;
        refine(matches, POLISH_STEPS, best = next);
    }
    // Scores are compared under the long tails.
    squarings_ = 1;
    best.noise = hypothesis.noise;
    evaluate(matches, hypothesis = best);
}

double Optimiser::uncertainty(const WeightedMatches& matches, Hypothesis hypothesis)
{
    evaluate(matches, hypothesis);
    Normal normal;
    Step gradient;
    linearise(matches, hypothesis, normal, gradient);
    const int size = model_.shape.parameters;
    Normal inverse = Normal::eye();
    const size_t stride = MAX_PARAMETERS * sizeof(double);
    if (!Cholesky(normal.val, stride, size, inverse.val, stride, size))
        return DBL_MAX;
    return std::sqrt(trace(inverse) - (MAX_PARAMETERS - size));
}

} // namespace svmcv
} // namespace cv
