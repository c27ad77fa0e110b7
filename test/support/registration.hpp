// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_REGISTRATION_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_REGISTRATION_HPP

#include "generated.hpp"

#include "opencv2/svmcv.hpp"

namespace svmcv_test {

using PointVector = std::vector<Point2f>;
using Views = Ptr<svmcv::CorrespondenceViews>;

inline Views viewsOf(const Scene& scene, int method = svmcv::METHOD_SHEETS)
{
    return svmcv::findCorrespondenceViews(scene.points1, scene.points2, method);
}

//! A grid over the part of image 1 that image 2 shows, with its true targets.
struct Overlap
{
    Overlap(const Warp& warp, Size size1, Size size2, int step = 10)
    {
        for (int y = step / 2; y < size1.height; y += step)
            for (int x = step / 2; x < size1.width; x += step)
                if (frameOf(size2).contains(warp(Point(x, y))))
                {
                    sources.push_back(Point(x, y));
                    targets.push_back(warp(Point(x, y)));
                }
    }

    explicit Overlap(const Scene& scene) : Overlap(scene.warp, scene.size1, scene.size2) {}

    Overlap inverse() const
    {
        Overlap result = *this;
        result.sources.swap(result.targets);
        return result;
    }

    //! The rms distance from the true targets, in pixels, where the mask is set.
    double errorOf(const PointVector& mapped, const std::vector<uchar>& mask) const
    {
        return std::sqrt(norm(mapped, targets, NORM_L2SQR, mask) / countNonZero(mask));
    }

    PointVector sources, targets;
};

//! How well views map an overlap.
struct Registration
{
    Registration(const svmcv::CorrespondenceViews& views, const Overlap& overlap)
    {
        PointVector mapped;
        views.transform(overlap.sources, mapped, valid);
        error = overlap.errorOf(mapped, valid);
        validShare = mean(valid)[0];
    }

    std::vector<uchar> valid;
    double error, validShare; //!< The error counts where the views are valid.
};

//! A waving background, and discs before it that each move their own way.
inline Scene discsScene(int seed, int discs, Size size = STANDARD_SIZE)
{
    SceneBuilder builder(seed, size, size);
    const double radius = 0.08 * size.width;
    std::vector<Point2d> centres;
    const auto within = [&centres](double distance) {
        return [centres, distance](const Point2d& p) {
            return std::any_of(centres.begin(), centres.end(),
                               [&](const Point2d& centre) { return norm(p - centre) < distance; });
        };
    };
    for (int i = 0; i < discs; ++i)
    {
        const Sampler places = evenIn(shrunk(frameOf(size), 1.5 * radius));
        const Point2d centre = avoiding(places, within(2.5 * radius))(builder.rng);
        centres.push_back(centre);
        const Sampler onDisc =
            avoiding(evenIn(boxAround(centre, 2 * radius, 2 * radius)),
                     [=](const Point2d& p) { return norm(p - centre) > radius; });
        const Point2d moved = centre + randomStep(builder.rng, radius, 2 * radius);
        builder.addPlane(120, onDisc, similarity(centre, moved, 0.3 * (i + 1), 1), 0.5, i + 2);
    }
    builder.addSurface(1200, avoiding(evenIn(frameOf(size)), within(radius)),
                       withWaves(builder.rng, warpOf(Matx33d::eye()), size), 0.5);
    builder.addEvenClutter(500);
    return builder.finish();
}

//! One smooth surface through a wide lens.
inline Scene lensScene(int seed, int count)
{
    const Size size(1280, 720);
    const Point2d centre = centreOf(frameOf(size));
    SceneBuilder builder(seed, size, size);
    const Warp lens = [=](const Point2d& p) {
        return centre +
               (p - centre) / (1 + 0.35 * (p - centre).dot(p - centre) / centre.dot(centre));
    };
    builder.addSurface(count, evenIn(frameOf(size)), lens, 0.5);
    return builder.finish();
}

//! Two walls that meet at a crease, in pictures of 500 x 400.
inline Scene creaseScene(int seed, int count)
{
    const Size size(500, 400);
    SceneBuilder builder(seed, size, size);
    const Warp walls = [](const Point2d& p) {
        return p + Point2d(0.3, 0.1) * std::abs(p.x - 200 - 0.2 * p.y) - Point2d(30, 0);
    };
    builder.addSurface(count, evenIn(frameOf(size)), walls, 0.3);
    builder.addEvenClutter(count / 2);
    return builder.finish();
}

//! A box before a wall, which a step of the camera moves by `parallax` px against it.
inline Scene parallaxScene(int seed, int count, double parallax)
{
    const Size size(500, 400);
    SceneBuilder builder(seed, size, size);
    const Warp layers = [=](const Point2d& p) {
        return p + Point2d(Rect2d(150, 120, 200, 160).contains(p) ? 10 + parallax : 10, -5);
    };
    builder.addSurface(count, evenIn(frameOf(size)), layers, 0.3);
    builder.addEvenClutter(count / 2);
    return builder.finish();
}

//! A stereo pair in which each match has a depth of its own, so that no surface holds them.
inline Scene foliageScene(int seed, int count)
{
    const Size size(1280, 720);
    SceneBuilder builder(seed, size, size);
    for (int i = 0; i < count; ++i)
    {
        const Point2d point = evenPoint(builder.rng, frameOf(size));
        const Point2d disparity(240 / builder.rng.uniform(3., 12.), 0);
        builder.addMatch(point, warpOf(translation(-disparity)), 0.4);
    }
    return builder.finish();
}

//! The extremes of a map's derivative, between neighbouring pixels.
struct Continuity
{
    Continuity(const svmcv::CorrespondenceViews& views, const Rect& area)
    {
        Mat_<Point2f> map;
        views.buildMap(area, map);
        for (int y = 0; y + 1 < map.rows; ++y)
            for (int x = 0; x + 1 < map.cols; ++x)
            {
                const Point2d right = map(y, x + 1) - map(y, x), down = map(y + 1, x) - map(y, x);
                longestStep = std::max({longestStep, norm(right), norm(down)});
                leastArea = std::min(leastArea, right.cross(down));
            }
    }

    double longestStep = 0, leastArea = DBL_MAX; //!< A map folds where the area is negative.
};

//! The pixels of an image, row after row.
inline Mat pixelsOf(Size size)
{
    Mat pixels(size.area(), 1, CV_32FC2);
    for (int i = 0; i < pixels.rows; ++i)
        pixels.at<Point2f>(i) = Point(i % size.width, i / size.width);
    return pixels;
}

} // namespace svmcv_test

#endif
