// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "blind_search.hpp"

#include "../base/assumptions.hpp"
#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Beyond this many features, a sample of a quarter as many finds the large sheets, whose other
//! features then need only guidance. Below it, learning twice costs about what that saves.
const int MAX_UNSAMPLED = 16384;

//! No search takes more queries, so that the time grows linearly beyond.
const int MAX_QUERIES = 131072;

//! Copies of a feature lie within this share of the distance of unrelated ones: of the last of a
//! shortlist, or of the median one if copies fill the list.
const float COPY_RATIO = 0.55f;

} // namespace

Rarity::Rarity(const FeaturePair& features, const std::vector<Shortlist>& shortlists,
               const std::vector<int>& queries)
    : shortlists_(shortlists)
{
    const std::vector<int> targets = evenSample(features[1].usable, SMALL_SAMPLE);
    const int count = static_cast<int>(targets.size());
    std::vector<float> lastCosts, medians, ratios;
    for (const int source : evenSample(queries, SMALL_SAMPLE))
    {
        Array<float> costs = features.costsOf(count, [&](int k) {
            return Both<int>{{source, targets[k]}};
        });
        lastCosts.push_back(lastCost(source));
        medians.push_back(median(costs.data(), count));
        for (const float cost : costs)
            ratios.push_back(cost / (lastCosts.back() + FLT_MIN));
    }
    typicalLastCost_ = median(lastCosts);
    medianCost_ = median(medians);

    // The second point of the power law is at half the rarity, where guided matches are decided.
    lastRarity_ = std::log(static_cast<float>(features[1].usable.size()) / SHORTLIST);
    const float ratio =
        quantile(ratios.data(), static_cast<int>(ratios.size()), std::exp(-lastRarity_ / 2));
    // The exponent tells the dimensions that the descriptors fill. Real ones have 3 to 12.
    exponent_ = clamped(lastRarity_ / 2 / std::log(std::max(ratio, 1 + FLT_EPSILON)), 1,
                        static_cast<float>(features.width()));
}

BlindSearch::BlindSearch(const FeaturePair& features)
    : features_(features),
      sought_(evenSample(features[0].usable,
                         features[0].usable.size() > MAX_UNSAMPLED ? MAX_UNSAMPLED / 4 : INT_MAX)),
      shortlists_(findShortlists(features, 0, sought_)), rarity_(features, shortlists_, sought_)
{
    listLinks();
}

bool BlindSearch::seekRest(const std::vector<Link>& explained)
{
    // Where all descriptors are equal, the rest can tell no more than the sample.
    const auto isTied = [&](int i) {
        return shortlists_[i][0].cost() == shortlists_[i].back().cost();
    };
    if (sought_.size() == features_[0].usable.size() ||
        std::all_of(sought_.begin(), sought_.end(), isTied))
        return false;
    const std::vector<int> open = listOpen(0, explained);
    const std::vector<Shortlist> found = findShortlists(features_, 0, open);
    for (const int i : open)
        shortlists_[i] = found[i];
    const auto added = sought_.insert(sought_.end(), open.begin(), open.end());
    std::inplace_merge(sought_.begin(), added, sought_.end());
    listLinks();
    return !open.empty();
}

void BlindSearch::seekCopies(const std::vector<Link>& explained)
{
    const std::vector<int> open = listOpen(1, explained);
    std::vector<Shortlist> reverse = findShortlists(features_, 1, open);
    for (const Link& link : links_)
        if (reverse[link.feature[1]][0].feature() == link.feature[0])
            reverse[link.feature[1]] = Shortlist();
    for (const int j : open)
        if (reverse[j][0].exists())
            add(reverse[j][0].feature(), j, reverse[j][0].cost(),
                ratioOf(reverse[j][0].cost(), reverse[j][1].cost()));
}

std::vector<int> BlindSearch::listOpen(int image, const std::vector<Link>& explained) const
{
    std::vector<uchar> done(features_[image].size());
    for (const Link& link : explained)
        done[link.feature[image]] = 1;
    std::vector<int> open;
    for (const int i : features_[image].usable)
        if (!done[i] && !(image == 0 && shortlists_[i][0].exists()))
            open.push_back(i);
    return evenSample(open, MAX_QUERIES);
}

float BlindSearch::unrelatedDistance(int source) const
{
    return std::max(features_.distanceOf(rarity_.lastCost(source)),
                    COPY_RATIO * features_.distanceOf(rarity_.medianCost()));
}

float BlindSearch::ratioOf(float cost, float otherCost) const
{
    return cost < otherCost ? features_.distanceOf(cost) / features_.distanceOf(otherCost) : 1;
}

void BlindSearch::add(int source, int target, float cost, float ratio)
{
    links_.push_back({{{source, target}}, cost, NO_PIECE, ratio, 0});
}

void BlindSearch::listLinks()
{
    // A target's nearest source nearly always has it on its shortlist, which saves a second search.
    std::vector<Neighbour> nearestSources(features_[1].size());
    for (const int i : sought_)
        for (const Neighbour& target : shortlists_[i])
            nearestSources[target.feature()].offer(Neighbour(i, target.cost()));
    links_.clear();
    links_.reserve(sought_.size());
    for (const int i : sought_)
    {
        const Shortlist& list = shortlists_[i];
        const auto isMutual = [&](const Neighbour& target) {
            return nearestSources[target.feature()].feature() == i;
        };
        const float ratio = ratioOf(list[0].cost(), list[1].cost());
        const float copyDistance = COPY_RATIO * unrelatedDistance(i);
        // All mutual matches count: they are the clutter against which a sheet must prove itself.
        if (isMutual(list[0]) || ratio < CLEAR_RATIO)
            add(i, list[0].feature(), list[0].cost(), ratio);
        for (int rank = 1;
             rank < SHORTLIST && features_.distanceOf(list[rank].cost()) < copyDistance; ++rank)
            if (isMutual(list[rank]))
                add(i, list[rank].feature(), list[rank].cost(), 1);
    }
}

} // namespace svmcv
} // namespace cv
