// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "blind_search.hpp"

#include "../base/sampling.hpp"

#include <functional>

namespace cv {
namespace svmcv {
namespace {

//! The square root of the count balances filing against searching. There are enough to tell what
//! chance is, and their numbers fit a byte.
const int MIN_PIVOTS = 24;
constexpr int MAX_PIVOTS = 256;

//! One unrelated descriptor in so many costs less than the chance cost.
const int CHANCE_ODDS = 24;

//! The features on which the spread of costs is measured, and the least median cost per chance
//! cost.
constexpr int CHANCE_SAMPLE = 31;
const float MIN_SPREAD = 1.01f;

//! So many descriptors stay in the processor's cache while the queries pass by.
constexpr size_t TARGET_BLOCK = 256;

//! Below this many comparisons, waking a thread costs more than it saves.
const size_t PARALLEL_COMPARISONS = 100000;

void forEachShare(size_t count, size_t comparisons, const std::function<void(const Range&)>& work)
{
    const Range all(0, static_cast<int>(count));
    if (comparisons < PARALLEL_COMPARISONS)
        work(all);
    else
        parallel_for_(all, work, getNumThreads());
}

} // namespace

BlindSearch::BlindSearch(const Both<FeatureSet>& features) : features_(features)
{
    const int size1 = features[0].size(), size2 = features[1].size(), total = size1 + size2;
    const int wanted = cvRound(std::sqrt(2. * size1 * size2 / total));
    const int count = std::min(std::min(std::max(wanted, MIN_PIVOTS), MAX_PIVOTS), total);
    std::vector<const uchar*> pivots(count);
    for (int k = 0; k < count; ++k)
    {
        const int i = sampleIndex(k, count, total);
        pivots[k] = i < size1 ? features[0].descriptor(i) : features[1].descriptor(i - size1);
    }
    // Two of the nearest pivots may be the feature itself and its true partner.
    chanceRank_ = std::max(count / CHANCE_ODDS, QUICK_PIVOTS - 1);
    file(0, pivots);
    file(1, pivots);
    measureChance(pivots);
}

//! Fits the power law through the chance cost and the median cost, so that one rule serves
//! descriptors of any kind and width.
void BlindSearch::measureChance(const std::vector<const uchar*>& pivots)
{
    const FeatureSet& set = features_[0];
    const int count = static_cast<int>(pivots.size()),
              sampled = std::min(set.size(), CHANCE_SAMPLE);
    float costs[MAX_PIVOTS], spreads[CHANCE_SAMPLE];
    for (int k = 0; k < sampled; ++k)
    {
        const int i = sampleIndex(k, sampled, set.size());
        set.measureCosts(set.descriptor(i), pivots.data(), count, costs);
        spreads[k] = median(costs, count) / std::max(sides_[0].chanceCost[i], FLT_MIN);
    }
    const float odds = static_cast<float>(count) / static_cast<float>(chanceRank_);
    chanceRarity_ = std::log(odds);
    steepness_ = std::log(odds / 2) / std::log(std::max(median(spreads, sampled), MIN_SPREAD));
}

float BlindSearch::rarity(int i, int j, float cost) const
{
    const float chanceCost = std::min(sides_[0].chanceCost[i], sides_[1].chanceCost[j]);
    if (!(cost < chanceCost))
        return 0;
    return chanceRarity_ + steepness_ * std::log(chanceCost / cost);
}

void BlindSearch::file(int image, const std::vector<const uchar*>& pivots)
{
    const FeatureSet& set = features_[image];
    const size_t size = set.size();
    const int count = static_cast<int>(pivots.size());
    Side& side = sides_[image];
    side.pivots.resize(size);
    side.chanceCost.resize(size);
    side.depth.assign(size, DEPTH_NONE);
    side.nearest.resize(size);
    forEachShare(size, size * count, [&](const Range& share) {
        for (int i = share.start; i < share.end; ++i)
        {
            // With the pivot's number in the last bits of its cost, a vector minimum finds both.
            float costs[MAX_PIVOTS];
            int keys[MAX_PIVOTS];
            set.measureCosts(set.descriptor(i), pivots.data(), count, costs);
            for (int k = 0; k < count; ++k)
                keys[k] = (bitsOf(costs[k]) & -MAX_PIVOTS) | k;
            for (int rank = 0; rank <= chanceRank_; ++rank)
            {
                int least = INT_MAX;
                for (int k = 0; k < count; ++k)
                    least = std::min(least, keys[k]);
                const int pivot = least % MAX_PIVOTS;
                keys[pivot] = INT_MAX;
                if (rank < QUICK_PIVOTS)
                    side.pivots[i][rank] = static_cast<uchar>(pivot);
                side.chanceCost[i] = std::min(costs[pivot], FLT_MAX);
            }
        }
    });
    side.filed.resize(count);
    for (int i = 0; i < set.size(); ++i)
        side.filed[side.pivots[i][0]].push_back(i);
}

void BlindSearch::search(int image, const std::vector<int>& listed, Depth depth)
{
    Side &own = sides_[image], &other = sides_[1 - image];
    std::vector<int> queries = listed;
    std::sort(queries.begin(), queries.end());
    queries.erase(std::unique(queries.begin(), queries.end()), queries.end());
    queries.erase(std::remove_if(queries.begin(), queries.end(),
                                 [&](int i) { return own.depth[i] >= depth; }),
                  queries.end());

    // A comparison serves both its features, so those already sought to this depth are done.
    Lists open = other.filed;
    for (std::vector<int>& list : open)
        list.erase(std::remove_if(list.begin(), list.end(),
                                  [&](int j) { return other.depth[j] >= depth; }),
                   list.end());

    Mutex mutex;
    const size_t lists = depth == DEPTH_FULL ? open.size() : QUICK_PIVOTS;
    const size_t comparisons = queries.size() * other.depth.size() / open.size() * lists;
    forEachShare(queries.size(), comparisons, [&](const Range& run) {
        const std::vector<int> share(queries.begin() + run.start, queries.begin() + run.end);
        std::vector<Partner> ofTargets(other.depth.size());
        if (depth == DEPTH_FULL)
            searchFully(image, share, open, ofTargets);
        else
            searchQuickly(image, share, open, ofTargets);
        const AutoLock lock(mutex);
        for (size_t j = 0; j < ofTargets.size(); ++j)
            other.nearest[j].offer(ofTargets[j].cost(), ofTargets[j].feature());
    });
    for (const int i : queries)
        own.depth[i] = depth;
}

void BlindSearch::searchQuickly(int image, const std::vector<int>& queries, const Lists& targets,
                                std::vector<Partner>& ofTargets)
{
    Lists asking(targets.size());
    for (const int i : queries)
        for (const uchar pivot : sides_[image].pivots[i])
            asking[pivot].push_back(i);
    for (size_t pivot = 0; pivot < targets.size(); ++pivot)
        compare(image, asking[pivot], targets[pivot], ofTargets);
}

void BlindSearch::searchFully(int image, const std::vector<int>& queries, const Lists& targets,
                              std::vector<Partner>& ofTargets)
{
    const Side& own = sides_[image];
    std::vector<int> asking;
    for (size_t pivot = 0; pivot < targets.size(); ++pivot)
    {
        asking.clear();
        for (const int i : queries)
            if (own.depth[i] == DEPTH_NONE ||
                std::count(own.pivots[i].begin(), own.pivots[i].end(), pivot) == 0)
                asking.push_back(i);
        compare(image, asking, targets[pivot], ofTargets);
    }
}

void BlindSearch::compare(int image, const std::vector<int>& queries,
                          const std::vector<int>& targets, std::vector<Partner>& ofTargets)
{
    const FeatureSet &own = features_[image], &other = features_[1 - image];
    const uchar* descriptors[TARGET_BLOCK];
    float costs[TARGET_BLOCK], targetCosts[TARGET_BLOCK];
    int targetPartners[TARGET_BLOCK];
    for (size_t start = 0; start < targets.size() && !queries.empty(); start += TARGET_BLOCK)
    {
        const int* block = &targets[start];
        const int count = static_cast<int>(std::min(TARGET_BLOCK, targets.size() - start));
        for (int k = 0; k < count; ++k)
            descriptors[k] = other.descriptor(block[k]);
        std::fill_n(targetCosts, count, FLT_MAX);
        std::fill_n(targetPartners, count, NO_FEATURE);
        for (const int i : queries)
        {
            own.measureCosts(own.descriptor(i), descriptors, count, costs);
            // This loop has no branch, so it vectorises. Queries ascend: the lowest wins a tie.
            Partner& nearest = sides_[image].nearest[i];
            const float known = nearest.cost();
            int improves = 0;
            for (int k = 0; k < count; ++k)
            {
                improves |= costs[k] <= known;
                targetPartners[k] += (i - targetPartners[k]) & -(costs[k] < targetCosts[k]);
                targetCosts[k] = std::min(targetCosts[k], costs[k]);
            }
            for (int k = 0; improves && k < count; ++k)
                nearest.offer(costs[k], block[k]);
        }
        for (int k = 0; k < count; ++k)
            ofTargets[block[k]].offer(targetCosts[k], targetPartners[k]);
    }
}

} // namespace svmcv
} // namespace cv
