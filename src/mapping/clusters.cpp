// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "clusters.hpp"

#include "../base/pairs.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Keypoints closer than this describe the same pixels, so their errors are not independent.
const float MIN_SPACING = 8;

//! Matches in one spot still get this many clusters across, to fix a rotation and a scale.
const float MIN_ACROSS = 12;

} // namespace

void Clusters::group(const PairSpan& matches, int wanted)
{
    const int size = matches.size;
    cluster_.assign(size, 0);
    std::vector<float> nearest2(size, FLT_MAX);
    std::vector<float> radii;
    const float minSpacing = clamped(
        diagonal(kernels().bounds(matches.x, matches.y, size)) / MIN_ACROSS, FLT_MIN, MIN_SPACING);
    int centre = 0;
    do
    {
        const int number = static_cast<int>(radii.size());
        const float x = matches.x[centre], y = matches.y[centre];
        int* cluster = cluster_.data();
        for (int i = 0; i < size; ++i)
        {
            const float distance2 = square(matches.x[i] - x) + square(matches.y[i] - y);
            cluster[i] += (number - cluster[i]) * (distance2 < nearest2[i]);
            nearest2[i] = std::min(nearest2[i], distance2);
        }
        centre =
            static_cast<int>(std::max_element(nearest2.begin(), nearest2.end()) - nearest2.begin());
        radii.push_back(std::sqrt(nearest2[centre]));
    } while (static_cast<int>(radii.size()) < wanted && radii.back() > minSpacing);
    weight.resize(radii.size());

    // The last radius falls to 0 as the matches run out, so this is scaled from half the centres.
    spacing = std::max(radii[radii.size() / 2] / std::sqrt(2.f), MIN_SPACING);
}

void Clusters::average(const PairSpan& matches, const View& view, const Errors& errors)
{
    const int count = static_cast<int>(weight.size());
    std::vector<Vec<double, 5>> sums(count);
    for (int i = 0; i < matches.size; ++i)
        sums[cluster_[i]] +=
            Vec<double, 5>(matches.x[i], matches.y[i], errors.u[i], errors.v[i], 1) *
            std::max(errors.weight[i], FLT_EPSILON);
    samples.resize(count);
    for (int c = 0; c < count; ++c)
    {
        const Vec<float, 5> mean = sums[c] / sums[c][4];
        samples.set(c, mean[0], mean[1], -mean[2], -mean[3]);
        weight[c] = static_cast<float>(sums[c][4]);
    }
    // The target is the prediction plus the mean error, which keeps the curvature in a cluster.
    errors_.measure(view, samples.span());
    for (int c = 0; c < count; ++c)
        samples.set(c, samples.x()[c], samples.y()[c], -errors_.u[c], -errors_.v[c]);
}

} // namespace svmcv
} // namespace cv
