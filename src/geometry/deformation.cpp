// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "deformation.hpp"

#include "../base/parallel.hpp"
#include "../base/piece.hpp"
#include "../base/sampling.hpp"
#include "fundamental_model.hpp"
#include "map_models.hpp"
#include "optimiser.hpp"
#include "parallax.hpp"

namespace cv {
namespace svmcv {
namespace {

//! So many of a piece's matches stand for it.
const int PROBES = 128;

//! In working units: ordinary lenses leave three quarters of the errors below this, smooth though
//! they are.
const float MIN_BENDING = 1.5f;

//! Noise puts half of the matches on their neighbour's side of the lines, and bending this share.
const float SMOOTH_SHARE = 0.68f;

//! A tenth of a rigid scene has this many times more parallax than its errors.
const float MIN_ANISOTROPY = 12;

//! A sample of the piece that supports the hypothesis most. It sets the squared errors of all.
std::vector<int> probeBestPiece(const WeightedMatches& matches, const GeometricModel& model,
                                const Hypothesis& hypothesis, std::vector<float>& error2)
{
    model.measure(hypothesis, matches.pairs.span(), roomFor(error2, matches.size()));
    std::vector<float> support(*std::max_element(matches.owner.begin(), matches.owner.end()) + 2);
    for (int i = 0; i < matches.size(); ++i)
        support[matches.owner[i] + 1] +=
            error2[i] < square(2 * hypothesis.noise) ? matches.share[i] : 0;
    const auto piece = std::max_element(support.begin() + 1, support.end()) - support.begin() - 1;
    return evenSample(listWhere(matches.size(), [&](int i) { return matches.owner[i] == piece; }),
                      PROBES);
}

float quantileOf(const std::vector<int>& probes, const std::vector<float>& error2, double share)
{
    if (probes.empty())
        return 0;
    std::vector<float> values(probes.size());
    std::transform(probes.begin(), probes.end(), values.begin(), [&](int i) { return error2[i]; });
    return std::sqrt(quantile(values.data(), static_cast<int>(values.size()), share));
}

//! Whether neighbours lie on the same side of their lines.
bool isSmooth(const PairSpan& pairs, const std::vector<int>& probes, const Matx33d& fundamental)
{
    const auto sideOf = [&](int i) {
        return targetOf(pairs, i).dot(fundamental * sourceOf(pairs, i)) > 0;
    };
    const Pairs probed(pairs, probes);
    int alike = 0;
    for (const int i : probes)
    {
        const int k = nearestSource(probed.span(), pairs.x[i], pairs.y[i], SAME_PIXELS);
        alike += k >= 0 && sideOf(i) == sideOf(probes[k]);
    }
    // Among few, noise may give more: half their number, with a deviation of half its root.
    const float count = static_cast<float>(probes.size());
    return static_cast<float>(alike) >
           std::max(SMOOTH_SHARE * count, count / 2 + 1.5f * std::sqrt(count));
}

} // namespace

float medianError(const WeightedMatches& matches, const GeometricModel& model,
                  const Hypothesis& hypothesis)
{
    std::vector<float> error2;
    const std::vector<int> probes = probeBestPiece(matches, model, hypothesis, error2);
    return quantileOf(probes, error2, 0.5);
}

bool bends(const WeightedMatches& matches, Hypothesis plane, const Hypothesis& general)
{
    std::vector<float> error2;
    const std::vector<int> probes = probeBestPiece(matches, FundamentalModel(), general, error2);
    const float across = quantileOf(probes, error2, 0.75);
    if (across < MIN_BENDING || !isSmooth(matches.pairs.span(), probes, general.matrix))
        return false;
    // The plane that the search found may only touch the surface.
    const HomographyModel model;
    plane.noise = 3 * across;
    Optimiser(model, {plane.noise, plane.noise}).refine(matches, 4, plane);
    const std::vector<float> parallax2 = measureParallax(matches, plane.matrix);
    int members = 0, far = 0;
    for (int i = 0; i < matches.size(); ++i)
    {
        members += matches.owner[i] != NO_PIECE;
        far += matches.owner[i] != NO_PIECE && parallax2[i] > square(MIN_ANISOTROPY * across);
    }
    return 10 * far < members;
}

} // namespace svmcv
} // namespace cv
