// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "samples.hpp"

#include "../../test/support/generated.hpp"

#include <iostream>

namespace svmcv_test {
namespace {

// The lists' lengths share no factor, so that stepping through all at once mixes them.
const Names SCENE_PHOTOS = {
    "leuvenA.jpg", "starry_night.jpg", "aero3.jpg",    "board.jpg",        "chicky_512.png",
    "graf3.png",   "home.jpg",         "aloeR.jpg",    "ela_original.jpg", "squirrel_cls.jpg",
    "messi5.jpg",  "rubberwhale1.png", "building.jpg", "left.jpg",         "butterfly.jpg",
    "baboon.jpg",  "box_in_scene.png"};
const Names KINDS = {"sift-nn",   "orb-nn",  "akaze-nn",   "brisk-nn",
                     "orb-ratio", "sift-nn", "akaze-ratio"};
const std::vector<int> WIDTHS = {640, 900, 480, 1200, 760};

template <typename T>
const T& cycled(const std::vector<T>& values, int index)
{
    return values[index % values.size()];
}

//! A view from another place. The scale is drawn evenly in its logarithm.
Matx33d viewpoint(PairBuilder& pair, double maxScale, double maxTilt)
{
    const Point2d centre = centreOf(pair.frame) + randomStep(pair.rng, 0, 0.15 * pair.size.width);
    const double scale = std::pow(maxScale, pair.rng.uniform(-1., 1.));
    return randomHomography(pair.rng, pair.frame, centre, scale, pair.rng.uniform(0., maxTilt));
}

//! Puts an ellipse of another photograph in front. Its centre and radius are in image 2.
void addEllipse(PairBuilder& pair, const Point2d& centre, double radius, const Warp& warp)
{
    const Mat texture = pair.nextCollage(pair.tiles);
    Mat outline = Mat::zeros(pair.size, CV_8U);
    const Size2d axes(2 * radius, 2 * radius * pair.rng.uniform(0.4, 1.));
    ellipse(outline, RotatedRect(centre, axes, pair.rng.uniform(0.f, 180.f)), 255, FILLED);
    texture.copyTo(pair.image2, outline);
    pulled(texture, warp, pair.size).copyTo(pair.image1, pulled(outline, warp, pair.size) > 127);
    pair.surfaces.push_back(warp);
}

SamplePair plane(PairBuilder& pair)
{
    pair.setBackground(viewpoint(pair, 2.2, 0.5));
    return pair.finish(2.5, 14);
}

//! A wide-angle lens, or a cloth with a few bulges.
SamplePair smooth(PairBuilder& pair)
{
    const Matx33d view = viewpoint(pair, 1.3, 0.2);
    const double width = pair.size.width, barrel = pair.rng.uniform(-0.2, 0.7);
    const Point2d centre = centreOf(pair.frame);
    Warp warp = [=](const Point2d& p) {
        const Point2d ray = p - centre;
        return project(view, p + ray * (barrel * ray.dot(ray) / (width * width)));
    };
    for (int bulges = pair.rng.uniform(0, 9); bulges > 0; --bulges)
    {
        const Point2d place = evenPoint(pair.rng, pair.frame);
        const double radius = pair.rng.uniform(0.07, 0.2) * width;
        const Point2d push = randomStep(pair.rng, 0.2 * radius, 0.5 * radius);
        warp = [=](const Point2d& p) {
            return warp(p + push * std::exp(-0.5 * (p - place).dot(p - place) / (radius * radius)));
        };
    }
    pair.setBackground(warp);
    return pair.finish();
}

//! Folded paper: the warp is continuous, and its slope jumps at each crease.
SamplePair creased(PairBuilder& pair)
{
    Warp warp = warpOf(viewpoint(pair, 1.3, 0.2));
    for (int creases = pair.rng.uniform(1, 5); creases > 0; --creases)
    {
        const Point2d place = evenPoint(pair.rng, shrunk(pair.frame, 0.15 * pair.size.width));
        const Point2d across = randomStep(pair.rng, 1, 1);
        const Point2d slope = randomStep(pair.rng, 0.1, 0.22);
        warp = [=](const Point2d& p) { return warp(p + slope * std::abs(across.dot(p - place))); };
    }
    pair.setBackground(warp);
    return pair.finish();
}

//! Things at several depths, whose parallax shares one direction.
SamplePair withLayers(PairBuilder& pair, const Matx33d& view, double maxParallax)
{
    const double width = pair.size.width;
    const Point2d baseline = randomStep(pair.rng, 1, 1);
    pair.setBackground(view);
    for (int layers = pair.rng.uniform(3, 8); layers > 0; --layers)
    {
        const Point2d centre = evenPoint(pair.rng, shrunk(pair.frame, 0.1 * width));
        const double parallax = pair.rng.uniform(0.15, 1.) * maxParallax * width;
        addEllipse(pair, centre, pair.rng.uniform(0.06, 0.2) * width,
                   warpOf(translation(baseline * parallax) * view));
    }
    return pair.finish();
}

SamplePair layers(PairBuilder& pair)
{
    return withLayers(pair, viewpoint(pair, 1.4, 0.15), 0.08);
}

//! A small motion, which a tracker can mostly follow.
SamplePair nextFrame(PairBuilder& pair)
{
    const Point2d centre = centreOf(pair.frame), moved = centre + randomStep(pair.rng, 5, 35);
    return withLayers(pair, similarity(centre, moved, pair.rng.uniform(-0.1, 0.1), 1.03), 0.04);
}

SamplePair objects(PairBuilder& pair)
{
    const Rect2d inner = shrunk(pair.frame, 0.12 * pair.size.width);
    pair.setBackground(viewpoint(pair, 1.2, 0.1));
    for (int left = pair.rng.uniform(2, 6); left > 0; --left)
    {
        const Point2d from = evenPoint(pair.rng, inner), to = evenPoint(pair.rng, inner);
        const double radius = pair.rng.uniform(0.1, 0.22) * pair.size.width;
        const double scale = std::pow(1.5, pair.rng.uniform(-1., 1.));
        const Rect2d box = boxAround(from, 2 * radius, 2 * radius);
        addEllipse(pair, to, radius, warpOf(randomHomography(pair.rng, box, to, scale, 0.15)));
    }
    return pair.finish();
}

//! A poor camera, and other photographs around a small window, so that few matches are right.
SamplePair scarce(PairBuilder& pair)
{
    pair.setBackground(withWaves(pair.rng, warpOf(viewpoint(pair, 1.6, 0.3)), pair.size));
    const double side = pair.rng.uniform(0.3, 0.5) * pair.size.height;
    const Rect window = boxAround(evenPoint(pair.rng, shrunk(pair.frame, side)), side, side);
    const Mat shown = pair.image1(window);
    pair.image1 = pair.nextCollage(pair.tiles);
    shown.copyTo(pair.image1(window));
    return pair.finish(1.8, 12);
}

SamplePair unrelated(PairBuilder& pair)
{
    pair.image1 = pair.nextCollage(pair.tiles);
    return pair.finish();
}

} // namespace

Scenes sampleScenes()
{
    using Makers = std::vector<SamplePair (*)(PairBuilder&)>;
    std::cerr << "Matching the sample images.\n";
    setNumThreads(getNumberOfCPUs());
    Scenes scenes;
    int number = 0;
    const auto addFamily = [&](const std::string& family, int cases, const Makers& makers,
                               const Names& kinds, const std::vector<int>& widths) {
        for (int i = 0; i < cases; ++i)
        {
            const int width = cycled(widths, i), tiles = width > 1500 ? 3 : 1, stride = 5;
            PairBuilder pair(SCENE_PHOTOS, ++number, stride, Size(width, width * 3 / 4), tiles);
            const std::string photo = splitAt('.', cycled(SCENE_PHOTOS, number))[0];
            pair.name = format("%03d-%s-%d", number, photo.c_str(), width);
            pair.enlargement = std::max(1., width / 2000.);
            const Scene scene = cycled(makers, i)(pair).match(family, cycled(kinds, i));
            if (scene.countRight() >= MIN_RIGHT || (pair.surfaces.empty() && scene.count() > 0))
                scenes.push_back(scene);
        }
    };
    const Names nearest = {"sift-nn", "orb-nn", "akaze-nn", "brisk-nn"};
    const Makers mixed = {plane, smooth, layers, creased};
    addFamily("planes", 12, {plane}, KINDS, WIDTHS);
    addFamily("smooth", 14, {smooth}, KINDS, WIDTHS);
    addFamily("creases", 14, {creased}, KINDS, WIDTHS);
    addFamily("layers", 12, {layers}, KINDS, WIDTHS);
    addFamily("objects", 14, {objects}, KINDS, WIDTHS);
    addFamily("scarce", 16, {scarce}, nearest, {900, 1200, 760});
    addFamily("tracks", 8, {nextFrame}, {"tracks"}, WIDTHS);
    addFamily("sizes", 9, mixed, KINDS, {300, 360});
    addFamily("sizes", 6, mixed, {"orb-nn", "sift-nn", "brisk-nn"}, {2400, 4000});
    addFamily("unrelated", 14, {unrelated}, KINDS, WIDTHS);

    // Real pairs, whose truth was published with them.
    for (const char* kind : {"sift-nn", "orb-ratio", "akaze-nn", "brisk-nn"})
        scenes.push_back(graffitiPair().match("planes", kind));
    for (const char* kind : {"sift-nn", "orb-nn", "akaze-nn", "brisk-nn", "tracks"})
    {
        scenes.push_back(aloePair().match("layers", kind));
        for (int& label : scenes.back().labels)
            label = std::min<int>(label, RIGHT);
    }
    setNumThreads(1);

    for (int count : {400, 1000, 4000})
        for (int rightPercent : {90, 70, 50, 30, 10})
        {
            Scene scene = standardScene(count + rightPercent, count, rightPercent / 100.);
            scene.family = "generated";
            scene.name = format("%d-at-%d-percent.given", count, rightPercent);
            scene.keypoints1 = scene.keypoints2 = std::vector<KeyPoint>();
            scenes.push_back(scene);
        }
    std::stable_sort(scenes.begin(), scenes.end(),
                     [](const Scene& a, const Scene& b) { return a.family < b.family; });
    return scenes;
}

} // namespace svmcv_test
