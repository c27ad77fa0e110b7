// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// How well the kept matches fix a pose or a map (Hartley and Zisserman, 5.2).

#include "../precomp.hpp"

#include "answer.hpp"
#include "epipolar_models.hpp"
#include "map_models.hpp"

namespace cv {
namespace svmcv {
namespace {

using Vec8d = Vec<double, 8>;
using Matx88d = Matx<double, 8, 8>;

//! Robust least squares of the Sampson or the transfer errors, linearised about a matrix. The
//! parameters are angles or the like, so their prior has a deviation of 1.
class LeastSquares
{
public:
    //! `pairs` is a sample that stands for `total` matches. Their squared errors may be given.
    LeastSquares(const std::function<Matx33d(const Vec8d&)>& matrixAt, int parameters,
                 bool epipolar, const PairSpan& pairs, int total, std::vector<float> error2 = {})
        : matrices_(1, matrixAt(Vec8d())), epipolar_(epipolar)
    {
        for (int p = 0; p < parameters; ++p)
            matrices_.push_back(matrixAt(Vec8d(Matx88d::eye().col(p).val) * FLT_EPSILON));
        for (int i = static_cast<int>(error2.size()); i < pairs.size; ++i)
            error2.push_back(saturate_cast<float>(square(norm(errorOf(matrices_[0], pairs, i)))));
        const float scale2 = NOISE_DEVIATIONS * median(error2) + square(LEAST_NOISE);
        const double share = static_cast<double>(total) / pairs.size;
        Matx88d normal;
        double sum2 = 0;
        for (int i = 0; i < pairs.size; ++i)
        {
            const Matx<double, 8, 2> slope = slopeOf(pairs, i);
            const double weight = share * robustWeight(error2[i], scale2);
            normal += slope * slope.t() * weight;
            step -= slope * errorOf(matrices_[0], pairs, i) * weight;
            sum2 += share * std::min(error2[i], square(NOISE_DEVIATIONS) * scale2);
        }
        // The variance of Student's t. With no redundancy, the noise is that of any detector.
        const int redundancy = (epipolar ? total : 2 * total) - parameters;
        noise2 = redundancy > 0 ? sum2 / std::max(redundancy - 2., 0.5) : square(DETECTOR_NOISE);
        noise2 = std::max<double>(noise2, square(LEAST_NOISE));
        for (int p = 0; p < 8; ++p)
            normal(p, p) += noise2 + square(FLT_EPSILON) * normal(p, p);
        covariance = normal.inv() * noise2;
        step = covariance * step / noise2;
    }

    //! The derivatives of a pair's error by the parameters.
    Matx<double, 8, 2> slopeOf(const PairSpan& pairs, int i) const
    {
        Matx<double, 8, 2> slope;
        const Vec2d error = errorOf(matrices_[0], pairs, i);
        for (size_t p = 1; p < matrices_.size(); ++p)
            std::copy_n(((errorOf(matrices_[p], pairs, i) - error) / FLT_EPSILON).val, 2,
                        slope.val + 2 * (p - 1));
        return slope;
    }

    Matx88d covariance;
    Vec8d step; //!< of Gauss-Newton
    double noise2;

private:
    Vec2d errorOf(const Matx33d& matrix, const PairSpan& pairs, int i) const
    {
        const Vec3d target = targetOf(pairs, i), a = matrix * sourceOf(pairs, i);
        if (!epipolar_)
            return Vec2d(a[0] / a[2] - target[0], a[1] / a[2] - target[1]);
        const Vec3d b = matrix.t() * target;
        const double slope2 = square(a[0]) + square(a[1]) + square(b[0]) + square(b[1]);
        return Vec2d(a.dot(target) / std::sqrt(slope2 + DBL_MIN), 0);
    }

    std::vector<Matx33d> matrices_; //!< the matrix, then moved along each parameter
    bool epipolar_;
};

//! How (w, t) changes with the parameters: w, two across t, and three that only move a plane.
Matx<double, 6, 8> tangentsOf(const Vec3d& t)
{
    const Vec3d a = acrossOf(t);
    Matx<double, 6, 8> tangents;
    for (int k = 0; k < 3; ++k)
    {
        tangents(k, k) = 1;
        tangents(3 + k, 3) = a[k];
        tangents(3 + k, 4) = t.cross(a)[k];
    }
    return tangents;
}

Hypothesis moved(const GeometricModel& model, Hypothesis hypothesis, const Vec8d& step)
{
    Step padded;
    std::copy_n(step.val, model.shape.parameters, padded.val);
    model.move(padded, hypothesis);
    return hypothesis;
}

//! The step that leads to another pose, with the angle between the translations as its length.
Vec8d stepBetween(const Pose& from, const Pose& to)
{
    const Matx33d r = to.rotation * from.rotation.t();
    const Vec3d w = normalised(Vec3d(r(2, 1) - r(1, 2), r(0, 2) - r(2, 0), r(1, 0) - r(0, 1))) *
                    std::acos(std::min(std::max((trace(r) - 1) / 2, -1.), 1.));
    const Vec3d t = to.translation;
    const Vec8d across = tangentsOf(from.translation).t() * Vec6d(0, 0, 0, t[0], t[1], t[2]);
    const double angle = std::atan2(norm(across), t.dot(from.translation)),
                 heading = std::atan2(across[4], across[3]);
    return Vec8d(w[0], w[1], w[2], angle * std::cos(heading), angle * std::sin(heading), 0, 0, 0);
}

//! The step to the other optimum that adds most to the expected squared error, times the root of
//! its probability. Gauss-Newton seeks it from translations towards the corners of a cube.
Vec8d stepToSecondPose(const EssentialModel& model, Hypothesis hypothesis, const PairSpan& pairs,
                       int total, double noise2)
{
    const Pose first = hypothesis.pose;
    const auto costOf = [&](const Pose& pose) {
        hypothesis.pose = pose;
        const std::vector<float> error2 = model.squaredErrors(moved(model, hypothesis, {}), pairs);
        double cost = noise2;
        for (int i = 0; i < pairs.size; ++i)
            cost += std::min<double>(error2[i], square(2 * NOISE_DEVIATIONS) * noise2);
        return cost;
    };
    const double firstCost = costOf(first);
    const Pairs few = evenSample(pairs, 2 * SMALL_SAMPLE);
    Vec8d longest;
    for (const Vec3d& start : {Vec3d(1, 1, 1), Vec3d(1, -1, 1), Vec3d(-1, 1, 1), Vec3d(-1, -1, 1),
                               Vec3d(0, 0, 1), first.translation})
    {
        hypothesis.pose = {first.rotation, normalised(start)};
        const auto matrixAt = [&](const Vec8d& s) { return moved(model, hypothesis, s).matrix; };
        for (int round = 0; round < 10; ++round)
            hypothesis = moved(model, hypothesis,
                               LeastSquares(matrixAt, 5, true, few.span(), few.size()).step);
        const Pose pose = hypothesis.pose;
        for (const Pose& other : {pose, Pose{pose.rotation, -pose.translation}})
        {
            const double odds = std::pow(costOf(other) / firstCost, std::max(total - 5, 0) / 2.);
            const Vec8d step = stepBetween(first, other) / std::sqrt(1 + odds);
            longest = odds < 100 && norm(step) > norm(longest) ? step : longest;
        }
    }
    return longest;
}

} // namespace

Mat poseCovarianceOf(const Model& model)
{
    const TwoViewGeometry& geometry = model.geometry;
    const int kind = geometry.kind, total = model.kept.size();
    if (!geometry.covariance.empty() || geometry.poses.empty() || !model.hasDeviations || !total)
        return geometry.covariance;
    const Pairs pairs = undistorted(evenSample(model.kept.span(), LARGE_SAMPLE / 2).span(),
                                    geometry.cameras, model.frame1, model.frame2);
    const Matx33d camera1 = toWorking(model.frame1) * geometry.cameras[0].matrix,
                  camera2 = toWorking(model.frame2) * geometry.cameras[1].matrix;
    const EssentialModel essential(camera1, camera2);
    Hypothesis best;
    const Pose& first = best.pose = geometry.poses[0];

    const Matx33d h =
        geometry.cameras[1].matrix.inv() * geometry.matrix * geometry.cameras[0].matrix;
    const Vec3d normal = normalOf(h, first);
    const auto matrixAt = [&](const Vec8d& step) {
        const Hypothesis next = moved(essential, best, step);
        const Matx33d plane = next.pose.translation * (normal + Vec3d(step.val + 5)).t();
        return kind == GEOMETRY_GENERAL ? next.matrix
                                        : camera2 * (next.pose.rotation + plane) * camera1.inv();
    };
    const int parameters = kind == GEOMETRY_GENERAL ? 5 : kind == GEOMETRY_PLANAR ? 8 : 3;
    const LeastSquares fit(matrixAt, parameters, kind == GEOMETRY_GENERAL, pairs.span(), total);
    const Vec8d second = kind == GEOMETRY_ROTATION ? Vec8d()
                         : geometry.poses.size() > 1
                             ? stepBetween(first, geometry.poses[1]) / std::sqrt(2.)
                             : stepToSecondPose(essential, best, pairs.span(), total, fit.noise2);
    const Matx<double, 6, 8> tangents = tangentsOf(first.translation);
    const Matx66d covariance = tangents * (fit.covariance + second * second.t()) * tangents.t();
    return Mat(checkRange(covariance) && trace(covariance) > 0 ? (covariance + covariance.t()) * 0.5
                                                               : tangents * tangents.t());
}

std::vector<double> mapVariances(const Matx33d& homography, int method, const PairSpan& matches,
                                 const float* error2, const PairSpan& points)
{
    const MapModel model(method);
    Hypothesis map;
    map.matrix = homography;
    const auto matrixAt = [&](const Vec8d& step) { return moved(model, map, step).matrix; };
    const std::vector<int> sample = evenSample(matches.size, LARGE_SAMPLE / 2);
    std::vector<float> sampled(sample.size());
    std::transform(sample.begin(), sample.end(), sampled.begin(), [=](int i) { return error2[i]; });
    const LeastSquares fit(matrixAt, model.shape.parameters, false, Pairs(matches, sample).span(),
                           matches.size, sampled);
    std::vector<double> variances(points.size);
    for (int i = 0; i < points.size; ++i)
    {
        const Matx<double, 8, 2> slope = fit.slopeOf(points, i);
        variances[i] = slope.dot(fit.covariance * slope);
    }
    return variances;
}

} // namespace svmcv
} // namespace cv
