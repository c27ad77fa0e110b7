// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "best_fit.hpp"

#include "../base/homography.hpp"
#include "../base/pairs.hpp"
#include "../base/sampling.hpp"
#include "algebra.hpp"
#include "lens.hpp"

namespace cv {
namespace svmcv {
namespace {

//! So many of the matches anchor a view, and at most so many fit its homography.
const int ANCHORS = 32;
const int FITTED_MATCHES = 1024;

//! The kernel's length, in spacings of the anchors.
const float KERNEL_LENGTH = 3;

//! A lens is learnt on a grid of this side, whose exact samples need no ridge to speak of.
const int LENS_GRID = 13;
const float LENS_RIDGE = 1e-5f;

//! Of the solver, per anchor: so small a ridge makes it slow.
const int LENS_ITERATIONS = 100;

//! In working units.
const double LENS_TUBE = 0.01;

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
                anchors = evenSample(members, ANCHORS);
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
    learner.train(view, ones.data(), {noise, departure + noise, noise / 2, 2 * ANCHORS});
    return view;
}

//! A grid over the members' sources, and where the homography and the lenses take it.
Pairs sampleThroughLenses(const Matx33d& homography, const PairSpan& members, const Frame& frame1,
                          const Frame& frame2, const Camera& camera1, const Camera& camera2)
{
    const Box box = boundsOf(members);
    Pairs grid;
    grid.resize(LENS_GRID * LENS_GRID);
    std::vector<Point2d> points(grid.size());
    for (int i = 0; i < grid.size(); ++i)
    {
        const int column = i % LENS_GRID, row = i / LENS_GRID;
        grid.x()[i] =
            box.left + (box.right - box.left) * static_cast<float>(column) / (LENS_GRID - 1);
        grid.y()[i] = box.top + (box.bottom - box.top) * static_cast<float>(row) / (LENS_GRID - 1);
        points[i] = frame1.toCaller(grid.x()[i], grid.y()[i]);
    }
    undistortPixels(camera1, points);
    perspectiveTransform(points, points, toCaller(frame2) * homography * toWorking(frame1));
    distortPixels(camera2, points);
    // Far beyond image 2 its lens's polynomial means nothing.
    const Box targets = boundsOf(swapped(members));
    const Box near = inflated(targets, diagonal(targets) / LENS_GRID);
    std::vector<int> seen;
    for (int i = 0; i < grid.size(); ++i)
    {
        const Point2f target = frame2.toWorking(points[i]);
        grid.set(i, grid.x()[i], grid.y()[i], target.x, target.y);
        if (overlap(near, {target.x, target.y, target.x, target.y}))
            seen.push_back(i);
    }
    grid.gather(grid.span(), seen.data(), static_cast<int>(seen.size()));
    return grid;
}

View makeMatrixView(const Matx33d& homography, const PairSpan& members, float noise, float chance,
                    const Frame& frame1, const Frame& frame2, const Cameras& cameras)
{
    View view;
    Pairs anchors = evenSample(members, ANCHORS);
    const Point2f centre = centreOf(anchors.span());
    view.homography = clearOfHorizon(
        homography * (1 / rowOf(homography, 2).dot(Vec3d(centre.x, centre.y, 1))), members);
    ViewLearner learner;
    const Pairs grid = distorts(cameras) ? sampleThroughLenses(homography, members, frame1, frame2,
                                                               cameras[0], cameras[1])
                                         : Pairs();
    if (grid.size() == 0)
    {
        // The matrix leaves nothing to regress.
        anchor(learner, anchors.span(), noise, chance, view);
        view.bend = 0;
        return view;
    }
    const double departure = anchor(learner, grid.span(), noise, chance, view);
    const std::vector<float> ridge(grid.size(), LENS_RIDGE);
    learner.train(
        view, ridge.data(),
        {LENS_TUBE, (departure + 1) / LENS_RIDGE, LENS_TUBE, LENS_ITERATIONS * grid.size()});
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
    const float zoom =
        std::sqrt(squaredScaleAt(piece.forward.homography, centreOf(piece.forward.anchors.span())));
    // Few callers need the way back, which through lenses takes long to learn.
    Pairs seenBack;
    seenBack.assign(swapped(distorts(cameras) ? members : evenSample(members, ANCHORS).span()));
    const float chance = chanceAmong(members, matches, frame1);
    const Cameras reversed(cameras.rbegin(), cameras.rend());
    const auto learn = [=](const Cameras& lenses) {
        return makeMatrixView(homography.inv(), seenBack.span(), noise / zoom, chance, frame2,
                              frame1, lenses);
    };
    const View flat = learn(Cameras());
    if (distorts(cameras))
        piece.setBackward(flat.tolerance, [=] {
            View view = learn(reversed);
            view.tolerance = flat.tolerance;
            return view;
        });
    else
        piece.setBackward(flat);
    return piece;
}

} // namespace svmcv
} // namespace cv
