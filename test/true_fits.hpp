// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What the noise of a rigid scene allows: least-squares fits to its true inliers.

#ifndef OPENCV_SVMCV_TEST_TRUE_FITS_HPP
#define OPENCV_SVMCV_TEST_TRUE_FITS_HPP

#include "test_precomp.hpp"

#include "support/pose.hpp"
#include "support/rigid_scenes.hpp"

namespace opencv_test {

//! An estimator has to find the inliers first, so its mean error may be this many times theirs.
const double ERROR_FACTOR = 1.5;

inline Scene trueInliersOf(const Scene& scene)
{
    return selectedIf(scene, [&](int i) { return scene.labels[i] == RIGHT; });
}

//! Gauss-Newton steps on the Sampson errors, from the true pose. Returns the error in degrees.
inline double errorOfEssentialFit(const Scene& inliers)
{
    const Matx33d toRay1 = Matx33d(inliers.K1).inv(), toRay2 = Matx33d(inliers.K2).inv();
    const Vec3d direction = normalize(Vec3d(inliers.t.ptr<double>()));
    const Vec3d across = normalize(direction.cross(Vec3d(1, 2, 3))), up = direction.cross(across);
    using Change = Vec<double, 5>;
    const auto rotation = [&](const Change& c) {
        return rotationOf(Vec3d(c[0], c[1], c[2])) * Matx33d(inliers.R);
    };
    const auto baseline = [&](const Change& c) { return direction + across * c[3] + up * c[4]; };
    const auto errors = [&](const Change& c) {
        const Matx33d F = toRay2.t() * svmcv_test::crossMatrix(baseline(c)) * rotation(c) * toRay1;
        Mat1d signedErrors(inliers.count(), 1);
        for (int i = 0; i < inliers.count(); ++i)
            signedErrors(i) = signedSampsonError(F, inliers.points1[i], inliers.points2[i]);
        return signedErrors;
    };
    const double delta = 1e-6;
    Change change;
    for (int iteration = 0; iteration < 3; ++iteration)
    {
        const Mat1d here = errors(change);
        Mat1d jacobian(inliers.count(), Change::channels);
        for (int k = 0; k < jacobian.cols; ++k)
        {
            Change moved = change;
            moved[k] += delta;
            Mat((errors(moved) - here) / delta).copyTo(jacobian.col(k));
        }
        Change step;
        solve(jacobian, here, step, DECOMP_NORMAL | DECOMP_CHOLESKY);
        change -= step;
    }
    return poseError(inliers, Mat(rotation(change)), Mat(baseline(change)));
}

//! The rotation that brings the rays closest, by Kabsch's method. Returns its error in degrees.
inline double errorOfRotationFit(const Scene& inliers)
{
    const auto ray = [](const Mat& K, const Point2f& point) {
        return normalize(Matx33d(K).inv() * Vec3d(point.x, point.y, 1));
    };
    Matx33d products, u, vt;
    for (int i = 0; i < inliers.count(); ++i)
        products += ray(inliers.K2, inliers.points2[i]) * ray(inliers.K1, inliers.points1[i]).t();
    Matx31d w;
    SVD::compute(products, w, u, vt);
    return poseError(inliers, Mat(u * vt), Mat());
}

//! The error in degrees of the pose that the true inliers give under the scene's true geometry.
inline double poseErrorOfTrueInliers(const Scene& scene, int geometry)
{
    if (geometry == GEOMETRY_PLANAR)
        return openCvPoseError(scene, false);
    const Scene inliers = trueInliersOf(scene);
    return geometry == GEOMETRY_GENERAL ? errorOfEssentialFit(inliers)
                                        : errorOfRotationFit(inliers);
}

//! Errors on the same scenes: of the library, and of a fit to the true inliers.
class PairedErrors
{
public:
    void add(double error, double errorOfTrueFit)
    {
        sum += error;
        trueSum += errorOfTrueFit;
    }

    //! NaN, which meets no bound, without a scene.
    double ratio() const { return trueSum > 0 ? sum / trueSum : NAN; }

private:
    double sum = 0, trueSum = 0;
};

//! The mask is the matches within the threshold of the homography, but for rounding.
inline void expectInliersOfHomography(const Scene& scene, const Outcome& outcome)
{
    ASSERT_FALSE(outcome.views->getHomography().empty());
    const Matx33d H = outcome.views->getHomography();
    const double bound = outcome.views->getThreshold();
    for (int i = 0; i < scene.count(); ++i)
    {
        const double error = cv::norm(project(H, scene.points1[i]) - Point2d(scene.points2[i]));
        ASSERT_TRUE(std::abs(error - bound) < 0.01 || (outcome.kept[i] != 0) == (error < bound))
            << "match " << i << " is " << error << " px off, at a threshold of " << bound;
    }
}

} // namespace opencv_test

#endif
