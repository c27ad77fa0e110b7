// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Uses a geometry that was found, in the caller's coordinates.

#ifndef OPENCV_SVMCV_ANSWER_HPP
#define OPENCV_SVMCV_ANSWER_HPP

#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

//! Each pair's residual under the matrix, in the caller's undistorted pixels: the Sampson error for
//! a fundamental matrix, and the error in image 2 for a homography. It writes `pairs.size` of them.
void measureResiduals(const PairSpan& pairs, const TwoViewGeometry& geometry, const Frame& frame1,
                      const Frame& frame2, float* residuals);

//! The matrix is scaled as OpenCV's estimators scale theirs.
TwoViewGeometry makeGeometry(const Estimate& estimate, const Matches& matches,
                             const Cameras& cameras);

//! The geometry from image 2 to image 1.
TwoViewGeometry invertGeometry(TwoViewGeometry geometry);

//! The covariance of the model's first pose, or an empty matrix. For a rotation, that of t is 0.
Mat poseCovarianceOf(const Model& model);

//! The expected squared error at each source of `points`, of a homography that the method fitted to
//! the matches, which left these squared errors.
std::vector<double> mapVariances(const Matx33d& homography, int method, const PairSpan& matches,
                                 const float* error2, const PairSpan& points);

//! The pairs as cameras without distortion would have seen them, in the same frames.
Pairs undistorted(const PairSpan& pairs, const Cameras& cameras, const Frame& frame1,
                  const Frame& frame2);

//! The matches without their lens distortion: themselves if there is none, and else `copy`.
const Matches& undistorted(const Matches& matches, const Cameras& cameras, Matches& copy);

//! Makes a flat view's homography one between undistorted coordinates.
void lookThroughLenses(const Cameras& cameras, const Frame& frame1, const Frame& frame2,
                       View& view);

//! The matrix of an ordinary camera that could have seen the points of each image, in working
//! coordinates. If the points fill about the same box, it is one camera.
void guessCameras(const Matches& matches, Matx33d& camera1, Matx33d& camera2);

} // namespace svmcv
} // namespace cv

#endif
