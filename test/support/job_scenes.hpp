// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_JOB_SCENES_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_JOB_SCENES_HPP

#include "generated.hpp"

// Everyday jobs on generated matches. The seed varies the counts, sizes, noise and motion.

namespace svmcv_test {

const Size TEMPLATE_SIZE(324, 223);
const Size LARGE_SIZE(1400, 1000);

//! Each keypoint of image 1 has one match, so the direction decides how many are wrong.
enum Direction
{
    FROM_TEMPLATE,
    FROM_SCENE
};

//! Places a template in a scene, and matches `right` of its keypoints.
inline void addPlacedTemplate(SceneBuilder& builder, Direction direction, const Matx33d& placement,
                              int right, const Sampler& keypoints, double noise, int label)
{
    if (direction == FROM_TEMPLATE)
    {
        builder.addPlane(right, keypoints, placement, noise, label);
        return;
    }
    const Sampler placed = [&](RNG& rng) { return project(placement, keypoints(rng)); };
    const double scale =
        warped(KeyPoint(centreOf(frameOf(TEMPLATE_SIZE)), 1), warpOf(placement)).size;
    builder.addPlane(right, placed, placement.inv(), noise / scale, label);
}

//! Copies of a template at the given scale in a large scene, with about 100 right matches each.
inline Scene templateScene(int seed, Direction direction, int copies, double minScale,
                           double maxScale)
{
    const bool forward = direction == FROM_TEMPLATE;
    SceneBuilder builder(seed, forward ? TEMPLATE_SIZE : LARGE_SIZE,
                         forward ? LARGE_SIZE : TEMPLATE_SIZE);
    RNG& rng = builder.rng;
    const Rect2d box = frameOf(TEMPLATE_SIZE);
    const Sampler inTemplate = evenIn(box), inScene = evenIn(frameOf(LARGE_SIZE));
    const double noise = rng.uniform(0.2, 0.6);
    for (int copy = 0; copy < copies; ++copy)
    {
        const Point2d quadrant = Point(350 + copy % 2 * 700, 250 + copy / 2 * 500);
        const Point2d centre = quadrant + randomStep(rng, 0, 50);
        const double scale = rng.uniform(minScale, maxScale);
        const Matx33d placement = randomHomography(rng, box, centre, scale, 0.1);
        addPlacedTemplate(builder, direction, placement, rng.uniform(80, 120), inTemplate, noise,
                          copy + 1);
    }
    const Sampler targets = amongFixed(rng, forward ? inScene : inTemplate, forward ? 3000 : 600);
    builder.addClutter(forward ? rng.uniform(300, 600) : rng.uniform(1500, 4000),
                       forward ? inTemplate : inScene, targets);
    return builder.finish();
}

//! Twelve copies side by side, whose matches share the template's keypoints as their targets.
inline Scene shelfScene(int seed)
{
    SceneBuilder builder(seed, LARGE_SIZE, TEMPLATE_SIZE);
    const Sampler keypoints = amongFixed(builder.rng, evenIn(frameOf(TEMPLATE_SIZE)), 300);
    for (int copy = 0; copy < 12; ++copy)
    {
        const Point2d corner = Point(20 + copy % 4 * 340, 50 + copy / 4 * 300);
        addPlacedTemplate(builder, FROM_SCENE, translation(corner), 80, keypoints, 0.4, copy + 1);
    }
    builder.addClutter(2000, evenIn(frameOf(LARGE_SIZE)), keypoints);
    return builder.finish();
}

//! A half-hidden template among other things, with the clumped keypoints of a corner detector.
inline Scene clutterScene(int seed)
{
    const Size size(512, 384);
    SceneBuilder builder(seed, size, TEMPLATE_SIZE);
    RNG& rng = builder.rng;
    const Rect2d box = frameOf(TEMPLATE_SIZE), visible(0, 0, 0.7 * box.width, box.height);
    const Point2d centre = evenPoint(rng, shrunk(frameOf(size), 110));
    const double scale = rng.uniform(0.45, 0.65);
    const Matx33d placement = randomHomography(rng, box, centre, scale, 0.15);
    const Sampler corners = clumpedIn(rng, shrunk(visible, 20), 25, 6);
    addPlacedTemplate(builder, FROM_SCENE, placement, rng.uniform(40, 90), corners, 0.7, RIGHT);
    const Sampler sources = clumpedIn(rng, frameOf(size), 120, 5);
    const Sampler targets = amongFixed(rng, clumpedIn(rng, shrunk(box, 20), 60, 5), 450);
    builder.addClutter(rng.uniform(400, 1000), sources, targets);
    return builder.finish();
}

//! 2,000 still matches, and an object of 60 px that moves 175 px. Odd seeds see through it.
inline Scene smallMoverScene(int seed, int moverMatches)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    RNG& rng = builder.rng;
    const Rect2d frame = frameOf(STANDARD_SIZE);
    const Rect2d object = boxAround(evenPoint(rng, shrunk(frame, 210)), 60, 60);
    const Point2d step = randomStep(rng, 175, 175);
    const double noise = rng.uniform(0.3, 1.);
    const auto hidden = [&](const Point2d& p) {
        return seed % 2 == 0 && (object.contains(p) || object.contains(p - step));
    };
    builder.addPlane(2000, avoiding(evenIn(frame), hidden), Matx33d::eye(), noise);
    builder.addPlane(moverMatches, evenIn(object), translation(step), noise, 2);
    builder.addEvenClutter(seed % 3 * 250);
    return builder.finish();
}

//! Corners tracked by a shaking camera, with walkers that move 3 to 15 px.
inline Scene walkersScene(int seed)
{
    const Size size(768, 576);
    SceneBuilder builder(seed, size, size);
    RNG& rng = builder.rng;
    const Point2d centre = centreOf(frameOf(size)), shaken = centre + randomStep(rng, 0, 3);
    const Matx33d shake = similarity(centre, shaken, rng.uniform(-0.005, 0.005), 1);
    std::vector<Rect2d> walkers(rng.uniform(4, 10));
    int label = RIGHT;
    for (Rect2d& walker : walkers)
    {
        walker = boxAround(evenPoint(rng, shrunk(frameOf(size), 60)), 30, 80);
        const Matx33d walk = translation(randomStep(rng, 3, 15)) * shake;
        builder.addPlane(rng.uniform(8, 30), evenIn(walker), walk, 0.4, ++label);
    }
    const auto hidden = [&](const Point2d& p) {
        return std::any_of(walkers.begin(), walkers.end(),
                           [&](const Rect2d& walker) { return walker.contains(p); });
    };
    const double noise = rng.uniform(0.05, 0.2);
    builder.addPlane(rng.uniform(400, 1000), avoiding(evenIn(frameOf(size)), hidden), shake, noise);
    return builder.finish();
}

//! 0.2 px of noise, and wrong matches only 3 to 15 px off. Even seeds are flat, odd ones wavy.
inline Scene nearMissScene(int seed)
{
    RNG rng = seededRng(~seed);
    const int count = rng.uniform(600, 2000);
    Scene scene = seed % 2 ? standardScene(seed, count, 1, 0.2) : planarScene(seed, count, 1, 0.2);
    const int wrong = cvRound(count * rng.uniform(0.15, 0.4));
    for (int i = 0; i < wrong; ++i)
    {
        const Point2d target = scene.warp(scene.points1[i]) + randomStep(rng, 3, 15);
        scene.keypoints2[i].pt = scene.points2[i] = target;
        scene.labels[i] = WRONG;
    }
    return shuffled(scene, rng);
}

//! Matches that were searched nearby in an unrelated image: `step` draws each displacement.
inline Scene sceneCut(int seed, const Sampler& step)
{
    const Size size(640 + seed % 3 * 320, 480 + seed % 3 * 120);
    SceneBuilder builder(seed, size, size);
    RNG& rng = builder.rng;
    const Sampler sources =
        seed % 2 ? clumpedIn(rng, frameOf(size), 80, 20) : evenIn(frameOf(size));
    for (int left = rng.uniform(200, 3000); left > 0; --left)
    {
        const Point2d source = sources(rng);
        builder.addUnrelated(source, source + step(rng));
    }
    return builder.finish();
}

//! Stereo matches of foliage, each at a depth of its own. Nothing tells them from a search along
//! rows that went wrong everywhere, so they count as right.
inline Scene roughStereoScene(int seed)
{
    Scene scene = sceneCut(seed, evenIn(Rect2d(-128, -1, 128, 2)));
    scene.labels.assign(scene.labels.size(), RIGHT);
    return scene;
}

//! Two halves of a facade that overlap by 10 to 15%, with coherent matches a window or two off.
inline Scene facadeScene(int seed)
{
    const Size size(900, 1200);
    SceneBuilder builder(seed, size, size);
    RNG& rng = builder.rng;
    const double overlap = rng.uniform(0.1, 0.15) * 2 * size.width, window = rng.uniform(60., 110.);
    const double left = size.width - overlap;
    const Matx33d motion = translation(Point2d(-left, rng.uniform(-10., 10.)));
    const int right = rng.uniform(200, 400);
    builder.addPlane(right, evenIn(Rect2d(left, 0, overlap, size.height)), motion, 0.3);
    for (int windows : {1, 2, 3})
    {
        const double top = rng.uniform(0., 0.4) * size.height;
        const Rect2d storeys(left - windows * window, top, overlap, 0.6 * size.height);
        builder.addSurface(cvRound(right * rng.uniform(0.25, 0.5) / windows), evenIn(storeys),
                           warpOf(translation(Point2d(windows * window, 0)) * motion), 0.8, WRONG);
    }
    builder.addEvenClutter(rng.uniform(500, 1500));
    return builder.finish();
}

//! An exact translation of every point of a 1 px grid.
inline Scene pixelGridScene(int seed)
{
    const Size size(80 + seed % 4 * 20, 60 + seed % 3 * 20);
    SceneBuilder builder(seed, size, size);
    const Warp motion = warpOf(translation(Point(randomStep(builder.rng, 2, 30))));
    for (int i = 0; i < size.area(); ++i)
        builder.addMatch(Point(i % size.width, i / size.width), motion, 0);
    return builder.finish();
}

//! One similarity, and no wrong match.
inline Scene similarityScene(int seed, int count)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    const Rect2d frame = frameOf(STANDARD_SIZE);
    const Matx33d H = randomHomography(builder.rng, frame, centreOf(frame), 0.9, 0);
    builder.addPlane(count, evenIn(frame), H, builder.rng.uniform(0.3, 1.));
    return builder.finish();
}

//! Lines of still text over a wall that is seen from two sides.
inline Scene overlayScene(int seed)
{
    const Size size(800, 640);
    SceneBuilder builder(seed, size, size);
    RNG& rng = builder.rng;
    const Rect2d frame = frameOf(size);
    const Point2d centre = centreOf(frame), moved = centre + randomStep(rng, 10, 60);
    const double angle = rng.uniform(0.15, 0.4);
    const Matx33d wall = similarity(centre, moved, angle, 0.8) * perspective(rng, frame, 0.2);
    // Where the wall hardly moves, nothing tells the layers apart.
    const auto still = [&](const Point2d& p) { return norm(project(wall, p) - p) < 10; };
    const int lines = rng.uniform(2, 6);
    const Sampler text = [&](RNG& draws) {
        const double top = (draws.uniform(0, lines) + 0.5) * size.height / lines;
        return evenPoint(draws, Rect2d(60, top, 680, 35));
    };
    builder.addPlane(rng.uniform(300, 700), avoiding(evenIn(frame), still), wall, 0.8);
    builder.addPlane(rng.uniform(150, 400), avoiding(text, still), Matx33d::eye(), 0.3, 2);
    builder.addEvenClutter(rng.uniform(500, 1500));
    return builder.finish();
}

} // namespace svmcv_test

#endif
