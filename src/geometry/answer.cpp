// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "answer.hpp"

namespace cv {
namespace svmcv {
namespace {

//! With a last entry of 1, unless that is about 0.
Matx33d scaledAsUsual(const Matx33d& matrix)
{
    const Matx33d unit = normalised(matrix);
    // Division, since an affine map's last entry must come out as exactly 1.
    return std::abs(unit(2, 2)) > FLT_EPSILON * std::hypot(unit(2, 0), unit(2, 1))
               ? matrix.div(Matx33d::all(matrix(2, 2)))
               : unit;
}

void measureBlock(const ErrorKernels& errors, const Matx33f& matrix, float unitRatio,
                  const PairSpan& pairs, float* error2)
{
    errors.measure(pairs, matrix.val, unitRatio, error2);
    if (&errors == &kernels().geometry->sampson)
        return;
    // The caller's homography has lost its sign, so both sides of its horizon are mapped.
    std::vector<float> beyond;
    errors.measure(pairs, (-matrix).val, unitRatio, roomFor(beyond, pairs.size));
    for (int i = 0; i < pairs.size; ++i)
        error2[i] = std::min(error2[i], beyond[i]);
}

} // namespace

void measureResiduals(const PairSpan& pairs, const TwoViewGeometry& geometry, const Frame& frame1,
                      const Frame& frame2, float* residuals)
{
    const Pairs straight =
        distorts(geometry.cameras) ? undistorted(pairs, geometry.cameras, frame1, frame2) : Pairs();
    const PairSpan seen = distorts(geometry.cameras) ? straight.span() : pairs;
    const bool epipolar = geometry.kind == GEOMETRY_GENERAL;
    const ErrorKernels& errors =
        epipolar ? kernels().geometry->sampson : kernels().geometry->transfer;
    const Matx33f matrix = normalised((epipolar ? toCaller(frame2).t() : toWorking(frame2)) *
                                      geometry.matrix * toCaller(frame1));
    const float unitRatio =
        static_cast<float>(std::min(std::max(frame1.unit / frame2.unit, 1e-15), 1e15));
    forEachBlock(seen.size, [&](const Range& block, int) {
        Array<float> error2;
        measureBlock(errors, matrix, unitRatio, slice(seen, block.start, block.size()),
                     roomFor(error2, block.size()));
        for (int i = 0; i < block.size(); ++i)
            residuals[block.start + i] = residualOf(error2[i], frame2);
    });
}

TwoViewGeometry makeGeometry(const Estimate& estimate, const Matches& matches,
                             const Cameras& cameras)
{
    const Matx33d left = estimate.kind == GEOMETRY_GENERAL ? toWorking(matches.frame2).t()
                                                           : toCaller(matches.frame2);
    TwoViewGeometry geometry;
    geometry.matrix = scaledAsUsual(left * estimate.hypothesis.matrix * toWorking(matches.frame1));
    // Coordinates near the limits of a double may have no matrix.
    if (estimate.kind == GEOMETRY_NONE || !checkRange(geometry.matrix) ||
        !(norm(geometry.matrix) > 0))
        return TwoViewGeometry();
    geometry.kind = estimate.kind;
    geometry.binding = true;
    geometry.cameras = cameras;
    geometry.poses = estimate.poses;
    return geometry;
}

TwoViewGeometry invertGeometry(TwoViewGeometry geometry)
{
    if (geometry.kind == GEOMETRY_GENERAL)
        geometry.matrix = geometry.matrix.t();
    else if (geometry.kind != GEOMETRY_NONE)
        geometry.matrix = scaledAsUsual(cofactors(geometry.matrix).t());
    std::reverse(geometry.cameras.begin(), geometry.cameras.end());
    if (!geometry.covariance.empty())
    {
        // To first order, w becomes -R' w, and a change d of t becomes -R' (d + t x w).
        const Pose& pose = geometry.poses[0];
        Mat slope = Mat::zeros(6, 6, CV_64F);
        Mat(pose.rotation.t()).copyTo(slope(Rect(0, 0, 3, 3)));
        Mat(pose.rotation.t()).copyTo(slope(Rect(3, 3, 3, 3)));
        Mat(pose.rotation.t() * crossMatrix(pose.translation)).copyTo(slope(Rect(0, 3, 3, 3)));
        geometry.covariance = Mat(slope * geometry.covariance * slope.t());
        completeSymm(geometry.covariance);
    }
    for (Pose& pose : geometry.poses)
    {
        const Matx33d back = pose.rotation.t();
        pose.translation = -(back * pose.translation);
        pose.rotation = back;
    }
    return geometry;
}

} // namespace svmcv
} // namespace cv
