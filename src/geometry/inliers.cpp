// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "inliers.hpp"

#include "../base/parallel.hpp"
#include "answer.hpp"
#include "best_fit.hpp"

namespace cv {
namespace svmcv {
namespace {

//! In working units: a few keypoints of every detector are this far off, however precise the rest.
const float MIN_BOUND = 1.5f;

} // namespace

double unitOf(int kind, const Matches& matches)
{
    return kind == GEOMETRY_GENERAL ? std::max(matches.frame1.unit, matches.frame2.unit)
                                    : matches.frame2.unit;
}

double automaticThreshold(const Estimate& estimate, const Matches& matches)
{
    return std::max(MAX_NOISES * estimate.hypothesis.noise, MIN_BOUND) *
           unitOf(estimate.kind, matches);
}

std::vector<float> residualsOf(const Matches& matches, const TwoViewGeometry& geometry)
{
    std::vector<float> residuals(matches.pairs.size());
    measureResiduals(matches.pairs.span(), geometry, matches.frame1, matches.frame2,
                     residuals.data());
    return residuals;
}

std::vector<bool> findObeyingPieces(const Verdict& verdict, const std::vector<float>& residuals,
                                    double bound)
{
    std::vector<int> balance(verdict.pieces.size() + 1);
    for (size_t i = 0; i < residuals.size(); ++i)
        balance[verdict.owner[i] + 1] += residuals[i] <= bound ? 1 : -1;
    std::vector<bool> obeying(verdict.pieces.size());
    for (size_t p = 0; p < obeying.size(); ++p)
        obeying[p] = balance[p + 1] >= 0;
    return obeying;
}

void addFirstSheet(Piece piece, const Estimate& estimate, const std::vector<int>& members,
                   Verdict& verdict)
{
    for (Piece& other : verdict.pieces)
        other.sheet += other.sheet > 0;
    piece.sheet = 1;
    piece.significance = std::max(estimate.hypothesis.significance, 0.f);
    for (const int i : members)
        verdict.owner[i] = static_cast<int>(verdict.pieces.size());
    verdict.pieces.push_back(std::move(piece));
}

Verdict keepMapInliers(const Matches& matches, const Matches& straight, const Settings& settings,
                       const Estimate& estimate, TwoViewGeometry geometry)
{
    Verdict verdict = rejectAll(matches);
    if (geometry.kind == GEOMETRY_NONE)
        return verdict;
    verdict.threshold =
        settings.threshold > 0 ? settings.threshold : automaticThreshold(estimate, matches);
    TwoViewGeometry withoutLenses = geometry;
    withoutLenses.cameras.clear();
    const std::vector<float> residuals = residualsOf(straight, withoutLenses);
    const float bound = saturate_cast<float>(
        std::min<double>(boundOf(verdict.threshold, matches.frame2.unit), FLT_MAX / 2));
    const std::vector<int> inliers =
        listWhere(matches.pairs.size(), [&](int i) { return residuals[i] <= bound; });
    if (inliers.empty())
        return verdict;
    const Hypothesis& map = estimate.hypothesis;
    addFirstSheet(makeMatrixPiece(map.matrix, Pairs(matches.pairs.span(), inliers).span(),
                                  map.noise, matches, settings.cameras),
                  estimate, inliers, verdict);
    verdict.geometry = std::move(geometry);
    verdict.geometry.binding = true;
    return verdict;
}

void limitSheets(int maxSheets, Verdict& verdict)
{
    if (maxSheets == 0)
        return;
    std::vector<int> rank(verdict.pieces.size() + 1);
    for (const int owner : verdict.owner)
        if (owner != NO_PIECE)
            rank[verdict.pieces[owner].sheet] = 1;
    std::partial_sum(rank.begin(), rank.end(), rank.begin());
    for (int& owner : verdict.owner)
        if (owner != NO_PIECE && rank[verdict.pieces[owner].sheet] > maxSheets)
            owner = NO_PIECE;
}

Verdict rejectAll(const Matches& matches)
{
    Verdict verdict;
    verdict.owner.assign(matches.pairs.size(), NO_PIECE);
    return verdict;
}

} // namespace svmcv
} // namespace cv
