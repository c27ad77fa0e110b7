// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "map_models.hpp"

#include "../base/numeric.hpp"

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

//! Composes the map with one near the identity, whose entries differ from it by these.
void compose(const Matx33d& change, Hypothesis& hypothesis)
{
    const Matx33d units(1, 1, SPREAD, 1, 1, SPREAD, 1 / SPREAD, 1 / SPREAD, 1);
    hypothesis.matrix += hypothesis.matrix * change.mul(units);
}

//! Orthonormal axes, as rows, that two rays fix.
Matx33d axesOf(const Vec3d& first, const Vec3d& second)
{
    const Vec3d a = normalised(first), b = normalised(second);
    const Vec3d middle = normalised(a + b), normal = normalised(a.cross(b));
    return fromRows(middle, normal, middle.cross(normal));
}

} // namespace

void SimilarityModel::generate(const PairSpan& pairs, const int* samples, int count,
                               std::vector<Matx33d>& matrices) const
{
    const int size = shape.sampleSize;
    for (const int* s = samples; s < samples + size * count; s += size)
    {
        const Vec3d p = sourceOf(pairs, s[0]), q = targetOf(pairs, s[0]);
        Vec2d linear(fixedScale_, 0);
        if (size > 1)
        {
            const Vec3d dp = sourceOf(pairs, s[1]) - p, dq = targetOf(pairs, s[1]) - q;
            if (std::min(dp.dot(dp), dq.dot(dq)) < square(PRECISE_NOISE))
                continue;
            linear = Vec2d(dp.dot(dq), dp.cross(dq)[2]) / dp.dot(dp);
        }
        if (shape.freedom == 3)
            linear = normalised(linear) * fixedScale_;
        const double a = linear[0], b = linear[1];
        matrices.emplace_back(a, -b, q[0] - a * p[0] + b * p[1], b, a, q[1] - b * p[0] - a * p[1],
                              0, 0, 1);
    }
}

void SimilarityModel::move(const Step& s, Hypothesis& hypothesis) const
{
    const double a = (1 + s[3]) * std::cos(s[2]) - 1, b = (1 + s[3]) * std::sin(s[2]);
    compose(Matx33d(a, -b, s[0], b, a, s[1], 0, 0, 0), hypothesis);
}

void AffineModel::generate(const PairSpan& pairs, const int* samples, int count,
                           std::vector<Matx33d>& matrices) const
{
    for (const int* s = samples; s < samples + 3 * count; s += 3)
    {
        const Vec3d p[] = {sourceOf(pairs, s[0]), sourceOf(pairs, s[1]), sourceOf(pairs, s[2])};
        const Vec3d q[] = {targetOf(pairs, s[0]), targetOf(pairs, s[1]), targetOf(pairs, s[2])};
        const double area = areaOf(p[0], p[1], p[2]);
        if (area == 0 || areaOf(q[0], q[1], q[2]) == 0)
            continue;
        const Matx33d map =
            fromRows(q[0], q[1], q[2]).t() * cofactors(fromRows(p[0], p[1], p[2])) * (1 / area);
        matrices.push_back(fromRows(rowOf(map, 0), rowOf(map, 1), Vec3d(0, 0, 1)));
    }
}

void AffineModel::move(const Step& s, Hypothesis& hypothesis) const
{
    compose(Matx33d(s[0], s[1], s[2], s[3], s[4], s[5], 0, 0, 0), hypothesis);
}

void HomographyModel::generate(const PairSpan& pairs, const int* samples, int count,
                               std::vector<Matx33d>& matrices) const
{
    for (const int* s = samples; s < samples + 4 * count; s += 4)
    {
        Vec3d p[4], q[4], from, to;
        for (int k = 0; k < 4; ++k)
        {
            p[k] = sourceOf(pairs, s[k]);
            q[k] = targetOf(pairs, s[k]);
        }
        const Matx33d sources = projectiveBasis(p, from), targets = projectiveBasis(q, to);
        // Where the signs differ, the horizon would part the four.
        if (!(from[0] * to[0] > 0 && from[1] * to[1] > 0 && from[2] * to[2] > 0))
            continue;
        const Matx33d map = targets * cofactors(sources).t();
        matrices.push_back(map * (1 / rowOf(map, 2).dot(p[3])));
    }
}

void HomographyModel::move(const Step& s, Hypothesis& hypothesis) const
{
    compose(Matx33d(s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], -s[0] - s[4]), hypothesis);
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

Ptr<GeometricModel> makeMapModel(int method, double unitRatio)
{
    switch (method)
    {
    case METHOD_TRANSLATION:
        return makePtr<SimilarityModel>(2, unitRatio);
    case METHOD_EUCLIDEAN:
        return makePtr<SimilarityModel>(3, unitRatio);
    case METHOD_SIMILARITY:
        return makePtr<SimilarityModel>();
    case METHOD_AFFINE:
        return makePtr<AffineModel>();
    default:
        return makePtr<HomographyModel>();
    }
}

} // namespace svmcv
} // namespace cv
