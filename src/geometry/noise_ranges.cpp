// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "noise_ranges.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Hypotheses compete at this share of the views' noise, which includes the depth that they miss.
const float SEARCH_SHARE = 0.2f;

//! A map's error holds the noise of both images, and what unevenness its plane has.
const float MAP_WIDENING = 2;

//! So many matches give the views' median noise.
const int PROBES = 128;

} // namespace

NoiseRanges::NoiseRanges(const Matches& matches, const Verdict& sheets,
                         const WeightedMatches& weighted)
{
    std::vector<float> noise2;
    for (int i = 0; i < weighted.size(); i += 1 + weighted.size() / PROBES)
        if (weighted.owner[i] != NO_PIECE)
            noise2.push_back(sheets.pieces[weighted.owner[i]].forward.tolerance.noise2);
    const float least = leastNoise(matches);
    const float ofViews = noise2.empty() || matches.pairs.size() < FEW_MATCHES
                              ? MAX_NOISE
                              : std::sqrt(median(noise2.data(), static_cast<int>(noise2.size())));
    polish = {least, std::max(clamped(ofViews, 2 * GOOD_NOISE, MAX_NOISE), least)};
    search = {least, std::max({SEARCH_SHARE * polish.most, GOOD_NOISE, least})};
    // A few matches are likely picked by hand, and have no near misses.
    mapSearch = {least,
                 matches.pairs.size() < FEW_MATCHES ? polish.most : MAP_WIDENING * search.most};
}

} // namespace svmcv
} // namespace cv
