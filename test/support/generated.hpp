// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_GENERATED_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_GENERATED_HPP

#include "scene_builder.hpp"

#include <cfloat>

namespace svmcv_test {

const Size STANDARD_SIZE(1000, 750);

/** The standard scene: even points under standardWarp(), with noise in pixels per axis.

A wrong match has a target drawn evenly from the bounding box of the true targets.
*/
inline Scene standardScene(int seed, int count, double rightShare, double noise = 1,
                           Size size = STANDARD_SIZE)
{
    SceneBuilder builder(seed, size, size);
    const Warp warp = standardWarp(builder.rng, size);
    std::vector<Point2d> sources(count);
    Point2d low(DBL_MAX, DBL_MAX), high = -low;
    for (Point2d& source : sources)
    {
        source = evenPoint(builder.rng, frameOf(size));
        const Point2d target = warp(source);
        low = Point2d(std::min(low.x, target.x), std::min(low.y, target.y));
        high = Point2d(std::max(high.x, target.x), std::max(high.y, target.y));
    }
    const int right = cvRound(count * rightShare);
    for (int i = 0; i < right; ++i)
        builder.addMatch(sources[i], warp, noise);
    for (int i = right; i < count; ++i)
        builder.addUnrelated(sources[i], evenPoint(builder.rng, Rect2d(low, high)));
    Scene scene = builder.finish();
    scene.warp = warp;
    return scene;
}

//! Even points on one plane, among wrong matches.
inline Scene planarScene(int seed, int count, double rightShare, double noise = 1,
                         Size size = STANDARD_SIZE)
{
    SceneBuilder builder(seed, size, size);
    const Rect2d frame = frameOf(size);
    const double scale = builder.rng.uniform(0.7, 1.);
    const double tilt = builder.rng.uniform(0.1, 0.35);
    const int right = cvRound(count * rightShare);
    builder.addPlane(right, evenIn(frame),
                     randomHomography(builder.rng, frame, centreOf(frame), scale, tilt), noise);
    builder.addEvenClutter(count - right);
    return builder.finish();
}

//! Independent points, even or in clumps. A count of 0 draws one from 10 to 3,000.
inline Scene randomSet(int seed, bool clumped, int count = 0)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    RNG& rng = builder.rng;
    if (count == 0)
        count = cvRound(10 * std::pow(300, rng.uniform(0., 1.)));
    const auto layout = [&]() -> Sampler {
        const int clumps = rng.uniform(3, 60);
        const double sigma = rng.uniform(3., 40.);
        const Rect2d frame = frameOf(STANDARD_SIZE);
        return clumped ? clumpedIn(rng, frame, clumps, sigma) : evenIn(frame);
    };
    const Sampler sources = layout();
    builder.addClutter(count, sources, layout());
    return builder.finish();
}

//! Objects that each move their own way, and overlap in neither image. Nothing else matches.
inline Scene moversScene(int seed, int objects, int matchesEach, double wrongShare = 0)
{
    const double cell = 100; // px
    const int columns = cvCeil(std::sqrt(objects * 4. / 3)), rows = (objects - 1) / columns + 1;
    const Size size(cvRound(columns * cell), cvRound(rows * cell));
    SceneBuilder builder(seed, size, size);
    RNG& rng = builder.rng;
    const auto place = [&](int index) {
        const int row = index / columns;
        return Point2d(index % columns + 0.5, row + 0.5) * cell + randomStep(rng, 0, 10);
    };
    std::vector<int> destinations(objects);
    for (int i = 0; i < objects; ++i)
    {
        destinations[i] = i;
        std::swap(destinations[i], destinations[rng.uniform(0, i + 1)]);
    }
    for (int i = 0; i < objects; ++i)
    {
        const Point2d from = place(i), to = place(destinations[i]);
        const double side = rng.uniform(40., 65.), angle = rng.uniform(-0.3, 0.3);
        builder.addPlane(matchesEach, evenIn(boxAround(from, side, side)),
                         similarity(from, to, angle, 1), 0.5, i + 1);
    }
    builder.addEvenClutter(cvRound(objects * matchesEach * wrongShare / (1 - wrongShare)));
    return builder.finish();
}

//! Optical flow on a grid of 2 px: a smooth background, and a disc that moves before it.
inline Scene denseFlowScene(int seed, int count)
{
    const int step = 2, columns = cvCeil(std::sqrt(count * 1.5));
    const Size size(columns * step, ((count - 1) / columns + 1) * step);
    SceneBuilder builder(seed, size, size);
    const Point2d centre = centreOf(frameOf(size));
    const Warp background = withWaves(
        builder.rng, warpOf(similarity(centre, centre + Point2d(2, 1), 0.01, 1.01)), size);
    const Warp disc = warpOf(translation(randomStep(builder.rng, 20, 30)));
    for (int i = 0; i < count; ++i)
    {
        const Point2d point = Point(i % columns, i / columns) * step;
        const bool onDisc = norm(point - centre) < 0.2 * size.height;
        builder.addMatch(point, onDisc ? disc : background, 0.1, onDisc ? 2 : RIGHT);
    }
    return builder.finish();
}

//! Right matches that all lie in one spot of 15 px in both images.
inline Scene clumpScene(int seed, int count)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    const Matx33d motion = translation(randomStep(builder.rng, 50, 200));
    builder.addPlane(count, evenIn(Rect2d(500, 300, 15, 15)), motion, 0.3);
    return builder.finish();
}

//! Wrong matches from all over image 1 to one spot of 15 px in image 2.
inline Scene funnelScene(int seed, int count)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    builder.addClutter(count, evenIn(frameOf(STANDARD_SIZE)), evenIn(Rect2d(500, 300, 15, 15)));
    return builder.finish();
}

//! The standard scene, with a few coordinates far from all others.
inline Scene wildRowsScene(int seed, int count)
{
    Scene scene = standardScene(seed, count, 0.5);
    for (int i = 0; i < std::min(count, 4); ++i)
    {
        const Point2f wild(i % 2 ? 1e9f : -1, i < 2 ? -1e9f : 1e9f);
        scene.keypoints1[i].pt = scene.points1[i] = wild;
        scene.keypoints2[i].pt = scene.points2[i] = -wild;
        scene.labels[i] = WRONG;
    }
    return scene;
}

//! A kind of input whose time must stay near that of an ordinary one of the same size.
struct Shape
{
    std::string name;
    std::function<Scene(int count)> make;
};

//! The first is the ordinary one.
inline std::vector<Shape> timingShapes()
{
    const auto objects = [](int count) {
        const int many = std::max(1, std::min(300, count / 10));
        return moversScene(1, many, count / many);
    };
    return {{"ordinary", [](int count) { return standardScene(1, count, 0.5); }},
            {"all_wrong", [](int count) { return randomSet(1, false, count); }},
            {"all_right", [](int count) { return standardScene(1, count, 1); }},
            {"wrong_clumps", [](int count) { return randomSet(1, true, count); }},
            {"one_clump", [](int count) { return clumpScene(1, count); }},
            {"one_target_spot", [](int count) { return funnelScene(1, count); }},
            {"one_source_spot", [](int count) { return swapped(funnelScene(1, count)); }},
            {"wild_rows", [](int count) { return wildRowsScene(1, count); }},
            {"dense_flow", [](int count) { return denseFlowScene(1, count); }},
            {"many_objects", objects}};
}

} // namespace svmcv_test

#endif
