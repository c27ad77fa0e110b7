// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "plausibility.hpp"

#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The most members, and the most other matches, from which the geometry is found.
const int SAMPLE_SIZE = 4096;

//! Enough of each to fill the histograms of the hints.
const int HINT_SAMPLE_SIZE = 256;

//! The sheets miss about this many right matches for each that they keep.
const float MISSED_SHARE = 0.1f;

//! The odds of a match rise by this factor if a sheet holds it.
const float SHEET_ODDS = 10;

//! Matches are rated in blocks that stay in the processor's cache.
const int BLOCK = 1024;

} // namespace

Sample::Sample(const Array<int>& owner)
{
    const int size = static_cast<int>(owner.size());
    members = listWhere(size, [&](int i) { return owner[i] != NO_PIECE; });
    const int kept = static_cast<int>(members.size());
    membersPerOther = static_cast<float>(kept) / static_cast<float>(size - kept + 1);
    members = evenSample(members, SAMPLE_SIZE);
    others = evenSample(listWhere(size, [&](int i) { return owner[i] == NO_PIECE; }), SAMPLE_SIZE);
}

Plausibility::Plausibility(const Matches& matches, const Verdict& sheets, const Sample& sample)
    : landmarks(matches.pairs.span(), sheets, sample.members), matches_(matches),
      owner_(sheets.owner), hints_(matches, sheets, evenSample(sample.members, HINT_SAMPLE_SIZE),
                                   evenSample(sample.others, HINT_SAMPLE_SIZE)),
      // A wrong match may fall anywhere in image 2.
      loneOdds_(std::min(MISSED_SHARE * sample.membersPerOther, 1.f) * matches.frame2.extent.area())
{
}

void Plausibility::rate(const std::vector<int>& list, float minOdds,
                        std::vector<Rating>& ratings) const
{
    Pairs pairs;
    Bearings bearings;
    for (size_t start = 0; start < list.size(); start += BLOCK)
    {
        const int count = static_cast<int>(std::min<size_t>(BLOCK, list.size() - start));
        pairs.gather(matches_.pairs.span(), &list[start], count);
        landmarks.takeBearings(pairs.span(), bearings);
        size_t size = ratings.size();
        ratings.resize(size + count);
        for (int k = 0; k < count; ++k)
        {
            const int i = list[start + k];
            const bool lone = owner_[i] == NO_PIECE;
            const int piece = lone ? bearings.piece[k] : owner_[i];
            const float odds = clamped(bearings.density[k], 0, 1) * loneOdds_ *
                               (lone ? 1 : SHEET_ODDS) * hints_.oddsOf(i, piece);
            ratings[size] = {i, piece, odds, 1};
            size += odds > minOdds;
        }
        const size_t first = ratings.size() - count;
        ratings.resize(size);
        for (size_t k = first; k < size; ++k)
            ratings[k].precision = hints_.precisionOf(ratings[k].match);
    }
}

} // namespace svmcv
} // namespace cv
