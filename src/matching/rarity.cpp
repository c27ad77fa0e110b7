// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "rarity.hpp"

#include "../base/numeric.hpp"
#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The exponent comes from all costs between so many sources and targets.
constexpr int SAMPLE_SOURCES = 32, SAMPLE_TARGETS = 32;

//! It is kept between these. Real descriptors have 3 to 12.
const float MIN_EXPONENT = 1, MAX_EXPONENT = 100;

} // namespace

Rarity::Rarity(const FeaturePair& features, const std::vector<Shortlist>& shortlists,
               const std::vector<int>& queries)
    : shortlists_(shortlists)
{
    const std::vector<int> sources = evenSample(queries, SAMPLE_SOURCES);
    const std::vector<int> targets = evenSample(features[1].usable, SAMPLE_TARGETS);
    const int count = static_cast<int>(targets.size());
    const uchar *own[SAMPLE_TARGETS], *others[SAMPLE_TARGETS];
    for (int t = 0; t < count; ++t)
        others[t] = features.descriptor(1, targets[t]);
    std::vector<float> lastCosts, ratios(sources.size() * count);
    for (size_t s = 0; s < sources.size(); ++s)
    {
        lastCosts.push_back(lastCost(sources[s]));
        std::fill_n(own, count, features.descriptor(0, sources[s]));
        float* costs = &ratios[s * count];
        features.measureCosts(own, others, count, costs);
        for (int t = 0; t < count; ++t)
            costs[t] /= lastCosts.back() + FLT_MIN;
    }
    typicalLastCost_ = median(lastCosts.data(), static_cast<int>(lastCosts.size()));

    // The second point of the power law is at half the rarity, where guided matches are decided.
    lastRarity_ = std::log(static_cast<float>(features[1].usable.size()) / SHORTLIST);
    const auto rank =
        static_cast<int>(std::exp(-lastRarity_ / 2) * static_cast<float>(ratios.size()));
    std::nth_element(ratios.begin(), ratios.begin() + rank, ratios.end());
    exponent_ = clamped(lastRarity_ / 2 / std::log(std::max(ratios[rank], 1.001f)), MIN_EXPONENT,
                        MAX_EXPONENT);
}

} // namespace svmcv
} // namespace cv
