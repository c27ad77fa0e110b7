// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "rotation_model.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Orthonormal axes, as rows, that two rays fix.
Matx33d axesOf(const Vec3d& first, const Vec3d& second)
{
    const Vec3d a = normalised(first), b = normalised(second);
    const Vec3d middle = normalised(a + b), normal = normalised(a.cross(b));
    return fromRows(middle, normal, middle.cross(normal));
}

} // namespace

RotationModel::RotationModel(const Matx33d& camera1, const Matx33d& camera2)
    : GeometricModel({2, 2, 3, 3, 1}), toRay1_(camera1.inv()), toRay2_(camera2.inv()),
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
    hypothesis.matrix = camera2_ * rotation * toRay1_;
}

} // namespace svmcv
} // namespace cv
