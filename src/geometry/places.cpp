// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "places.hpp"

#include "../base/parallel.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Places are cells of two working units, so that one corner is one place on most levels of a
//! detector's pyramid.
const float PER_UNIT = 0.5f;

//! No place has this key, since working coordinates end at 1e9.
const uint64 NO_KEY = uint64(1) << 63;

//! A hash table of places. It is at most a quarter full.
class Places
{
public:
    explicit Places(size_t capacity)
    {
        while (size_t(1) << bits_ < 4 * capacity)
            ++bits_;
        keys_.assign(size_t(1) << bits_, NO_KEY);
    }

    size_t slots() const { return keys_.size(); }
    bool isTaken(size_t slot) const { return keys_[slot] != NO_KEY; }

    //! The slot that the place has, or would get.
    size_t find(float x, float y) const
    {
        const uint64 key = keyOf(x, y), goldenFraction = 0x9E3779B97F4A7C15;
        size_t slot = static_cast<size_t>(key * goldenFraction >> (64 - bits_));
        while (isTaken(slot) && keys_[slot] != key)
            slot = (slot + 1) & (slots() - 1);
        return slot;
    }

    size_t add(float x, float y)
    {
        const size_t slot = find(x, y);
        keys_[slot] = keyOf(x, y);
        return slot;
    }

private:
    static uint64 keyOf(float x, float y)
    {
        return uint64(static_cast<uint32_t>(cvRound(PER_UNIT * x))) << 32 |
               static_cast<uint32_t>(cvRound(PER_UNIT * y));
    }

    int bits_ = 8;
    std::vector<uint64> keys_;
};

void dropContestedSources(const PairSpan& pairs, const std::vector<int>& list,
                          const std::vector<int>& kept, Array<int>& owner)
{
    Places places(list.size());
    const int contested = -1;
    std::vector<int> claimant(places.slots(), contested);
    for (const int i : list)
        claimant[places.add(pairs.x[i], pairs.y[i])] = i;
    for (const int i : kept)
    {
        int& j = claimant[places.find(pairs.x[i], pairs.y[i])];
        if (j != contested && square(pairs.u[i] - pairs.u[j]) + square(pairs.v[i] - pairs.v[j]) >
                                  square(CORNER_RADIUS))
            j = contested;
    }
    for (const int i : list)
        if (claimant[places.find(pairs.x[i], pairs.y[i])] == contested)
            owner[i] = NO_PIECE;
}

} // namespace

void shareAmongRivals(const PairSpan& pairs, const float* odds, float* share)
{
    std::fill_n(share, pairs.size, 1.f);
    std::vector<size_t> slots(pairs.size);
    for (const PairSpan& seen : {pairs, swapped(pairs)})
    {
        Places places(pairs.size);
        std::vector<float> totals(places.slots());
        for (int i = 0; i < pairs.size; ++i)
            totals[slots[i] = places.add(seen.x[i], seen.y[i])] += odds[i];
        for (int i = 0; i < pairs.size; ++i)
            share[i] = std::min(share[i], odds[i] / totals[slots[i]]);
    }
}

void dropContested(const PairSpan& pairs, const std::vector<int>& list, Array<int>& owner)
{
    if (list.empty())
        return;
    const std::vector<int> kept =
        listWhere(pairs.size, [&](int i) { return owner[i] != NO_PIECE; });
    dropContestedSources(pairs, list, kept, owner);
    dropContestedSources(swapped(pairs), list, kept, owner);
}

} // namespace svmcv
} // namespace cv
