// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "places.hpp"

#include "../base/grid.hpp"
#include "../base/parallel.hpp"

namespace cv {
namespace svmcv {
namespace {

uint64 placeOf(const PairSpan& pairs, int i)
{
    return KeyTable::keyOf(cvRound(pairs.x[i] / SAME_POINT), cvRound(pairs.y[i] / SAME_POINT));
}

void dropContestedSources(const PairSpan& pairs, const std::vector<int>& list,
                          const std::vector<int>& kept, Array<int>& owner)
{
    KeyTable places(list.size());
    const int contested = -1;
    std::vector<int> claimant(list.size() + 1, contested);
    for (const int i : list)
        claimant[places.add(placeOf(pairs, i))] = i;
    for (const int i : kept)
    {
        int& j = claimant[places.find(placeOf(pairs, i))];
        if (j != contested &&
            square(pairs.u[i] - pairs.u[j]) + square(pairs.v[i] - pairs.v[j]) > square(SAME_CORNER))
            j = contested;
    }
    for (const int i : list)
        if (claimant[places.find(placeOf(pairs, i))] == contested)
            owner[i] = NO_PIECE;
}

} // namespace

void shareAmongRivals(const PairSpan& pairs, const float* odds, float* share)
{
    std::fill_n(share, pairs.size, 1.f);
    std::vector<int> slots(pairs.size);
    for (const PairSpan& seen : {pairs, swapped(pairs)})
    {
        KeyTable places(pairs.size);
        std::vector<float> totals(pairs.size);
        for (int i = 0; i < pairs.size; ++i)
            totals[slots[i] = places.add(placeOf(seen, i))] += odds[i];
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
