// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "method_matrix.hpp"

#include "../base/parallel.hpp"
#include "../base/sampling.hpp"
#include "../sheets/method_sheets.hpp"
#include "answer.hpp"
#include "inliers.hpp"
#include "lens.hpp"
#include "map_models.hpp"

namespace cv {
namespace svmcv {
namespace {

//! With so many matches in sheets, the search needs no others, and no more than this many of them.
const size_t ENOUGH_MEMBERS = 40;
const int SEARCHED_MEMBERS = 64;

//! Samples are drawn to find a map that holds this share of them, among the members alone or among
//! all matches.
const double LEAST_SHARE_OF_MEMBERS = 0.4;
const double LEAST_SHARE = 0.15;
const int MIN_SAMPLES = 16;
const int MAX_SAMPLES = 2048;

//! In noise scales: the final fit looks at the matches this near the map.
const float NEAR_RADIUS = 12;

//! It is repeated while it brings this share more of them near, as when the map was found on one
//! part of its plane.
const double MIN_GROWTH = 0.1;
const int MAX_ROUNDS = 4;

WeightedMatches weighForSearch(const Matches& matches, const Verdict& sheets)
{
    const int* owner = sheets.owner.data();
    const std::vector<int> members =
        listWhere(matches.pairs.size(), [owner](int i) { return owner[i] != NO_PIECE; });
    if (members.size() < ENOUGH_MEMBERS)
        return MatchPrior(matches, sheets).weigh();
    return weighEqually(matches, sheets.owner, evenSample(members, SEARCHED_MEMBERS));
}

//! Fits the map to all matches near it, whether or not a sheet holds them.
void fitToAll(const GeometricModel& model, const Matches& matches, const Verdict& sheets,
              const NoiseRange& noise, Estimate& estimate)
{
    Hypothesis& map = estimate.hypothesis;
    Array<float> buffer;
    float* error2 = roomFor(buffer, matches.pairs.size());
    double fitted = 0;
    for (int round = 0; round < MAX_ROUNDS; ++round)
    {
        model.measure(map, matches.pairs.span(), error2);
        const float radius2 = matches.pairs.size() < FEW_MATCHES
                                  ? FLT_MAX
                                  : square(NEAR_RADIUS * std::max(map.noise, 1.f));
        const std::vector<int> near =
            listWhere(matches.pairs.size(), [=](int i) { return error2[i] < radius2; });
        if (static_cast<double>(near.size()) <= fitted * (1 + MIN_GROWTH))
            return;
        fitted = static_cast<double>(near.size());
        estimate.reach = polishMap(model, weighEqually(matches, sheets.owner, near), noise, map);
    }
}

//! How many of the matches lie within the estimate's threshold, and how many of those have an
//! owner.
Vec2i countInliers(const GeometricModel& model, const WeightedMatches& weighted,
                   const Matches& matches, const Estimate& estimate)
{
    std::vector<float> error2;
    model.measure(estimate.hypothesis, weighted.pairs.span(), roomFor(error2, weighted.size()));
    const double bound2 = square(automaticThreshold(estimate, matches) / matches.frame2.unit);
    Vec2i counts;
    for (int i = 0; i < weighted.size(); ++i)
        if (error2[i] < bound2)
            counts += Vec2i(1, weighted.owner[i] != NO_PIECE);
    return counts;
}

Effort effortFor(const GeometricModel& model, const WeightedMatches& weighted)
{
    const bool members = weighted.owner.back() != NO_PIECE;
    const double chance =
        std::pow(members ? LEAST_SHARE_OF_MEMBERS : LEAST_SHARE, model.shape.sampleSize);
    // Five right samples are expected, so none comes once in 150 times.
    return {MIN_SAMPLES, static_cast<int>(std::min<double>(5 / chance, MAX_SAMPLES))};
}

Estimate estimateMap(const GeometricModel& model, const Matches& matches, const Verdict& sheets,
                     double threshold)
{
    const WeightedMatches weighted = weighForSearch(matches, sheets);
    Estimate estimate;
    if (weighted.size() < model.shape.sampleSize)
        return estimate;
    NoiseRanges noise(matches, sheets, weighted);
    // The caller's threshold tells that errors may be so large.
    noise.polish.most = std::max(
        noise.polish.most, static_cast<float>(std::min(threshold / matches.frame2.unit / 3, 1e3)));
    Hypothesis& map = estimate.hypothesis =
        findMap(model, weighted, sheets, noise, effortFor(model, weighted));
    if (map.exists())
        fitToAll(model, matches, sheets, noise.polish, estimate);
    if (!map.exists() || (model.shape.sampleSize > 2 && !spansPlane(model, weighted, map)))
        return estimate;

    // The sheets vouch for a map that holds many of their matches, or most.
    const int size = matches.pairs.size();
    const Vec2i inliers = countInliers(model, weighted, matches, estimate);
    const auto members =
        weighted.size() - std::count(weighted.owner.begin(), weighted.owner.end(), NO_PIECE);
    const bool vouched = inliers[1] >= FEW_MATCHES || 2 * inliers[1] > members;
    if (vouched)
        estimate.significance.nats = sheets.pieces[strongestFirst(sheets.pieces)[0]].significance;
    else
        estimate.significance = testAgainstChance(model, map, weighted, matches);
    if (vouched || estimate.significance.suffices(model, map, size) ||
        (size < FEW_MATCHES && inliers[0] == size))
        estimate.kind = GEOMETRY_PLANAR;
    return estimate;
}

//! Each match once, as bare points, if that leaves only a few. Else it leaves none.
Matches distinctIfFew(const Matches& matches)
{
    const PairSpan all = matches.pairs.span();
    std::vector<int> distinct;
    for (int i = 0; i < all.size && distinct.size() < FEW_MATCHES; ++i)
        if (std::none_of(distinct.begin(), distinct.end(), [&](int j) {
                return sourceOf(all, i) == sourceOf(all, j) && targetOf(all, i) == targetOf(all, j);
            }))
            distinct.push_back(i);
    Matches few;
    few.frame1 = matches.frame1;
    few.frame2 = matches.frame2;
    few.whole = matches.whole;
    if (distinct.size() < FEW_MATCHES)
        few.pairs = Pairs(matches.pairs.span(), distinct);
    return few;
}

} // namespace

Verdict learnMatrix(const Matches& matches, const Settings& settings)
{
    if (matches.pairs.size() == 0)
        return Verdict();
    const Matches few = distinctIfFew(matches);
    const Matches& searched =
        few.pairs.size() > 0 && few.pairs.size() < matches.pairs.size() ? few : matches;
    const Verdict sheets = learnSheets(searched, Settings());
    const UndistortedMatches straight(searched, settings.cameras);
    const auto estimateBy = [&](const GeometricModel& model) {
        return estimateMap(model, straight.get(), sheets, settings.threshold);
    };
    const int method = settings.method;
    const int freedom = method == METHOD_TRANSLATION ? 2 : method == METHOD_EUCLIDEAN ? 3 : 4;
    const Estimate estimate =
        method == METHOD_HOMOGRAPHY ? estimateBy(HomographyModel())
        : method == METHOD_AFFINE
            ? estimateBy(AffineModel())
            : estimateBy(SimilarityModel(freedom, matches.frame1.unit / matches.frame2.unit));
    if (estimate.kind == GEOMETRY_NONE)
        return rejectAll(matches);
    TwoViewGeometry geometry = makeGeometry(estimate.kind, estimate.hypothesis.matrix,
                                            matches.frame1, matches.frame2, settings.cameras);
    // The change of units rounds.
    if (method == METHOD_TRANSLATION)
        geometry.matrix(0, 0) = geometry.matrix(1, 1) = 1;
    return keepMapInliers(matches, settings, estimate, geometry);
}

} // namespace svmcv
} // namespace cv
