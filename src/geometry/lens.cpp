// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "answer.hpp"

#include "../base/homography.hpp"

#include <tuple>

namespace cv {
namespace svmcv {
namespace {

//! Newton's method takes about four steps where a lens can be inverted.
const int UNDISTORT_STEPS = 20;

//! Two images are taken to be of one size if the box around both is no larger than this many times
//! each one's.
const float SAME_SIZE = 2;

//! The distortion model of cv::projectPoints, in working coordinates. A point beyond the radius at
//! which its polynomial folds back stays where it is.
class Lens
{
public:
    Lens(const Camera& camera, const Frame& frame)
        : straight_(toWorking(frame) * camera.matrix), distorts_(!camera.distortion.empty())
    {
        std::copy(camera.distortion.begin(), camera.distortion.end(), k_.val);
        const Matx33d r = rotationBy(Vec3d(0, -2 * std::tan(k_[13] / 2.), 0)) *
                          rotationBy(Vec3d(-2 * std::tan(k_[12] / 2.), 0, 0));
        tilted_ = straight_ * Matx33d(r(2, 2), 0, -r(0, 2), 0, r(2, 2), -r(1, 2), 0, 0, 1) * r;
    }

    //! Distorts the points in place, or undoes that. The arrays are padded. The lanes vectorise.
    void apply(bool undo, float* xs, float* ys, int size) const
    {
        const Matx33f toRay = (undo ? tilted_ : straight_).inv(),
                      toPoint = undo ? straight_ : tilted_;
        for (; distorts_ && size > 0; size -= PADDING, xs += PADDING, ys += PADDING)
        {
            Lanes lanes;
            for (int i = 0; i < PADDING; ++i)
            {
                const Point2f ray = project(toRay, Point2f(xs[i], ys[i]));
                lanes.x[i] = lanes.goalX[i] = ray.x;
                lanes.y[i] = lanes.goalY[i] = ray.y;
            }
            if (!undo)
                advance<false>(lanes, 0);
            for (int step = 0; undo && step < UNDISTORT_STEPS; ++step)
                if (!advance<true>(lanes, size))
                    break;
            for (int i = 0; i < PADDING; ++i)
            {
                const Point2f point = project(toPoint, Point2f(lanes.x[i], lanes.y[i]));
                lanes.open[i] |= !(point.dot(point) < FLT_MAX);
                std::tie(lanes.x[i], lanes.y[i]) = std::tie(point.x, point.y);
            }
            for (int i = 0; i < PADDING; ++i)
                if (!lanes.open[i])
                    std::tie(xs[i], ys[i]) = std::tie(lanes.x[i], lanes.y[i]);
        }
    }

private:
    struct Lanes
    {
        float x[PADDING], y[PADDING], goalX[PADDING], goalY[PADDING];
        int open[PADDING]; //!< beyond the fold, or not yet converged
    };

    //! Distorts the rays, or takes a step of Newton's method towards their goals. Returns whether
    //! one of the first `count` is open.
    template <bool UNDO>
    bool advance(Lanes& lanes, int count) const
    {
        const Vec<float, 14> k = k_;
        int open = 0;
        for (int i = 0; i < PADDING; ++i)
        {
            const float x = lanes.x[i], y = lanes.y[i], s = x * x + y * y;
            const float below = 1 / (1 + s * (k[5] + s * (k[6] + s * k[7])));
            const float radial = (1 + s * (k[0] + s * (k[1] + s * k[4]))) * below;
            const float factor = radial + 2 * (k[2] * y + k[3] * x);
            const float prismX = k[3] + k[8] + s * k[9], prismY = k[2] + k[10] + s * k[11];
            const float u = x * factor + s * prismX, v = y * factor + s * prismY;
            // The Jacobian is (a b; c d).
            const float rise = 2 * below *
                               (k[0] + s * (2 * k[1] + s * (3 * k[4])) -
                                radial * (k[5] + s * (2 * k[6] + s * (3 * k[7]))));
            const float riseX = x * rise + 2 * (prismX + s * k[9]),
                        riseY = y * rise + 2 * (prismY + s * k[11]);
            const float a = factor + x * (riseX + 2 * k[3]), b = y * riseX + x * (2 * k[2]);
            const float c = x * riseY + y * (2 * k[3]), d = factor + y * (riseY + 2 * k[2]);
            const float du = lanes.goalX[i] - u, dv = lanes.goalY[i] - v, area = a * d - b * c;
            // The step, times that determinant. A long one is damped, and a short one leaves only
            // rounding. From beyond the fold a ray retreats.
            const float dx = d * du - b * dv, dy = a * dv - c * du, step2 = dx * dx + dy * dy;
            const int folded = !((area > 0) & (factor > 0));
            lanes.open[i] = folded | (UNDO & !(step2 < FLT_EPSILON * area * area));
            open |= lanes.open[i] & (i < count);
            const float retreat = static_cast<float>(folded) / 4;
            const float share = (1 - 4 * retreat) * area / (area * area + step2);
            lanes.x[i] = UNDO ? x + dx * share - x * retreat : u;
            lanes.y[i] = UNDO ? y + dy * share - y * retreat : v;
        }
        return open != 0;
    }

    Matx33d straight_, tilted_; //!< from rays, and from distorted rays onto the tilted sensor
    Vec<float, 14> k_;
    bool distorts_;
};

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
    // That of a normal lens.
    const double focal = std::max(diagonalOf(box), frame.unit);
    return toWorking(frame) *
           Matx33d(focal, 0, box.x + box.width / 2, 0, focal, box.y + box.height / 2, 0, 0, 1);
}

} // namespace

void lookThroughLenses(const Cameras& cameras, const Frame& frame1, const Frame& frame2, View& view)
{
    const Lens first(cameras[0], frame1), second(cameras[1], frame2);
    View plane;
    plane.homography = view.homography;
    view.throughLenses = [=](const PairSpan& pairs, float* u, float* v) {
        Pairs points({pairs.x, pairs.y, pairs.x, pairs.y, pairs.size});
        std::vector<float> scratch;
        first.apply(true, points.x(), points.y(), pairs.size);
        plane.apply(points, scratch);
        second.apply(false, points.u(), points.v(), pairs.size);
        std::copy_n(points.u(), pairs.size, u);
        std::copy_n(points.v(), pairs.size, v);
    };
}

Pairs undistorted(const PairSpan& pairs, const Cameras& cameras, const Frame& frame1,
                  const Frame& frame2)
{
    Pairs result(pairs);
    const Lens first(cameras[0], frame1), second(cameras[1], frame2);
    forEachRun(pairs.size, [&](const Range& run) {
        first.apply(true, result.x() + run.start, result.y() + run.start, run.size());
        second.apply(true, result.u() + run.start, result.v() + run.start, run.size());
    });
    return result;
}

const Matches& undistorted(const Matches& matches, const Cameras& cameras, Matches& copy)
{
    if (!distorts(cameras))
        return matches;
    copy = matches;
    copy.pairs = undistorted(matches.pairs.span(), cameras, matches.frame1, matches.frame2);
    return copy;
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
