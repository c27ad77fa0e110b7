// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "match_prior.hpp"

#include "../base/parallel.hpp"
#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The most members, and the most other matches, from which the geometry is found.
const int SAMPLE_SIZE = 4096;

//! Enough of each to fill the histograms of the keypoint prior.
const int CUE_SAMPLE_SIZE = 256;

//! The sheets miss this many right matches of a sample, which are too few or too scattered to form
//! one, and this share of what they keep.
const float MISSED_MATCHES = 60;
const float MISSED_SHARE = 0.1f;

//! This share of the missed matches lie where no sheet predicts them.
const float UNPREDICTED_SHARE = 0.02f;

//! A match whose odds stay under this even on its line adds nothing but time.
const float MIN_ODDS = 2;

//! Matches are rated in blocks that stay in the processor's cache.
const int BLOCK = 1024;

} // namespace

MatchPrior::Sample::Sample(const Array<int>& owner)
{
    const int size = static_cast<int>(owner.size());
    members = listWhere(size, [&](int i) { return owner[i] != NO_PIECE; });
    const float kept = static_cast<float>(members.size());
    rejected = static_cast<float>(size) - kept;
    missedShare =
        std::min((MISSED_MATCHES * std::max(1.f, rejected / SAMPLE_SIZE) + MISSED_SHARE * kept) /
                     (rejected + 1),
                 1.f);
    members = evenSample(members, SAMPLE_SIZE);
    others = evenSample(listWhere(size, [&](int i) { return owner[i] == NO_PIECE; }), SAMPLE_SIZE);
}

MatchPrior::MatchPrior(const Matches& matches, const Verdict& sheets)
    : matches_(matches), sheets_(sheets), sample_(sheets.owner),
      predictors_(matches.pairs.span(), sheets, sample_.members),
      appearance_(matches, sheets, evenSample(sample_.members, CUE_SAMPLE_SIZE),
                  evenSample(sample_.others, CUE_SAMPLE_SIZE))
{
}

void MatchPrior::rate(const std::vector<int>& list, float minOdds,
                      std::vector<RatedMatch>& rated) const
{
    // A wrong match may fall anywhere in image 2, and an unpredicted one anywhere on its line.
    const float area = matches_.frame2.extent.area(), alongLine = 1 / std::sqrt(area);
    const float scale = sample_.missedShare * area * PEAK_DENSITY;
    Pairs pairs;
    Predictions predictions;
    for (size_t start = 0; start < list.size(); start += BLOCK)
    {
        const int count = static_cast<int>(std::min<size_t>(BLOCK, list.size() - start));
        pairs.gather(matches_.pairs.span(), &list[start], count);
        if (!predictors_.empty())
            predictors_.predict(pairs.span(), predictions);
        size_t size = rated.size();
        rated.resize(size + count);
        for (int k = 0; k < count; ++k)
        {
            const int i = list[start + k];
            int piece = sheets_.owner[i];
            float density = alongLine;
            if (!predictors_.empty())
            {
                piece = piece == NO_PIECE ? predictions.piece[k] : piece;
                density = UNPREDICTED_SHARE * alongLine +
                          clamped(predictions.density[k], 0, 1) * appearance_.shapeRatio(i, piece);
            }
            const float odds = std::min(scale * density * appearance_.descriptorRatio(i), MAX_ODDS);
            rated[size] = {i, piece, odds};
            size += odds > minOdds;
        }
        rated.resize(size);
    }
}

float MatchPrior::expectedMisses() const
{
    return sample_.missedShare * sample_.rejected;
}

WeightedMatches MatchPrior::weigh() const
{
    std::vector<RatedMatch> rated;
    rate(sample_.members, 0, rated);
    rate(sample_.others, sample_.rejected < MIN_MATCHES ? 0 : MIN_ODDS, rated);

    std::vector<int> list(rated.size());
    for (size_t k = 0; k < rated.size(); ++k)
        list[k] = rated[k].match;
    WeightedMatches result = weighEqually(matches_, sheets_.owner, list);
    for (int k = 0; k < result.size(); ++k)
    {
        result.odds[k] = rated[k].odds;
        result.weight[k] = std::log(1 + rated[k].odds);
    }
    result.shareCommonPoints();
    result.piecePriors = predictors_.piecePriors();
    return result;
}

WeightedMatches weighEqually(const Matches& matches, const Array<int>& owner,
                             const std::vector<int>& list)
{
    WeightedMatches result;
    const int count = static_cast<int>(list.size());
    result.resize(count);
    result.targetArea = matches.frame2.extent.area();
    result.pixel = pixelOf(matches.frame2);
    result.pairs.gather(matches.pairs.span(), list.data(), count);
    std::fill_n(result.share.begin(), count, 1.f);
    std::fill_n(result.odds.begin(), count, MAX_ODDS);
    std::fill_n(result.weight.begin(), count, std::log(1 + MAX_ODDS));
    estimatePrecisions(matches, list, result.precision.data());
    for (int k = 0; k < count; ++k)
        result.owner[k] = owner[list[k]];
    return result;
}

} // namespace svmcv
} // namespace cv
