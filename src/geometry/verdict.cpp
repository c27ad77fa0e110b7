// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "verdict.hpp"

#include "../base/homography.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The kernel's length, in spacings of the anchors.
const float KERNEL_LENGTH = 3;

Point2f centreOf(const PairSpan& pairs)
{
    return Point2f(std::accumulate(pairs.x, pairs.x + pairs.size, 0.f),
                   std::accumulate(pairs.y, pairs.y + pairs.size, 0.f)) /
           static_cast<float>(pairs.size);
}

//! Sets all of a view but its homography and weights. Returns the anchors' rms departure.
float anchor(ViewLearner& learner, const PairSpan& anchors, float noise, float chance, View& view)
{
    const Box box = boundsOf(anchors);
    const float spacing2 = (square(box.right - box.left) + square(box.bottom - box.top)) /
                               (2 * static_cast<float>(anchors.size)) +
                           1;
    view.gamma = 1 / (square(KERNEL_LENGTH) * spacing2);
    // However many the wrong matches, an error of a few noise scales passes.
    view.tolerance = {square(noise), 0, spacing2, std::min(chance, 0.01f / square(noise))};
    return learner.setSamples(view, anchors);
}

float chanceAmong(const PairSpan& members, const Matches& matches, const Frame& frame)
{
    return chanceOf(static_cast<float>(matches.pairs.size() - members.size + 1) /
                        frame.extent.area(),
                    static_cast<float>(members.size));
}

View fitRoughView(const PairSpan& members, float noise, float chance)
{
    const Pairs fitted = evenSample(members, FITTED_MATCHES),
                anchors = evenSample(members, SMALL_SAMPLE);
    const std::vector<float> ones(fitted.size() + PADDING, 1.f);
    View view;
    if (!fitHomography(fitted.span(), ones.data(), USUAL_PERSPECTIVE, view.homography))
    {
        const Point2f shift = centreOf(swapped(fitted.span())) - centreOf(fitted.span());
        view.homography = Matx33f(1, 0, shift.x, 0, 1, shift.y, 0, 0, 1);
    }
    // A ridge of 1 takes half of each departure for the match's own depth.
    ViewLearner learner;
    const double departure = anchor(learner, anchors.span(), noise, chance, view);
    learner.train(view, ones.data(), {noise, departure + noise, noise / 2, 2 * SMALL_SAMPLE});
    return view;
}

View makeMatrixView(const Matx33d& homography, const PairSpan& members, float noise, float chance,
                    const Frame& frame1, const Frame& frame2, const Cameras& cameras)
{
    View view;
    Pairs anchors = evenSample(members, SMALL_SAMPLE);
    const Point2f centre = centreOf(anchors.span());
    view.homography = clearOfHorizon(
        homography * (1 / rowOf(homography, 2).dot(Vec3d(centre.x, centre.y, 1))), members);
    ViewLearner learner;
    anchor(learner, anchors.span(), noise, chance, view);
    if (distorts(cameras))
        lookThroughLenses(cameras, frame1, frame2, view);
    else
        view.bend = 0;
    return view;
}

} // namespace

Piece fitRoughPiece(const PairSpan& members, float noise, const Matches& matches)
{
    Piece piece;
    piece.forward = fitRoughView(members, noise, chanceAmong(members, matches, matches.frame2));
    piece.setBackward(
        fitRoughView(swapped(members), noise, chanceAmong(members, matches, matches.frame1)));
    piece.rough = true;
    return piece;
}

Piece makeMatrixPiece(const Matx33d& homography, const PairSpan& members, float noise,
                      const Matches& matches, const Cameras& cameras)
{
    const Frame frame1 = matches.frame1, frame2 = matches.frame2;
    Piece piece;
    piece.forward = makeMatrixView(homography, members, noise,
                                   chanceAmong(members, matches, frame2), frame1, frame2, cameras);
    const float scale =
        std::sqrt(squaredScaleAt(piece.forward.homography, centreOf(piece.forward.anchors.span())));
    piece.setBackward(makeMatrixView(homography.inv(),
                                     swapped(evenSample(members, SMALL_SAMPLE).span()),
                                     noise / scale, chanceAmong(members, matches, frame1), frame2,
                                     frame1, Cameras(cameras.rbegin(), cameras.rend())));
    return piece;
}

double unitOf(int kind, const Matches& matches)
{
    return kind == GEOMETRY_GENERAL ? std::max(matches.frame1.unit, matches.frame2.unit)
                                    : matches.frame2.unit;
}

double automaticThreshold(const Estimate& estimate, const Matches& matches)
{
    // A map's error has a second axis.
    const float noises =
        std::hypot(TAIL_DEVIATIONS, estimate.kind == GEOMETRY_GENERAL ? 0 : NOISE_DEVIATIONS);
    return std::max(noises * estimate.hypothesis.noise, SMALL_ERROR) *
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
                       const Estimate& estimate, const TwoViewGeometry& geometry)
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
    verdict.geometry = geometry;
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
