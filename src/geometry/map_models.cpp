// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "map_models.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Twice the signed area of a triangle of homogeneous points, or 0 if it is a line within noise.
double areaOf(const Vec3d& a, const Vec3d& b, const Vec3d& c)
{
    const Vec3d first = b - a, second = c - a, third = c - b;
    const double area = first[0] * second[1] - first[1] * second[0];
    const double longest2 = std::max({first.dot(first), second.dot(second), third.dot(third)});
    return square(area) > square(PRECISE_NOISE) * longest2 ? area : 0;
}

//! Maps the three axes to multiples of the first three points, and (1, 1, 1) to the fourth.
Matx33d projectiveBasis(const Vec3d* p, Vec3d& multiples)
{
    multiples =
        Vec3d(areaOf(p[3], p[1], p[2]), areaOf(p[0], p[3], p[2]), areaOf(p[0], p[1], p[3])) *
        areaOf(p[0], p[1], p[2]);
    return fromRows(p[0] * multiples[0], p[1] * multiples[1], p[2] * multiples[2]).t();
}

// Each solver gives a map from the sources p to the targets q, or zeros if they fix none.

Matx33d solveSimilarity(const Vec3d* p, const Vec3d* q, int freedom, double fixedScale)
{
    Vec2d linear(fixedScale, 0);
    if (freedom > 2)
    {
        const Vec3d dp = p[1] - p[0], dq = q[1] - q[0];
        if (std::min(dp.dot(dp), dq.dot(dq)) < square(PRECISE_NOISE))
            return {};
        linear = Vec2d(dp.dot(dq), dp.cross(dq)[2]) / dp.dot(dp);
    }
    if (freedom == 3)
        linear = normalised(linear) * fixedScale;
    const double a = linear[0], b = linear[1], x = p[0][0], y = p[0][1];
    return Matx33d(a, -b, q[0][0] - a * x + b * y, b, a, q[0][1] - b * x - a * y, 0, 0, 1);
}

Matx33d solveAffine(const Vec3d* p, const Vec3d* q)
{
    const double area = areaOf(p[0], p[1], p[2]);
    if (area == 0 || areaOf(q[0], q[1], q[2]) == 0)
        return {};
    const Matx33d map =
        fromRows(q[0], q[1], q[2]).t() * cofactors(fromRows(p[0], p[1], p[2])) * (1 / area);
    return fromRows(rowOf(map, 0), rowOf(map, 1), Vec3d(0, 0, 1));
}

Matx33d solveHomography(const Vec3d* p, const Vec3d* q)
{
    Vec3d from, to;
    const Matx33d sources = projectiveBasis(p, from), targets = projectiveBasis(q, to);
    // Where the signs differ, the horizon would part the four.
    if (!(from[0] * to[0] > 0 && from[1] * to[1] > 0 && from[2] * to[2] > 0))
        return {};
    const Matx33d map = targets * cofactors(sources).t();
    return map * (1 / rowOf(map, 2).dot(p[3]));
}

GeometricModel::Shape shapeOf(int method)
{
    const int freedom = method == METHOD_TRANSLATION  ? 2
                        : method == METHOD_EUCLIDEAN  ? 3
                        : method == METHOD_SIMILARITY ? 4
                        : method == METHOD_AFFINE     ? 6
                                                      : 8;
    return {divUp(freedom, 2), 2, freedom, freedom, 1};
}

//! Orthonormal axes, as rows, that two rays fix.
Matx33d axesOf(const Vec3d& first, const Vec3d& second)
{
    const Vec3d a = normalised(first), b = normalised(second);
    const Vec3d middle = normalised(a + b), normal = normalised(a.cross(b));
    return fromRows(middle, normal, middle.cross(normal));
}

} // namespace

MapModel::MapModel(int method, double fixedScale)
    : GeometricModel(shapeOf(method)), fixedScale_(fixedScale)
{
}

void MapModel::generate(const PairSpan& pairs, const int* samples, int count,
                        std::vector<Matx33d>& matrices) const
{
    for (const int size = shape.sampleSize; count-- > 0; samples += size)
    {
        Vec3d p[4], q[4];
        std::transform(samples, samples + size, p, [&](int i) { return sourceOf(pairs, i); });
        std::transform(samples, samples + size, q, [&](int i) { return targetOf(pairs, i); });
        const Matx33d map = size == 4   ? solveHomography(p, q)
                            : size == 3 ? solveAffine(p, q)
                                        : solveSimilarity(p, q, shape.freedom, fixedScale_);
        if (map != Matx33d())
            matrices.push_back(map);
    }
}

void MapModel::move(const Step& s, Hypothesis& hypothesis) const
{
    const double a = (1 + s[3]) * std::cos(s[2]), b = (1 + s[3]) * std::sin(s[2]);
    hypothesis.matrix =
        hypothesis.matrix * Matx33d(a + s[4], s[5] - b, s[0] * SPREAD, s[5] + b, a - s[4],
                                    s[1] * SPREAD, s[6] / SPREAD, s[7] / SPREAD, 1);
}

RotationModel::RotationModel(const Matx33d& camera1, const Matx33d& camera2, int freedom)
    : GeometricModel({2, 2, freedom, freedom, 1}), toRay1_(camera1.inv()), toRay2_(camera2.inv()),
      camera2_(camera2)
{
}

void RotationModel::generate(const PairSpan& pairs, const int* samples, int count,
                             std::vector<Matx33d>& matrices) const
{
    for (const int* s = samples; s < samples + 2 * count; s += 2)
    {
        const Matx33d rotation =
            axesOf(toRay2_ * targetOf(pairs, s[0]), toRay2_ * targetOf(pairs, s[1])).t() *
            axesOf(toRay1_ * sourceOf(pairs, s[0]), toRay1_ * sourceOf(pairs, s[1]));
        if (determinant(rotation) > 0.5)
            matrices.push_back(camera2_ * rotation * toRay1_);
    }
}

void RotationModel::adopt(const WeightedMatches&, Hypothesis& hypothesis) const
{
    hypothesis.pose = {nearestRotation(toRay2_ * hypothesis.matrix * toRay1_.inv()), Vec3d()};
    move(Step(), hypothesis);
}

void RotationModel::move(const Step& step, Hypothesis& hypothesis) const
{
    Matx33d& rotation = hypothesis.pose.rotation;
    rotation = rotationBy(Vec3d(step[0], step[1], step[2])) * rotation;
    const double focal = std::exp(hypothesis.cameras[0] += step[3]);
    hypothesis.matrix = camera2_ * Matx33d::diag(Vec3d(focal, focal, 1)) * rotation *
                        Matx33d::diag(Vec3d(1 / focal, 1 / focal, 1)) * toRay1_;
}

Penalty RotationModel::penaltyOf(const Hypothesis& hypothesis) const
{
    Penalty penalty;
    penalty.curvature[3] = 1 / square(FOCAL_ERROR);
    penalty.slope[3] = penalty.curvature[3] * hypothesis.cameras[0];
    penalty.value = penalty.slope[3] * hypothesis.cameras[0] / 2;
    return penalty;
}

} // namespace svmcv
} // namespace cv
