// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "parallax.hpp"

#include "../base/cholesky.hpp"
#include "../base/homography.hpp"
#include "../base/view.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A lens is fitted to so many matches, in so many Gauss-Newton steps.
const int LENS_MATCHES = 96, LENS_STEPS = 4;

std::vector<float> parallaxOf(const PairSpan& pairs, const float* precision,
                              const Matx33f& homography)
{
    // The noise of image 1 reaches image 2 stretched, and must not pass for parallax. The stretch
    // is read amid the matches, which are all on the near side of the horizon.
    Errors errors;
    errors.measure(homography, pairs);
    const int nearest = static_cast<int>(
        std::min_element(errors.error2.begin(), errors.error2.begin() + pairs.size) -
        errors.error2.begin());
    const Matx22f slope = jacobian(homography, Point2f(pairs.x[nearest], pairs.y[nearest]));
    const Matx22f metric = (Matx22f::eye() + slope * slope.t()).inv();
    std::vector<float> parallax2(pairs.size);
    for (int i = 0; i < pairs.size; ++i)
    {
        const Vec2f error(errors.u[i], errors.v[i]);
        parallax2[i] = clamped(error.dot(metric * error) * precision[i], 0, FLT_MAX);
    }
    return parallax2;
}

//! Rays move by these four fields: r^2 and r^4 outwards, and the two of an axis that is off centre.
Matx<double, 2, 4> lensFields(const Vec3d& ray)
{
    const double x = ray[0], y = ray[1], r2 = x * x + y * y;
    return Matx<double, 2, 4>(x * r2, x * r2 * r2, r2 + 2 * x * x, 2 * x * y, y * r2, y * r2 * r2,
                              2 * x * y, r2 + 2 * y * y);
}

Vec3d straightened(const Vec3d& ray, const Vec4d& lens)
{
    const Vec2d shift = lensFields(ray) * lens;
    return Vec3d(ray[0] + shift[0], ray[1] + shift[1], 1);
}

//! One robust Gauss-Newton step on the lens and the homography between straightened rays. Returns
//! the median error before it.
double improveLens(const std::vector<std::pair<Vec3d, Vec3d>>& rays, double scale, Matx33d& h,
                   Vec4d& lens)
{
    Matx<double, 12, 12> normal;
    Vec<double, 12> gradient;
    std::vector<double> errors;
    for (const auto& pair : rays)
    {
        const Vec3d p = straightened(pair.first, lens), q = straightened(pair.second, lens),
                    mapped = h * p;
        const double w = 1 / mapped[2], u = mapped[0] * w, v = mapped[1] * w;
        const Matx22d slope = Matx22d(h(0, 0) - u * h(2, 0), h(0, 1) - u * h(2, 1),
                                      h(1, 0) - v * h(2, 0), h(1, 1) - v * h(2, 1)) *
                              w;
        const Matx<double, 2, 4> byLens = slope * lensFields(pair.first) - lensFields(pair.second);
        const Vec2d error(u - q[0], v - q[1]);
        errors.push_back(std::min(DBL_MAX, norm(error)));
        const double weight = 1 / square(square(scale) + error.dot(error) / 9) * square(scale);
        for (int axis = 0; axis < 2; ++axis)
        {
            Vec<double, 12> row;
            for (int c = 0; c < 3; ++c)
                row[3 * axis + c] = p[c] * w;
            row[6] = -p[0] * w * (axis ? v : u);
            row[7] = -p[1] * w * (axis ? v : u);
            std::copy_n(&byLens(axis, 0), 4, &row[8]);
            for (int i = 0; i < 12; ++i)
                for (int j = 0; j < 12; ++j)
                    normal(i, j) += weight * row[i] * row[j];
            gradient += row * (weight * error[axis]);
        }
    }
    // No lens moves a ray by much more than its radius cubed, and its axis is near the middle.
    const double spreads[] = {0.3, 0.3, 0.01, 0.01};
    for (int k = 0; k < 4; ++k)
    {
        normal(8 + k, 8 + k) += 1 / square(spreads[k]);
        gradient[8 + k] += lens[k] / square(spreads[k]);
    }
    if (solvePositiveDefinite(normal, gradient) < HUGE_VAL)
    {
        for (int k = 0; k < 8; ++k)
            h.val[k] -= gradient[k];
        lens -= Vec4d(&gradient[8]);
    }
    return median(errors.data(), static_cast<int>(errors.size()));
}

} // namespace

std::vector<float> measureParallax(const WeightedMatches& matches, const Matx33d& homography)
{
    return parallaxOf(matches.pairs.span(), matches.precision.data(), homography);
}

std::vector<float> measureParallaxThroughLens(const WeightedMatches& matches,
                                              const Hypothesis& plane, const Matx33d& camera1,
                                              const Matx33d& camera2)
{
    const Matx33d toRay1 = camera1.inv(), toRay2 = camera2.inv();
    const WeightedMatches sample = matches.resample(matches.weight, LENS_MATCHES);
    std::vector<std::pair<Vec3d, Vec3d>> rays;
    rays.reserve(sample.size());
    for (int i = 0; i < sample.size(); ++i)
        rays.emplace_back(toRay1 * sourceOf(sample.pairs.span(), i),
                          toRay2 * targetOf(sample.pairs.span(), i));
    Matx33d homography = toRay2 * plane.matrix * camera1;
    Vec4d lens;
    // The scale starts wide, since the plane alone misses the corners.
    double scale = 4 * plane.noise * toRay2(0, 0);
    for (int step = 0; step < LENS_STEPS; ++step)
        scale = std::max(std::min(improveLens(rays, scale, homography, lens), scale),
                         plane.noise * toRay2(0, 0) / 2);

    Pairs straight;
    straight.resize(matches.size());
    for (int i = 0; i < matches.size(); ++i)
    {
        const auto limited = [](double value) {
            return static_cast<float>(std::min(1e9, std::max(-1e9, value)));
        };
        const Vec3d p = camera1 * straightened(toRay1 * sourceOf(matches.pairs.span(), i), lens);
        const Vec3d q = camera2 * straightened(toRay2 * targetOf(matches.pairs.span(), i), lens);
        straight.set(i, limited(p[0]), limited(p[1]), limited(q[0]), limited(q[1]));
    }
    return parallaxOf(straight.span(), matches.precision.data(), camera2 * homography * toRay1);
}

} // namespace svmcv
} // namespace cv
