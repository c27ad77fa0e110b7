// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_WARPS_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_WARPS_HPP

#include "scene.hpp"

namespace svmcv_test {

//! cv::RNG's first draws follow its seed closely, so neighbouring seeds are hashed (SplitMix64).
inline RNG seededRng(int seed)
{
    uint64 z = (static_cast<uint64>(seed) + 1) * 0x9E3779B97F4A7C15ULL;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return RNG(z ^ (z >> 31));
}

inline Rect2d frameOf(Size size)
{
    return Rect2d(0, 0, size.width, size.height);
}

inline Point2d centreOf(const Rect2d& box)
{
    return (box.tl() + box.br()) * 0.5;
}

inline Rect2d boxAround(const Point2d& centre, double width, double height)
{
    return Rect2d(centre.x - width / 2, centre.y - height / 2, width, height);
}

inline Rect2d shrunk(const Rect2d& box, double margin)
{
    return boxAround(centreOf(box), box.width - 2 * margin, box.height - 2 * margin);
}

inline std::vector<Point2d> cornersOf(const Rect2d& box)
{
    return {box.tl(), Point2d(box.br().x, box.y), box.br(), Point2d(box.x, box.br().y)};
}

// Each draw has its own statement, since compilers evaluate arguments in different orders.

inline Point2d evenPoint(RNG& rng, const Rect2d& box)
{
    const double x = rng.uniform(0., box.width);
    const double y = rng.uniform(0., box.height);
    return box.tl() + Point2d(x, y);
}

inline Point2d gaussianStep(RNG& rng, double sigma)
{
    const double x = rng.gaussian(sigma);
    const double y = rng.gaussian(sigma);
    return Point2d(x, y);
}

//! A step in any direction, with a length drawn evenly from the range.
inline Point2d randomStep(RNG& rng, double shortest, double longest)
{
    const double angle = rng.uniform(0., CV_2PI);
    return Point2d(std::cos(angle), std::sin(angle)) * rng.uniform(shortest, longest);
}

inline Point2d project(const Matx33d& H, const Point2d& p)
{
    const Vec3d q = H * Vec3d(p.x, p.y, 1);
    return Point2d(q[0] / q[2], q[1] / q[2]);
}

inline Warp warpOf(const Matx33d& H)
{
    return [H](const Point2d& p) { return project(H, p); };
}

inline Matx33d translation(const Point2d& step)
{
    return Matx33d(1, 0, step.x, 0, 1, step.y, 0, 0, 1);
}

//! Rotates (in radians) and scales about `from`, and puts that point at `to`.
inline Matx33d similarity(const Point2d& from, const Point2d& to, double angle, double scale)
{
    const double c = scale * std::cos(angle), s = scale * std::sin(angle);
    return translation(to) * Matx33d(c, -s, 0, s, c, 0, 0, 0, 1) * translation(-from);
}

//! Keeps the centre of a box, and changes the depth by the share `tilt` at its corners' distance.
inline Matx33d perspective(RNG& rng, const Rect2d& box, double tilt)
{
    const Point2d centre = centreOf(box);
    const Point2d slope = randomStep(rng, tilt, tilt) / norm(box.tl() - centre);
    return translation(centre) * Matx33d(1, 0, 0, 0, 1, 0, slope.x, slope.y, 1) *
           translation(-centre);
}

//! A view of a plane: tilted, rotated by any angle, scaled, and centred on `to`.
inline Matx33d randomHomography(RNG& rng, const Rect2d& box, const Point2d& to, double scale,
                                double tilt)
{
    const double angle = rng.uniform(0., CV_2PI);
    return similarity(centreOf(box), to, angle, scale) * perspective(rng, box, tilt);
}

//! Adds waves of 1.5% of the width, about one and a half across the image, to another warp.
inline Warp withWaves(RNG& rng, const Warp& base, Size size)
{
    const double amplitude = 0.015 * size.width, frequency = 9. / size.width;
    const Point2d phase = evenPoint(rng, Rect2d(0, 0, CV_2PI, CV_2PI));
    return [=](const Point2d& p) {
        return base(p) + amplitude * Point2d(std::sin(frequency * p.y + phase.x),
                                             std::sin(frequency * p.x + phase.y));
    };
}

//! The warp of the standard scene: any rotation about the centre, a scale of 0.7 to 1, waves.
inline Warp standardWarp(RNG& rng, Size size)
{
    const Point2d centre = centreOf(frameOf(size));
    const double scale = rng.uniform(0.7, 1.);
    return withWaves(rng, warpOf(randomHomography(rng, frameOf(size), centre, scale, 0)), size);
}

//! Moves a keypoint as a perfect detector would: its angle is that of an image gradient.
inline KeyPoint warped(const KeyPoint& keypoint, const Warp& warp)
{
    const Point2d p = keypoint.pt, q = warp(p);
    const Point2d dx = warp(p + Point2d(1, 0)) - q, dy = warp(p + Point2d(0, 1)) - q;
    const double det = dx.cross(dy), angle = keypoint.angle * CV_PI / 180;
    const double c = std::cos(angle) / det, s = std::sin(angle) / det;
    const double degrees = std::atan2(dx.x * s - dy.x * c, dy.y * c - dx.y * s) * 180 / CV_PI;
    return KeyPoint(q, static_cast<float>(keypoint.size * std::sqrt(std::abs(det))),
                    static_cast<float>(std::fmod(degrees + 360, 360)));
}

//! Returns the scene with image 2 warped.
inline Scene withWarpedImage2(Scene scene, const Warp& warp)
{
    for (Point2f& point : scene.points2)
        point = warp(point);
    for (KeyPoint& keypoint : scene.keypoints2)
        keypoint = warped(keypoint, warp);
    scene.warp = nullptr;
    scene.H = Mat();
    return scene;
}

inline Scene withWarpedImage1(const Scene& scene, const Warp& warp)
{
    return swapped(withWarpedImage2(swapped(scene), warp));
}

} // namespace svmcv_test

#endif
