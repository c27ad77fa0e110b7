// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "methods.hpp"

#include "../base/homography.hpp"
#include "../sheets/method_sheets.hpp"
#include "verdict.hpp"
#include "map_models.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Sheets convince if those that are smooth or precise hold MANY_INLIERS and this share of all
//! matches. What they reject is then wrong, even if it lies on the right lines.
const double CONVINCING_SHARE = 0.25;

//! If most matches are right, an affine map fitted to a sample of all predicts their targets to
//! within this share of the targets' spread.
const double MAX_AFFINE_ERROR = 0.7;

//! Enough to find a geometry that holds two thirds of the matches.
const Budget BUDGET = {{16, 32}, {16, 32}, {128, 256}, {16, 64}};

bool sheetsConvince(const Verdict& verdict)
{
    std::vector<int> precise(verdict.pieces.size() + 1);
    for (size_t p = 0; p < verdict.pieces.size(); ++p)
        precise[p + 1] = !verdict.pieces[p].scattered ||
                         verdict.pieces[p].forward.tolerance.noise2 <= square(SMALL_ERROR);
    const int size = static_cast<int>(verdict.owner.size()), sampled = std::min(size, 2 * PROBES);
    int held = 0;
    for (int k = 0; k < sampled; ++k)
        held += precise[verdict.owner[sampleIndex(k, sampled, size)] + 1];
    return held >= CONVINCING_SHARE * sampled &&
           int64(held) * size >= int64(MANY_INLIERS) * sampled;
}

//! A quick test that spares the search where the rejected matches are gross errors.
bool mayBeRight(const Matches& matches, const std::vector<int>& candidates,
                const std::vector<int>& rejected)
{
    // Ranks in place of coordinates tame wild points, and straighten a steep perspective.
    const Pairs sample(matches.pairs.span(), evenSample(candidates, MANY_INLIERS));
    const auto ranked = [&](Pairs pairs) {
        const PairSpan all = sample.span();
        const float* const others[] = {all.x, all.y, all.u, all.v};
        float* const own[] = {pairs.x(), pairs.y(), pairs.u(), pairs.v()};
        for (int c = 0; c < 4; ++c)
            for (float* value = own[c]; value < own[c] + pairs.size(); ++value)
                *value = static_cast<float>(std::count_if(others[c], others[c] + all.size,
                                                          [=](float v) { return v < *value; }));
        return pairs;
    };
    const std::vector<float> ones(sample.size() + PADDING, 1.f);
    Matx33f affine;
    if (rejected.empty() || !fitHomography(ranked(sample).span(), ones.data(), 0, affine))
        return !rejected.empty();
    const Pairs tried = ranked(Pairs(matches.pairs.span(), evenSample(rejected, MANY_INLIERS)));
    Errors errors;
    errors.measure(affine, tried.span());
    // The ranks 0 to n have a variance of n^2 / 12 along each axis.
    return median(errors.error2.data(), tried.size()) <
           square(MAX_AFFINE_ERROR * sample.size()) / 6;
}

Estimate estimateFrom(const Matches& matches, const std::vector<int>& list)
{
    const Verdict none = rejectAll(matches);
    WeightedMatches weighted = weighEqually(matches, none.owner, evenSample(list, 2 * PROBES));
    weighted.shareCommonPoints();
    Estimator estimator(matches, none.pieces, std::move(weighted), true);
    Estimate estimate = estimateGeometry(estimator, matches, Cameras(), BUDGET);
    if (estimate.kind != GEOMETRY_NONE)
        return estimate;
    // The fewest matches, and those along one line, can prove only a similarity.
    const Hypothesis map = estimator.fitMap(MapModel(METHOD_SIMILARITY), BUDGET.plane);
    return {estimator.isSignificant(map) ? GEOMETRY_PLANAR : GEOMETRY_NONE, map, {}};
}

//! A geometry that is about as noisy as the views of many matches takes in their near misses by its
//! width alone.
bool viewsAreAsPrecise(const Verdict& verdict, float noise)
{
    std::vector<float> noise2;
    for (const int i : evenSample(static_cast<int>(verdict.owner.size()), FITTED_MATCHES))
        if (verdict.owner[i] != NO_PIECE)
            noise2.push_back(verdict.pieces[verdict.owner[i]].forward.tolerance.noise2);
    return noise2.size() >= MANY_INLIERS && median(noise2) < square(2 * noise);
}

//! Replaces the absorbed pieces by one that owns `members`.
void adopt(const Matches& matches, const Settings& settings, const Estimate& estimate,
           const std::vector<bool>& absorbed, std::vector<int> members, Verdict& verdict)
{
    const Pairs pairs = Pairs(matches.pairs.span(), members);
    const Hypothesis& best = estimate.hypothesis;
    const std::vector<Piece> piece(
        1, estimate.kind == GEOMETRY_GENERAL
               ? fitRoughPiece(pairs.span(), best.noise, matches)
               : makeMatrixPiece(best.matrix, pairs.span(), best.noise, matches, Cameras()));
    std::vector<float> residuals(members.size());
    measureResiduals(pairs.span(), piece, matches.frame1, matches.frame2, residuals.data());
    size_t count = 0;
    for (size_t k = 0; k < members.size(); ++k)
        if (settings.threshold == 0 ||
            residuals[k] <= boundOf(settings.threshold, unitOf(GEOMETRY_GENERAL, matches)))
            members[count++] = members[k];
    members.resize(count);
    verdict.threshold = settings.threshold;

    const std::vector<int> renumbered =
        keepPieces(verdict.pieces, [&](int p) { return !absorbed[p]; });
    for (int& owner : verdict.owner)
        owner = owner == NO_PIECE ? NO_PIECE : renumbered[owner];
    closeSheetGaps(verdict.pieces);
    addFirstSheet(piece[0], estimate, members, verdict);
}

//! Lists a sample of the candidates, and the rejected ones among them. False if the search is not
//! worth it.
bool mayBeScattered(const Matches& matches, const Verdict& verdict, std::vector<int>& candidates,
                    std::vector<int>& rejected)
{
    const int size = matches.pairs.size();
    if (size < MIN_MATCHES || sheetsConvince(verdict))
        return false;
    for (const int i : evenSample(size, FITTED_MATCHES))
    {
        if (!matches.isNearest(i))
            continue;
        candidates.push_back(i);
        if (verdict.owner[i] == NO_PIECE)
            rejected.push_back(i);
    }
    return mayBeRight(matches, candidates, rejected);
}

//! The verdict is that of the sheets on their defaults. False if it stays as it is.
bool adoptScattered(const Matches& matches, const Settings& settings, Verdict& verdict)
{
    std::vector<int> candidates, rejected;
    if (!mayBeScattered(matches, verdict, candidates, rejected))
        return false;
    const Estimate estimate = estimateFrom(matches, candidates);
    const TwoViewGeometry geometry = makeGeometry(estimate, matches, Cameras());
    if (geometry.kind == GEOMETRY_NONE || viewsAreAsPrecise(verdict, estimate.hypothesis.noise))
        return false;

    const std::vector<float> residuals = residualsOf(matches, geometry);
    const double bound = automaticThreshold(estimate, matches);
    const auto obeys = [&](int i) { return residuals[i] <= bound; };
    if (!holdsForMost(candidates, obeys) || !holdsForMost(rejected, obeys))
        return false;
    const std::vector<bool> absorbed = findObeyingPieces(verdict, residuals, bound);
    const auto joins = [&](int i) {
        const int owner = verdict.owner[i];
        return obeys(i) && (owner == NO_PIECE ? matches.isNearest(i) : absorbed[owner]);
    };
    adopt(matches, settings, estimate, absorbed, listWhere(matches.pairs.size(), joins), verdict);
    return true;
}

} // namespace

Verdict learnDefault(const Matches& matches, const Settings& settings)
{
    Verdict verdict = learnSheets(matches, settings, true);
    if (settings.threshold == 0 && settings.maxSheets == 0)
    {
        adoptScattered(matches, settings, verdict);
        return verdict;
    }
    // What a threshold or a limit on sheets has left out is not scattered, so the sheets are learnt
    // again without them. Further sheets have then not been held to the threshold.
    std::vector<int> candidates, rejected;
    if (!mayBeScattered(matches, verdict, candidates, rejected))
        return verdict;
    Verdict unrestricted = learnSheets(matches, Settings());
    if (!adoptScattered(matches, settings, unrestricted))
        return verdict;
    for (int& owner : unrestricted.owner)
        if (settings.threshold > 0 && owner != NO_PIECE && unrestricted.pieces[owner].sheet > 1)
            owner = NO_PIECE;
    limitSheets(settings.maxSheets, unrestricted);
    // A rough view may meet the threshold on fewer matches than the sheets that it replaced.
    return listByOwner(unrestricted.owner, true).size() > listByOwner(verdict.owner, true).size()
               ? unrestricted
               : verdict;
}

} // namespace svmcv
} // namespace cv
