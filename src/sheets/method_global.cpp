// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The method of the paper: four Gaussian regressions on the putative matches, right and wrong.

#include "../precomp.hpp"

#include "../base/parallel.hpp"
#include "../base/sampling.hpp"
#include "method_sheets.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Training is quadratic, so above this many matches it takes a sample. All are judged.
const int MAX_TRAINING = 600;

//! The kernel's length is the deviation of the sources, and the bound C that of the targets. The
//! tube and the solver's accuracy are these shares of the latter.
const double EPSILON = 0.02;
const double ACCURACY = 0.005;

//! The automatic threshold, as a share of image 2's diagonal.
const double THRESHOLD_SHARE = 0.025;

//! The mean, and the deviation of both coordinates together.
Vec3f meanAndDeviation(const float* x, const float* y, int size)
{
    Scalar meanX, meanY, deviationX, deviationY;
    meanStdDev(_InputArray(x, size), meanX, deviationX);
    meanStdDev(_InputArray(y, size), meanY, deviationY);
    return Vec3d(meanX[0], meanY[0],
                 std::max(std::sqrt((square(deviationX[0]) + square(deviationY[0])) / 2), 1.0));
}

View learnView(const PairSpan& samples, ViewLearner& learner, float threshold)
{
    const Vec3f source = meanAndDeviation(samples.x, samples.y, samples.size);
    const Vec3f target = meanAndDeviation(samples.u, samples.v, samples.size);
    View view;
    view.homography = Matx33f(0, 0, target[0], 0, 0, target[1], 0, 0, 1);
    view.basis = BASIS_GAUSSIAN;
    view.gamma = 1 / square(source[2]);
    learner.setSamples(view, samples);
    learner.train(
        view, nullptr,
        {EPSILON * target[2], target[2], ACCURACY * target[2], QUICK_ITERATIONS * samples.size});
    // The threshold alone decides. This tolerance only tells where the view has evidence.
    const float noise2 = square(threshold / 2);
    view.tolerance = {noise2, noise2, square(source[2] / 2), 1 / (8 * noise2)};
    return view;
}

bool isWild(const PairSpan& pairs, int i, const Matches& matches)
{
    return std::abs(pairs.x[i]) + std::abs(pairs.y[i]) >
               2 * (matches.frame1.extent.width + matches.frame1.extent.height) ||
           std::abs(pairs.u[i]) + std::abs(pairs.v[i]) >
               2 * (matches.frame2.extent.width + matches.frame2.extent.height);
}

} // namespace

Verdict learnGlobal(const Matches& matches, const Settings& settings)
{
    const PairSpan all = matches.pairs.span();
    Verdict verdict;
    verdict.owner.assign(all.size, NO_PIECE);
    // Later neighbours from knnMatch are nearly all wrong, so they are judged but not learnt from.
    const std::vector<int> nearest = listWhere(
        all.size, [&](int i) { return matches.isNearest(i) && !isWild(all, i, matches); });
    const Pairs samples(all, evenSample(nearest, MAX_TRAINING));
    if (samples.size() < MIN_MATCHES)
        return verdict;

    const float automatic = static_cast<float>(THRESHOLD_SHARE) *
                            std::hypot(matches.frame2.extent.width, matches.frame2.extent.height);
    verdict.threshold =
        settings.threshold > 0 ? settings.threshold : automatic * matches.frame2.unit;
    ViewLearner learner;
    Piece piece;
    piece.forward = learnView(samples.span(), learner, automatic);
    piece.setBackward(learnView(swapped(samples.span()), learner, automatic));
    piece.sheet = 1;
    verdict.pieces.push_back(std::move(piece));

    std::vector<float> residuals(all.size);
    measureResiduals(all, verdict.pieces, matches.frame1, matches.frame2, residuals.data());
    for (int i = 0; i < all.size; ++i)
        if (residuals[i] <= verdict.threshold && !isWild(all, i, matches))
            verdict.owner[i] = 0;
    return verdict;
}

} // namespace svmcv
} // namespace cv
