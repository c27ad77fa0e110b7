// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "weighted_matches.hpp"

namespace cv {
namespace svmcv {

float pixelOf(const Frame& frame)
{
    return std::hypot(frame.extent.width, frame.extent.height) / ORDINARY_DIAGONAL;
}

float roundingNoise(const Matches& matches)
{
    // Rounding to whole numbers has a variance of 1 / 12.
    const double scale = pixelOf(matches.frame2) / pixelOf(matches.frame1);
    const double step = std::min(scale / matches.frame1.unit, 1 / matches.frame2.unit);
    return std::max(matches.whole ? static_cast<float>(step / std::sqrt(12.)) : 0, LEAST_NOISE);
}

void WeightedMatches::resize(int size)
{
    pairs.resize(size);
    for (std::vector<float>* values : {&share, &odds, &weight, &precision})
        values->assign(static_cast<size_t>(size) + PADDING, 0.f);
    owner.resize(size);
}

std::vector<std::vector<int>> WeightedMatches::groupByOwner() const
{
    std::vector<std::vector<int>> groups(*std::max_element(owner.begin(), owner.end()) + 2);
    for (int i = 0; i < size(); ++i)
        groups[owner[i] + 1].push_back(i);
    return groups;
}

void WeightedMatches::shareCommonPoints()
{
    std::vector<int> slots(size());
    for (const PairSpan& seen : {pairs.span(), swapped(pairs.span())})
    {
        KeyTable points(size());
        std::vector<float> totals(size());
        for (int i = 0; i < size(); ++i)
            totals[slots[i] = points.add(cellKey(seen, i, SAME_POINT))] += odds[i];
        for (int i = 0; i < size(); ++i)
            downWeight(i, std::min(odds[i] / totals[slots[i]] / share[i], 1.f));
    }
}

WeightedMatches WeightedMatches::countedByPlaces(const Size2f& extent, const Places& division) const
{
    const Grid grid = Grid::around(extent, division.count);
    const PairSpan all = pairs.span();
    KeyTable places(size());
    std::vector<int> slots(size());
    std::vector<float> factors(size());
    for (int i = 0; i < size(); ++i)
    {
        slots[i] = places.add(KeyTable::keyOf(grid.cellOf(all.x[i], all.y[i]), owner[i]));
        factors[slots[i]] += owner[i] == NO_PIECE ? 0 : share[i];
    }
    for (int k = 0; k < places.size(); ++k)
        factors[k] = factors[k] > 1 ? (1 + division.extra * (1 - 1 / factors[k])) / factors[k] : 1;
    WeightedMatches result = *this;
    for (int i = 0; i < size(); ++i)
        result.downWeight(i, factors[slots[i]]);
    return result;
}

WeightedMatches WeightedMatches::resample(const std::vector<float>& importance, int limit) const
{
    const auto important = std::count_if(importance.begin(), importance.begin() + size(),
                                         [](float value) { return value > 0; });
    // An importance above the step is always drawn, once. That frees draws, so the step shrinks.
    float step = FLT_MAX;
    for (int round = 0; round < 3 && important > limit; ++round)
    {
        float total = 0;
        for (int i = 0; i < size(); ++i)
            total += std::min(importance[i], step);
        step = total / static_cast<float>(limit);
    }
    const float scale = important > limit ? 1 / step : FLT_MAX;
    std::vector<int> drawn(size() + 1);
    float pending = 0.5f;
    int count = 0;
    for (int i = 0; i < size(); ++i)
    {
        pending += std::min(importance[i] * scale, 1.f);
        const bool due = pending > 1;
        pending -= static_cast<float>(due);
        drawn[count] = i;
        count += due;
    }
    WeightedMatches result;
    result.resize(count);
    result.targetArea = targetArea;
    result.pixel = pixel;
    result.pairs.gather(pairs.span(), drawn.data(), count);
    for (int k = 0; k < count; ++k)
    {
        const int i = drawn[k];
        const float factor = 1 / std::min(importance[i] * scale, 1.f);
        result.share[k] = share[i] * factor;
        result.weight[k] = weight[i] * factor;
        result.odds[k] = odds[i];
        result.precision[k] = precision[i];
        result.owner[k] = owner[i];
    }
    return result;
}

WeightedSampler::WeightedSampler(const WeightedMatches& matches) : chances_(matches.size())
{
    const int size = matches.size();
    std::vector<float> masses(*std::max_element(matches.owner.begin(), matches.owner.end()) + 2);
    for (int i = 0; i < size; ++i)
    {
        chances_[i] = matches.share[i] * matches.odds[i] / (matches.odds[i] + MAX_ODDS);
        masses[matches.owner[i] + 1] += chances_[i];
    }
    for (float& mass : masses)
        mass = 1 / std::sqrt(mass + 1);
    float total = FLT_MIN;
    for (int i = 0; i < size; ++i)
        total += chances_[i] *= masses[matches.owner[i] + 1];
    float cumulative = 0;
    int slot = 0;
    for (int i = 0; i < size; ++i)
    {
        cumulative += chances_[i] /= total;
        for (; slot < SLOTS &&
               (static_cast<float>(slot) + 0.5f < cumulative * SLOTS || i + 1 == size);
             ++slot)
            slots_[slot] = i;
    }
}

bool WeightedSampler::draw(RNG& rng, int count, int* sample) const
{
    int found = 0;
    for (int tries = 0; tries < 8 * count && found < count; ++tries)
    {
        const int match = slots_[rng.next() % SLOTS];
        bool fresh = true;
        for (int k = 0; k < found; ++k)
            fresh &= sample[k] != match;
        sample[found] = match;
        found += fresh;
    }
    return found == count;
}

float WeightedSampler::chanceWithin(const float* error2, float radius2) const
{
    float chance = 0;
    for (size_t i = 0; i < chances_.size(); ++i)
        chance += error2[i] < radius2 ? chances_[i] : 0;
    return chance;
}

} // namespace svmcv
} // namespace cv
