// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "methods.hpp"

#include "../sheets/method_sheets.hpp"
#include "verdict.hpp"
#include "epipolar_models.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The odds that a match outside the sheets needs.
const float RECOVERY_ODDS = 3;

//! Points nearer than this share of their mean spacing are so by chance once in 100 times.
const float SAME_POINT_SHARE = 0.1f;

//! Five-point samples are the cheapest and find the most. The plane is wanted only if it dominates,
//! and seven points only for unusual cameras.
const Budget BUDGET = {{32, 256}, {16, 256}, {256, 4096}, {32, 64}};

//! Takes their owners from the matches off their lines, and lists those on them that have none.
std::vector<int> dropAndListLone(const std::vector<float>& errors, double bound, Verdict& verdict)
{
    Array<int>& owner = verdict.owner;
    std::vector<int> survivor(verdict.pieces.size() + 1, NO_PIECE);
    for (size_t p = 0; p < verdict.pieces.size(); ++p)
        if (verdict.pieces[p].sheet > 0)
            survivor[p + 1] = static_cast<int>(p);
    for (size_t i = 0; i < owner.size(); ++i)
        owner[i] = survivor[(owner[i] + 1) * (errors[i] <= bound)];
    return listWhere(static_cast<int>(owner.size()),
                     [&](int i) { return (errors[i] <= bound) & (owner[i] == NO_PIECE); });
}

//! The lone matches that are likely right, given how near their lines they lie. If there are more
//! such than the prior expects, as where depths are scattered, all its odds rise.
std::vector<RatedMatch> recover(const MatchPrior& prior, const std::vector<int>& lone,
                                const std::vector<float>& errors, double unit, float noise)
{
    std::vector<RatedMatch> rated = prior.rate(lone, 0);
    for (RatedMatch& match : rated)
        match.odds *= densityOfError(square(static_cast<float>(errors[match.match] / unit)), noise);
    float factor = 1;
    for (int step = 0; step < 3; ++step)
    {
        float right = 0;
        for (const RatedMatch& match : rated)
            right += 1 - 1 / (1 + factor * match.odds);
        factor = std::max(right / prior.expectedMisses(), 1.f);
    }
    rated.erase(std::remove_if(rated.begin(), rated.end(),
                               [&](const RatedMatch& match) {
                                   return !(factor * match.odds > RECOVERY_ODDS);
                               }),
                rated.end());
    return rated;
}

//! Takes its owner from each listed match whose source another kept match has, for another target.
void dropContested(const PairSpan& pairs, const Frame& frame, const std::vector<int>& list,
                   Array<int>& owner)
{
    const float spacing = std::sqrt(frame.extent.area() / static_cast<float>(pairs.size));
    const float side = std::min(SAME_POINT, SAME_POINT_SHARE * spacing);
    KeyTable points(list.size());
    const int contested = -1;
    std::vector<int> claimant(list.size() + 1, contested);
    for (const int i : list)
        claimant[points.add(cellKey(pairs, i, side))] = i;
    for (const int i :
         listWhere(list.empty() ? 0 : pairs.size, [&](int k) { return owner[k] != NO_PIECE; }))
    {
        int& j = claimant[points.find(cellKey(pairs, i, side))];
        if (j != contested &&
            square(pairs.u[i] - pairs.u[j]) + square(pairs.v[i] - pairs.v[j]) > square(SAME_CORNER))
            j = contested;
    }
    for (const int i : list)
        if (claimant[points.find(cellKey(pairs, i, side))] == contested)
            owner[i] = NO_PIECE;
}

//! The Sampson errors in working units, times `unit`. They weigh both images alike whatever the
//! caller's units, and are no smaller than the caller's residuals.
std::vector<float> evenErrors(const Matches& straight, const Estimate& estimate, double unit)
{
    std::vector<float> errors =
        FundamentalModel().squaredErrors(estimate.hypothesis, straight.pairs.span());
    errors.resize(straight.pairs.size());
    for (float& error : errors)
        error = finite<float>(std::sqrt(error) * unit);
    return errors;
}

void keepEpipolarInliers(const Matches& matches, const Matches& straight, const Settings& settings,
                         const Estimate& estimate, MatchPrior& prior, Verdict& verdict)
{
    const double unit = unitOf(GEOMETRY_GENERAL, matches);
    const std::vector<float> even = evenErrors(straight, estimate, unit);
    const std::vector<float> errors =
        settings.threshold > 0 ? residualsOf(matches, verdict.geometry) : even;
    const double automatic = automaticThreshold(estimate, matches);
    verdict.threshold = settings.threshold > 0 ? settings.threshold : automatic;
    const std::vector<bool> obeying =
        findObeyingPieces(verdict, errors, std::max(automatic, settings.threshold));
    for (size_t p = 0; p < obeying.size(); ++p)
        verdict.pieces[p].sheet *= obeying[p];
    const std::vector<int> lone =
        dropAndListLone(errors, boundOf(verdict.threshold, unit), verdict);
    prior.choosePredictors();
    const float noise = estimate.hypothesis.noise;
    std::vector<int> recovered;
    bool unassigned = false;
    for (const RatedMatch& match : recover(prior, lone, even, unit, noise))
    {
        verdict.owner[match.match] = match.piece;
        recovered.push_back(match.match);
        unassigned |= match.piece == NO_PIECE;
    }
    if (unassigned)
        addFirstSheet(fitRoughPiece(Pairs(matches.pairs.span(), recovered).span(), noise, matches),
                      estimate, recovered, verdict);
    dropContested(matches.pairs.span(), matches.frame1, recovered, verdict.owner);
    dropContested(swapped(matches.pairs.span()), matches.frame2, recovered, verdict.owner);
    limitSheets(settings.maxSheets, verdict);
}

} // namespace

Verdict learnRigid(const Matches& matches, const Settings& settings)
{
    // The geometry needs every sheet, and the threshold may bound another error.
    Verdict verdict = learnSheets(matches, Settings());
    if (matches.pairs.size() < MIN_MATCHES)
        return verdict;
    Matches copy;
    const Matches& straight = undistorted(matches, settings.cameras, copy);
    MatchPrior prior(straight, verdict);
    Estimator estimator(straight, verdict.pieces, prior.weigh(), false);
    const Estimate estimate = estimateGeometry(estimator, straight, settings.cameras, BUDGET);
    verdict.geometry = makeGeometry(estimate, matches, settings.cameras);
    if (verdict.geometry.kind == GEOMETRY_NONE)
        return learnDefault(matches, settings);
    if (verdict.geometry.kind != GEOMETRY_GENERAL)
        return keepMapInliers(matches, straight, settings, estimate, verdict.geometry);
    keepEpipolarInliers(matches, straight, settings, estimate, prior, verdict);
    return verdict;
}

} // namespace svmcv
} // namespace cv
