// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Makes views as fine as their matches support, so that the tolerance comes down to the noise.

#include "../precomp.hpp"

#include "../base/detail.hpp"
#include "../base/grid.hpp"
#include "../base/homography.hpp"
#include "../base/parallel.hpp"
#include "../base/sampling.hpp"
#include "stages.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The coarsest cells of the detail, in spacings of the view's anchors.
const float FIRST_CELL = 0.6f;

//! A match is lone if the 3 x 3 such cells around it hold fewer. A sharp view rejects lone matches
//! that it could not learn, so near misses must be several times as many.
const int LONE_NEIGHBOURS = 18;
const float NEAR_MISSES_PER_LONE = 4;

//! A sharp view accepts errors up to this many times its noise, and up to this many pixels in any
//! case. A misfit of a third of that radius decides no match.
const float SHARP_DEVIATIONS = 4, SHARP_RADIUS = 2.2f;

//! Beyond this parallaxShare(), errors are the depth of rough ground. Flow that slides along the
//! edges of a building stays under it.
const float ROUGH_PARALLAX = 0.8f;

//! With many near misses, the ground is also rough if this share of all members err along the
//! lines. A hundred errors in random directions can reach a third of ROUGH_PARALLAX.
const float ROUGH_SHARE = 0.09f;

float loneShare(const PairSpan& members, float side)
{
    const Box box = boundsOf(members);
    // An exact piece may own a match far from the others.
    side =
        std::max(side, std::sqrt((box.right - box.left) * (box.bottom - box.top) / RASTER_CELLS));
    const Size cells(cvFloor((box.right - box.left) / side) + 1,
                     cvFloor((box.bottom - box.top) / side) + 1);
    const Grid grid(Point2f(box.left, box.top), Size2f(side, side), cells);
    std::vector<int> counts(grid.size());
    for (int i = 0; i < members.size; ++i)
        ++counts[grid.cellOf(members.x[i], members.y[i])];
    int lone = 0;
    for (int cell = 0; cell < grid.size(); ++cell)
    {
        int around = 0;
        grid.forAround(cell, 1, [&](int other) { around += counts[other]; });
        lone += around < LONE_NEIGHBOURS ? counts[cell] : 0;
    }
    return static_cast<float>(lone) / static_cast<float>(members.size);
}

//! How far the errors beyond a radius lie along lines through one epipole, from 0 to 1: the mean
//! cosine of their doubled angles from those lines.
float parallaxShare(const PairSpan& pairs, const Errors& errors, float radius2)
{
    const std::vector<int> far =
        listWhere(pairs.size, [&](int i) { return errors.error2[i] > radius2; });
    const auto directionOf = [&](int i) { return normalize(Vec2d(errors.u[i], errors.v[i])); };
    Matx22d normal = Matx22d::eye() * FLT_EPSILON;
    Vec2d offsets;
    for (const int i : far)
    {
        const Vec2d along = directionOf(i), across(along[1], -along[0]);
        normal += across * across.t();
        offsets += across * across.dot(Vec2d(pairs.u[i], pairs.v[i]));
    }
    const Vec2d epipole = normal.inv() * offsets;
    double radial = 0;
    for (const int i : far)
        radial +=
            2 * square(directionOf(i).dot(normalize(Vec2d(pairs.u[i], pairs.v[i]) - epipole))) - 1;
    const double parallel = std::hypot(normal(0, 0) - normal(1, 1), 2 * normal(0, 1));
    return static_cast<float>(std::max(radial, parallel) / static_cast<double>(far.size() + 1));
}

//! Narrows the view's tolerance to its noise, unless that would reject rough ground or nothing.
bool narrowTolerance(const PairSpan& members, float least, View& view)
{
    Errors errors;
    errors.measure(view, members);
    ErrorHistogram histogram;
    for (int i = 0; i < members.size; ++i)
        histogram.add(errors.error2[i]);
    histogram.accumulate();

    const float least2 = square(least);
    float radius2 = least2;
    for (int step = 0; step < RADIUS_STEPS; ++step)
        radius2 = std::max(square(SHARP_DEVIATIONS) *
                               noise2Among(histogram, histogram.countWithin(radius2)),
                           least2);
    const float size = static_cast<float>(members.size);
    const float rejected = size - histogram.countWithin(radius2);
    if (radius2 > squaredRadius(view.tolerance, 0) || rejected < 1 ||
        parallaxShare(members, errors, radius2) >
            clamped(ROUGH_SHARE * size / rejected, ROUGH_PARALLAX / 3, ROUGH_PARALLAX))
        return false;

    const float noise2 = radius2 / square(SHARP_DEVIATIONS);
    view.tolerance.drift2 *= noise2 / view.tolerance.noise2;
    view.tolerance.noise2 = noise2;
    view.tolerance.chance = chanceAt(radius2, noise2);
    return true;
}

//! Near misses shake the anchors of a plane. A robust homography then fits better than the view.
void flattenIfBetter(const PairSpan& members, View& view)
{
    Errors errors;
    // Half of the matches may be near misses, so this is the median error of the others.
    const auto noise2 = [&] {
        std::vector<float> error2 = errors.error2;
        return noise2At(quantile(error2.data(), members.size, 0.25), 0.5f);
    };
    errors.measure(view, members);
    const float bent2 = noise2();
    Matx33f plane = view.homography;
    errors.measure(plane, members);
    for (int round = 0; round < 2; ++round)
    {
        const float scale2 = noise2();
        float* weight = roomFor(errors.weight, members.size);
        for (int i = 0; i < members.size; ++i)
            weight[i] = square(robustWeight(errors.error2[i], scale2));
        fitHomography(members, weight, USUAL_PERSPECTIVE, plane);
        errors.measure(plane, members);
    }
    if (noise2() > bent2)
        return;
    view.homography = plane;
    std::fill_n(view.anchors.u(), view.anchors.size(), 0.f);
    std::fill_n(view.anchors.v(), view.anchors.size(), 0.f);
    view.bias = Point2f();
    view.flat = true;
}

//! Adds detail to both views of a piece. Returns whether it has narrowed their tolerance.
bool sharpen(const Pairs& members, DetailGoal goal, float radius, const Matches& matches,
             Piece& piece)
{
    View& forward = piece.forward;
    const Tolerance coarse = forward.tolerance;
    Tolerance tolerance = piece.backwardTolerance();
    const float scale2 = tolerance.spacing2 / coarse.spacing2;
    // Anchors that lie within the tube of a plane leave nothing to learn, but for a threshold.
    if (!forward.flat || goal.tolerable < radius / 3)
    {
        if (goal.nearMisses)
            flattenIfBetter(members.span(), forward);
        addMesh(learnDetail(members.span(), forward, goal), forward);
    }
    const float least =
        std::max(radius * std::max(std::sqrt(scale2), 1.f), SHARP_DEVIATIONS * leastNoise(matches));
    const bool narrowed = goal.nearMisses && narrowTolerance(members.span(), least, forward);

    tolerance.noise2 *= forward.tolerance.noise2 / coarse.noise2;
    tolerance.drift2 *= forward.tolerance.noise2 / coarse.noise2;
    tolerance.chance *= forward.tolerance.chance / coarse.chance;
    goal.spacing *= std::sqrt(scale2);
    goal.tolerable /= std::sqrt(scale2);
    const Piece former = piece;
    piece.setBackward(tolerance, [=] {
        View view = former.backward();
        view.tolerance = tolerance;
        if (former.forward.mesh)
            addMesh(learnDetail(swapped(members.span()), view, goal), view);
        return view;
    });
    return narrowed;
}

} // namespace

void sharpenViews(const Matches& matches, double threshold, Verdict& verdict)
{
    std::vector<Piece>& pieces = verdict.pieces;
    // Tracks and flow are bare points, err only nearby, and may have many near misses. Any two of
    // those signs will do. The rough keypoints of learned features pass for near misses, so it
    // takes twice as many unless the sheets hold nearly all matches.
    const bool bare = !matches.list && matches.deviation.empty();
    const std::vector<int> owners = evenSample(verdict.owner, FEW_MEMBERS);
    const bool held = static_cast<float>(std::count(owners.begin(), owners.end(), NO_PIECE)) <
                      (1 - TRACKED_SHARE) * static_cast<float>(owners.size());
    const float many = held ? MANY_NEAR_MISSES : 2 * MANY_NEAR_MISSES;
    const auto isSuspect = [=](const Piece& piece) {
        return bare + piece.errsNearby + (piece.nearMissShare > many) >= 2;
    };
    if (threshold == 0 && std::none_of(pieces.begin(), pieces.end(), isSuspect))
        return;

    const double radius = threshold > 0 ? threshold / matches.frame2.unit : HUGE_VAL;
    const std::vector<std::vector<int>> rows = listMembers(verdict.owner, pieces.size());
    std::vector<int> narrowed(pieces.size());
    for (size_t p = 0; p < pieces.size(); ++p)
    {
        const Tolerance& tolerance = pieces[p].forward.tolerance;
        // Among gross errors the matches are a detector's, which misplaces some right ones further.
        const float least =
            (pieces[p].errsNearby ? SHARP_RADIUS : DETECTOR_ERROR) * matches.frame2.pixel();
        const float tolerable = static_cast<float>(std::min<double>(radius, least)) / 3;
        const Pairs members(matches.pairs.span(), rows[p]);
        const float side = FIRST_CELL * std::sqrt(tolerance.spacing2);
        const bool nearMisses =
            isSuspect(pieces[p]) && members.size() > FEW_MEMBERS &&
            NEAR_MISSES_PER_LONE * loneShare(members.span(), side) <= pieces[p].nearMissShare;
        if (nearMisses || SHARP_DEVIATIONS * std::sqrt(tolerance.noise2) > radius)
            narrowed[p] =
                sharpen(members, {side, tolerable, nearMisses}, least, matches, pieces[p]);
    }

    // A threshold has all matches judged again anyway.
    if (threshold > 0 || std::count(narrowed.begin(), narrowed.end(), 1) == 0)
        return;
    const int open = NO_PIECE - 1;
    for (int& owner : verdict.owner)
        owner = owner != NO_PIECE && narrowed[owner] ? open : owner;
    judgeMatches(matches, pieces, 0, 0, open, verdict.owner);

    // Tracks that lost a waving surface often drift together, but less alike than those of a thing.
    const int strongest = strongestFirst(pieces)[0];
    const bool waves = narrowed[strongest] && pieces[strongest].forward.mesh;
    for (int& owner : verdict.owner)
        if (owner == open || (waves && owner != NO_PIECE && pieces[owner].scattered &&
                              rows[owner].size() < FEW_MEMBERS))
            owner = NO_PIECE;
}

} // namespace svmcv
} // namespace cv
