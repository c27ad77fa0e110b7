// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "homography.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A fit with a squared Frobenius norm above this many determinants has collapsed onto a line.
const double MAX_FIT_DISTORTION = 12;

//! Perspective is proven if it leaves no more than this share of the squared error.
const double UNEXPLAINED = 0.15;

//! The symmetric matrix of the sums of (x, y, 1) (x, y, 1)'.
Matx33d outerSums(const float* s)
{
    return Matx33d(s[3], s[4], s[1], s[4], s[5], s[2], s[1], s[2], s[0]);
}

Matx33d translation(double x, double y)
{
    return Matx33d(1, 0, x, 0, 1, y, 0, 0, 1);
}

} // namespace

bool fitHomography(const PairSpan& pairs, const float* weights, float perspective,
                   Matx33f& homography)
{
    // Sums in float need a centre near the middle; a sample's mean is near enough.
    float centre[4] = {};
    const int sampled = std::min(pairs.size, 8);
    for (int k = 0; k < sampled; ++k)
    {
        const int i = (2 * k + 1) * pairs.size / (2 * sampled);
        const float values[] = {pairs.x[i], pairs.y[i], pairs.u[i], pairs.v[i]};
        for (int c = 0; c < 4; ++c)
            centre[c] += values[c] / static_cast<float>(sampled);
    }
    Moments moments;
    kernels().moments(pairs, weights, centre, moments);
    const Matx33d s = outerSums(moments.sum[0]), su = outerSums(moments.sum[1]);
    const Matx33d sv = outerSums(moments.sum[2]), sw = outerSums(moments.sum[3]);

    // For a given last row h, the best first two are s^-1 su h and s^-1 sv h, and the error h' e h.
    bool invertible = false;
    const Matx33d inverse = s.inv(DECOMP_LU, &invertible);
    if (!invertible)
        return false;
    const Matx33d rowU = inverse * su, rowV = inverse * sv;
    Vec3d last(0, 0, 1);
    if (perspective > 0)
    {
        const Matx33d e = sw - su * rowU - sv * rowV;
        // The affine misfit stands for the noise, unless perspective explains nearly all of it.
        double error = std::max(e(2, 2), 0.0);
        for (int pass = 0; pass < 3; ++pass)
        {
            const double variance = error / (2 * std::max(s(2, 2) - 3, 1.0));
            const double ridge =
                variance / square(perspective) + FLT_EPSILON * (sw(0, 0) + sw(1, 1));
            const Vec2d tilt = Matx22d(e(0, 0) + ridge, e(0, 1), e(0, 1), e(1, 1) + ridge).inv() *
                               Vec2d(e(0, 2), e(1, 2));
            last = Vec3d(-tilt[0], -tilt[1], 1);
            const double left = std::max(last.dot(e * last), 0.0);
            if (left > UNEXPLAINED * error)
                break;
            error = left;
        }
    }
    const Vec3d a = rowU * last, b = rowV * last;
    const Matx33f fit = translation(centre[2], centre[3]) *
                        Matx33d(a[0], a[1], a[2], b[0], b[1], b[2], last[0], last[1], 1) *
                        translation(-centre[0], -centre[1]);
    const Matx22d slope = jacobian(fit, Point2f(centre[0], centre[1]));
    const double most = perspective < ANY_PERSPECTIVE ? MAX_FIT_DISTORTION : 1 / FLT_EPSILON;
    if (!(slope.dot(slope) < most * std::abs(determinant(slope))))
        return false;
    homography = fit;
    return true;
}

Matx33f invertHomography(const Matx33f& homography, const Point2f& point)
{
    const Matx33d forward = homography;
    return forward.inv() * (forward * Vec3d(point.x, point.y, 1))[2];
}

float squaredScaleAt(const Matx33f& homography, const Point2f& point)
{
    return clamped(static_cast<float>(std::abs(determinant(jacobian(homography, point)))), 1e-8f,
                   1e8f);
}

Matx22f jacobian(const Matx33f& h, const Point2f& point)
{
    const Point2f q = project(h, point);
    return Matx22f(h(0, 0) - q.x * h(2, 0), h(0, 1) - q.x * h(2, 1), h(1, 0) - q.y * h(2, 0),
                   h(1, 1) - q.y * h(2, 1)) *
           (1 / (h(2, 0) * point.x + h(2, 1) * point.y + h(2, 2)));
}

} // namespace svmcv
} // namespace cv
