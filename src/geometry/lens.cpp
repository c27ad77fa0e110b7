// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "lens.hpp"

#include "../base/opencv_geometry.hpp"
#include "../base/pairs.hpp"
#include "../base/parallel.hpp"
#include "algebra.hpp"

namespace cv {
namespace svmcv {
namespace {

//! cv::undistortPoints stops after five iterations by default, which leaves pixels of error in the
//! corners of a wide lens.
const int UNDISTORT_ITERATIONS = 200;
const double UNDISTORT_ERROR = 1e-7; //!< in focal lengths

//! A normal lens, in diagonals of the image.
const float USUAL_FOCAL = 1;

//! Two images are taken to be of one size if the box around both is no larger than this many times
//! each one's.
const float SAME_SIZE = 2;

//! OpenCV's routines ignore a camera's skew, so they get rays.
void transformAll(const Matx33d& matrix, std::vector<Point2d>& points)
{
    for (Point2d& point : points)
        point = Point2d(matrix(0, 0) * point.x + matrix(0, 1) * point.y + matrix(0, 2),
                        matrix(1, 1) * point.y + matrix(1, 2));
}

void undistortSide(const Camera& camera, const Frame& frame, int size, float* x, float* y)
{
    if (camera.distortion.empty())
        return;
    forEachBlock(size, [&](const Range& block, int) {
        std::vector<Point2d> points(block.size());
        for (int i = block.start; i < block.end; ++i)
            points[i - block.start] = frame.toCaller(x[i], y[i]);
        undistortPixels(camera, points);
        for (int i = block.start; i < block.end; ++i)
            if (isFinite(points[i - block.start]))
            {
                const Point2f point = frame.toWorking(points[i - block.start]);
                x[i] = point.x;
                y[i] = point.y;
            }
    });
}

//! Of the points in the caller's pixels, wild ones aside.
Rect2d boxOf(const float* x, const float* y, int size, const Frame& frame)
{
    // A frame is centred on a small sample of its points, which may well miss the image's edges.
    const Box box = kernels().bounds(x, y, size);
    const float width = frame.extent.width, height = frame.extent.height;
    return Rect2d(frame.toCaller(std::max(box.left, -width), std::max(box.top, -height)),
                  frame.toCaller(std::min(box.right, width), std::min(box.bottom, height)));
}

double diagonalOf(const Rect2d& box)
{
    return std::hypot(box.width, box.height);
}

Matx33d cameraOver(const Rect2d& box, const Frame& frame)
{
    const double focal = USUAL_FOCAL * std::max(diagonalOf(box), frame.unit);
    return toWorking(frame) *
           Matx33d(focal, 0, box.x + box.width / 2, 0, focal, box.y + box.height / 2, 0, 0, 1);
}

} // namespace

void undistortPixels(const Camera& camera, std::vector<Point2d>& points)
{
    if (camera.distortion.empty() || points.empty())
        return;
    transformAll(camera.matrix.inv(), points);
    undistortPoints(points, points, Matx33d::eye(), camera.distortion, noArray(), noArray(),
                    TermCriteria(TermCriteria::COUNT + TermCriteria::EPS, UNDISTORT_ITERATIONS,
                                 UNDISTORT_ERROR));
    transformAll(camera.matrix, points);
}

void distortPixels(const Camera& camera, std::vector<Point2d>& points)
{
    if (camera.distortion.empty() || points.empty())
        return;
    transformAll(camera.matrix.inv(), points);
    std::vector<Point3d> rays;
    convertPointsToHomogeneous(points, rays);
    projectPoints(rays, Vec3d(), Vec3d(), Matx33d::eye(), camera.distortion, points);
    transformAll(camera.matrix, points);
}

Pairs undistorted(const PairSpan& pairs, const Cameras& cameras, const Frame& frame1,
                  const Frame& frame2)
{
    Pairs result;
    result.assign(pairs);
    undistortSide(cameras[0], frame1, pairs.size, result.x(), result.y());
    undistortSide(cameras[1], frame2, pairs.size, result.u(), result.v());
    return result;
}

UndistortedMatches::UndistortedMatches(const Matches& matches, const Cameras& cameras)
    : given_(matches), distorts_(distorts(cameras))
{
    if (!distorts_)
        return;
    copy_ = matches;
    copy_.pairs = undistorted(matches.pairs.span(), cameras, matches.frame1, matches.frame2);
}

void guessCameras(const Matches& matches, Matx33d& camera1, Matx33d& camera2)
{
    const PairSpan pairs = matches.pairs.span();
    Rect2d first = boxOf(pairs.x, pairs.y, pairs.size, matches.frame1);
    Rect2d second = boxOf(pairs.u, pairs.v, pairs.size, matches.frame2);
    const Rect2d both = first | second;
    if (both.area() < SAME_SIZE * std::min(first.area(), second.area()))
        first = second = both;
    camera1 = cameraOver(first, matches.frame1);
    camera2 = cameraOver(second, matches.frame2);
}

} // namespace svmcv
} // namespace cv
