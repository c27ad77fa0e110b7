// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "match_prior.hpp"

#include "../base/homography.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The sheets miss up to MANY_INLIERS right matches of a sample, which are too scattered to form
//! one, and this share of what they keep.
const float MISSED_SHARE = 0.1f;

//! This share of the missed matches lie where no sheet predicts them.
const float UNPREDICTED_SHARE = 0.02f;

//! A match whose odds stay under this even on its line adds nothing but time.
const float MIN_ODDS = 2;

//! About this many members stand for the sheets. Each costs a pass over all matches.
const float PREDICTORS = 24;

//! The usual parallax between two points of a scene, as a share of their distance. Beyond 1 they
//! would change places between the images.
const float PARALLAX = 0.8f;

float shareOfMissed(float kept, float rejected)
{
    const float missed = MANY_INLIERS * std::max(1.f, rejected / LARGE_SAMPLE);
    return std::min((missed + MISSED_SHARE * kept) / (rejected + 1), 1.f);
}

} // namespace

MatchPrior::MatchPrior(const Matches& matches, const Verdict& sheets)
    : matches_(matches), sheets_(sheets), members_(listByOwner(sheets.owner, true)),
      others_(listByOwner(sheets.owner, false)),
      missedShare_(
          shareOfMissed(static_cast<float>(members_.size()), static_cast<float>(others_.size()))),
      appearance_(matches, sheets, evenSample(members_, 2 * PROBES),
                  evenSample(others_, 2 * PROBES))
{
    choosePredictors();
}

void MatchPrior::choosePredictors()
{
    const PairSpan pairs = matches_.pairs.span();
    const std::vector<int> sample = evenSample(members_, LARGE_SAMPLE);
    const int pieces = static_cast<int>(sheets_.pieces.size());
    const Buckets members(static_cast<int>(sample.size()), pieces + 1,
                          [&](int k) { return sheets_.owner[sample[k]] + 1; });
    double roots = 0;
    for (int piece = 0; piece < pieces; ++piece)
        roots += std::sqrt(members.sizeOf(piece + 1));
    predictors_.clear();
    pieceOfPredictor_.clear();
    for (int piece = 0; piece < pieces && roots > 0; ++piece)
    {
        const int size = members.sizeOf(piece + 1);
        const std::vector<int> chosen =
            evenSample(size, cvCeil(PREDICTORS * std::sqrt(size) / roots));
        for (const int k : chosen)
        {
            const int i = sample[members.of(piece + 1)[k]];
            const Matx22f slope =
                jacobian(sheets_.pieces[piece].forward.homography, Point2f(pairs.x[i], pairs.y[i]));
            // Beyond its horizon a view has any slope.
            const float inverseScale = clamped(std::sqrt(2 / slope.dot(slope)), 0.01f, 100);
            const float mass = static_cast<float>(size) / static_cast<float>(chosen.size());
            predictors_.push_back(
                {pairs.x[i], pairs.y[i], pairs.u[i], pairs.v[i], {}, mass, inverseScale});
            std::copy_n(slope.val, 4, predictors_.back().slope);
            pieceOfPredictor_.push_back(piece);
        }
    }
}

std::vector<RatedMatch> MatchPrior::rate(const std::vector<int>& list, float minOdds) const
{
    // A wrong match may fall anywhere in image 2, and an unpredicted one anywhere on its line.
    const float area = matches_.frame2.extent.area(), alongLine = 1 / std::sqrt(area);
    const float scale = missedShare_ * area * PEAK_DENSITY;
    const Pairs pairs(matches_.pairs.span(), list);
    Array<float> predicted;
    Array<int> best;
    // Depth may jump even between points of the same pixels.
    kernels().geometry->predictTargets(
        pairs.span(),
        {predictors_.data(), static_cast<int>(predictors_.size()), SAME_PIXELS, PARALLAX},
        roomFor(predicted, pairs.size()), roomFor(best, pairs.size()));
    std::vector<RatedMatch> rated(list.size());
    size_t size = 0;
    for (int k = 0; k < pairs.size(); ++k)
    {
        const int i = list[k];
        int piece = sheets_.owner[i];
        float density = alongLine;
        if (!predictors_.empty())
        {
            piece = piece == NO_PIECE ? pieceOfPredictor_[best[k]] : piece;
            density = UNPREDICTED_SHARE * alongLine +
                      clamped(predicted[k], 0, 1) * appearance_.angleRatio(i, piece);
        }
        const float odds = std::min(scale * density * appearance_.descriptorRatio(i), MAX_ODDS);
        rated[size] = {i, piece, odds};
        size += odds > minOdds;
    }
    rated.resize(size);
    return rated;
}

WeightedMatches MatchPrior::weigh() const
{
    std::vector<RatedMatch> rated = rate(evenSample(members_, LARGE_SAMPLE), 0);
    const std::vector<RatedMatch> lone =
        rate(evenSample(others_, LARGE_SAMPLE), others_.size() < MIN_MATCHES ? 0 : MIN_ODDS);
    rated.insert(rated.end(), lone.begin(), lone.end());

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
