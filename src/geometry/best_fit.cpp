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

//! The sample sizes of the anchors of a view, and of the fit of its homography.
const int ANCHORS = 32;
const int FITTED_MATCHES = 1024;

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

View makeMatrixView(const Matx33d& homography, const PairSpan& members, float noise, float chance,
                    const Frame& frame1, const Frame& frame2, const Cameras& cameras)
{
    View view;
    Pairs anchors = evenSample(members, ANCHORS);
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
    piece.setBackward(makeMatrixView(homography.inv(), swapped(evenSample(members, ANCHORS).span()),
                                     noise / scale, chanceAmong(members, matches, frame1), frame2,
                                     frame1, Cameras(cameras.rbegin(), cameras.rend())));
    return piece;
}

} // namespace svmcv
} // namespace cv
