// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "trend.hpp"

#include "../base/cholesky.hpp"
#include "../base/homography.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The deviations of the shear, as a share of the scale, and of the perspective, per pixel. `cost`
//! is -ln of the prior odds: a needless freedom does harm that grows with the distance from the
//! matches.
const struct Prior
{
    double shear, perspective, cost;
} PRIORS[] = {{1e-6, 1e-9, 0},                     // a similarity
              {0.15, 1e-9, 0},                     // an affine map
              {0.015, 0.1 * USUAL_PERSPECTIVE, 3}, // a slight change of viewpoint
              {0.15, 0.5 * USUAL_PERSPECTIVE, 3},  // an ordinary one
              {0.5, 3 * USUAL_PERSPECTIVE, 6}};    // a steep one

//! The guess at the noise counts as this many measurements, since a few samples may leave none.
const double GUESS_FREEDOM = 2;

//! Each sample gives the derivatives of u by the first row and by the perspective, those of v by
//! the perspective, and its errors. The derivatives of v by the second row are those of u by the
//! first.
constexpr int COLUMNS = 9;
const int U_COLUMNS[] = {0, 1, 2, -1, -1, -1, 3, 4, 7};
const int V_COLUMNS[] = {-1, -1, -1, 0, 1, 2, 5, 6, 8};

Matx33d matrixOf(const Vec<double, 8>& h)
{
    return Matx33d(h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7], 1);
}

} // namespace

void TrendFitter::setSamples(const PairSpan& samples, const float* weights,
                             const Matx33f& homography, float noise2)
{
    samples_ = samples;
    weights_ = weights;
    start_ = homography;
    guessedNoise2_ = noise2;
    Point2d centre;
    double spread2 = 0;
    for (int i = 0; i < samples.size; ++i)
        centre += Point2d(samples.x[i], samples.y[i]) / samples.size;
    for (int i = 0; i < samples.size; ++i)
        spread2 += square(samples.x[i] - centre.x) + square(samples.y[i] - centre.y);
    radius_ = std::max(std::sqrt(spread2 / samples.size), 1e-3);
    const Matx33d fromSource(radius_, 0, centre.x, 0, radius_, centre.y, 0, 0, 1);
    Matx33d h = Matx33d(homography) * fromSource;
    h *= 1 / h(2, 2);
    toSource_ = fromSource.inv();
    fromTarget_ = Matx33d(1, 0, h(0, 2), 0, 1, h(1, 2), 0, 0, 1);
    h = fromTarget_.inv() * h;
    entries_ = Vec<double, 8>(h.val);
    // A step keeps every sample clear of the horizon, or at least half as far as it was.
    floor_ = std::min(CLEAR_DENOMINATOR, leastDenominator(h * toSource_, samples) / 2);

    columns_.resize(static_cast<size_t>(samples.size) * COLUMNS);
    for (int i = 0; i < samples.size; ++i)
    {
        const Vec3d p = toSource_ * Vec3d(samples.x[i], samples.y[i], 1), q = h * p;
        const double w = 1 / std::max(q[2], floor_), x = p[0] * w, y = p[1] * w;
        const double u = q[0] * w, v = q[1] * w;
        const double errorU = samples.u[i] - fromTarget_(0, 2) - u;
        const double errorV = samples.v[i] - fromTarget_(1, 2) - v;
        const Vec<float, COLUMNS> row =
            Vec<double, COLUMNS>(x, y, w, -u * x, -u * y, -v * x, -v * y, errorU, errorV);
        std::copy_n(row.val, COLUMNS, &columns_[static_cast<size_t>(i) * COLUMNS]);
    }
}

//! With the samples' covariance L L', it leaves L^-1 x the columns in `rows_`, and returns ln det
//! L. It weighs a Bend and learns none: that is left to cv::ml::SVM.
double TrendFitter::whiten(const Bend& bend)
{
    const int size = samples_.size, bent = bend.power > 0 ? size : 0, width = bent + COLUMNS;
    rows_.resize(static_cast<size_t>(size) * width);
    ViewSpan places = {};
    places.x = samples_.x;
    places.y = samples_.y;
    places.size = bent;
    places.basis = BASIS_GAUSSIAN;
    places.gamma = 1 / square(bend.length);
    kernels().gram(places, roomFor(covariance_, bent * bent));

    double logDeterminant = 0;
    float* row = rows_.data();
    for (int i = 0; i < size; ++i, row += width)
    {
        // Scaling each sample by its weight makes the noise's covariance the identity.
        const float scale = std::sqrt(weights_[i]);
        for (int j = i; j < bent; ++j)
            row[j] = bend.power * scale * std::sqrt(weights_[j]) * covariance_[i * size + j];
        row[std::min(i, bent)] += 1;
        for (int c = 0; c < COLUMNS; ++c)
            row[bent + c] = scale * columns_[static_cast<size_t>(i) * COLUMNS + c];
        logDeterminant -= std::log(weights_[i]);
    }
    return (logDeterminant + factorise(rows_.data(), bent, width)) / 2;
}

TrendFitter::NormalEquations TrendFitter::normalEquations() const
{
    const size_t width = rows_.size() / samples_.size;
    Matx<double, COLUMNS, COLUMNS> products, normal;
    for (size_t end = width; end <= rows_.size(); end += width)
    {
        const Vec<double, COLUMNS> row = Vec<float, COLUMNS>(&rows_[end - COLUMNS]);
        for (int i = 0; i < COLUMNS; ++i)
            for (int j = 0; j < COLUMNS; ++j)
                products(i, j) += row[i] * row[j];
    }
    for (const int* column : {U_COLUMNS, V_COLUMNS})
        for (int i = 0; i < COLUMNS; ++i)
            for (int j = 0; j < COLUMNS; ++j)
                normal(i, j) += column[i] < 0 || column[j] < 0 ? 0 : products(column[i], column[j]);
    return {normal.get_minor<8, 8>(0, 0), Vec<double, 8>(&normal(8, 0)), normal(8, 8)};
}

TrendFitter::Fit TrendFitter::fit(const Bend& bend)
{
    const double logDeterminant = whiten(bend);
    const NormalEquations equations = normalEquations();
    const double guess = GUESS_FREEDOM * guessedNoise2_;
    const double freedom = std::max(2 * samples_.size - 8, 0) + GUESS_FREEDOM;

    const Prior& freest = std::end(PRIORS)[-1];
    // Near a horizon the perspective per pixel has no bound, so the freest prior covers the start.
    const double steepest = std::max(freest.perspective, std::hypot(entries_[6], entries_[7]) *
                                                             pixel_ / radius_ / NOISE_DEVIATIONS);

    // The noise is what the freest trend leaves.
    Vec<double, 8> step, sum;
    lossUnder(equations, guessedNoise2_, freest.shear, steepest, step);
    const double noise2 = (equations.misfitAfter(step) + guess) / freedom;

    double least = DBL_MAX, total = 0;
    for (const Prior& prior : PRIORS)
    {
        const double perspective = &prior == &freest ? steepest : prior.perspective;
        double loss = lossUnder(equations, noise2, prior.shear, perspective, step);
        // The noise is uncertain, which turns the Gaussian's exponent into Student's.
        const double excess = (equations.misfitAfter(step) + guess) / noise2;
        loss += (freedom / 2 + 1) * std::log(excess / freedom) + (freedom - excess) / 2;
        loss += prior.cost;
        const double lower = std::min(least, loss);
        const double before = std::exp(lower - least), weight = std::exp(lower - loss);
        sum = sum * before + step * weight;
        total = total * before + weight;
        least = lower;
    }
    const double loss = least - std::log(total) + 2 * logDeterminant +
                        (samples_.size + GUESS_FREEDOM / 2) * std::log(noise2) +
                        guess / (2 * noise2);
    return {bend, loss, noise2, sum / total};
}

//! The part of Fit::loss that depends on the prior. Sets the step to the posterior's mean.
double TrendFitter::lossUnder(const NormalEquations& equations, double noise2, double shear,
                              double perspective, Vec<double, 8>& step) const
{
    const Vec<double, 8>& h = entries_;
    const double scale2 = (square(h[0]) + square(h[1]) + square(h[3]) + square(h[4])) / 2;
    const double hand = h[0] * h[4] < h[1] * h[3] ? -1 : 1;
    const Vec<double, 8> stretch(0.5, 0, 0, 0, -hand / 2, 0, 0, 0),
        skew(0, 0.5, 0, hand / 2, 0, 0, 0, 0);
    const double shear2 = square(shear) * scale2, tilt2 = square(perspective / pixel_ * radius_);
    Matx<double, 8, 8> prior = (stretch * stretch.t() + skew * skew.t()) * (1 / shear2);
    prior(6, 6) = prior(7, 7) = 1 / tilt2;

    step = equations.gradient / noise2 - prior * h;
    const double logDeterminant =
        solvePositiveDefinite(equations.information * (1 / noise2) + prior, step);
    if (!(logDeterminant < HUGE_VAL))
    {
        step = Vec<double, 8>();
        return HUGE_VAL;
    }
    const Vec<double, 8> next = h + step;
    const double surprise = (square(next.dot(stretch)) + square(next.dot(skew))) / shear2 +
                            (square(next[6]) + square(next[7])) / tilt2;
    return (equations.misfitAfter(step) / noise2 + surprise + logDeterminant) / 2 +
           std::log(shear2 * tilt2);
}

Matx33f TrendFitter::homographyOf(const Fit& fit) const
{
    const Matx33d next = matrixOf(entries_ + fit.step), fromSource = next * toSource_;
    bool sound = determinant(next) * determinant(matrixOf(entries_)) > 0;
    for (int i = 0; i < samples_.size; ++i)
        sound = sound && (fromSource * Vec3d(samples_.x[i], samples_.y[i], 1))[2] > floor_;
    return sound ? Matx33f(clearOfHorizon(fromTarget_ * fromSource, samples_)) : start_;
}

} // namespace svmcv
} // namespace cv
