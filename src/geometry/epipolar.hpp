// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The algebra of a fundamental matrix F, for which (u, v, 1) F (x, y, 1)' = 0.

#ifndef OPENCV_SVMCV_EPIPOLAR_HPP
#define OPENCV_SVMCV_EPIPOLAR_HPP

#include "../base/matches.hpp"
#include "../kernels/kernels_epipolar.hpp"

namespace cv {
namespace svmcv {

//! Of a right match's Sampson error: Student's t with 4 degrees of freedom, as for the views.
inline float densityOfError(float error2, float noise)
{
    const float excess = 1 + error2 / (4 * square(noise));
    return 0.375f / (noise * square(excess) * std::sqrt(excess));
}

//! The derivative of the determinant.
Matx33d cofactors(const Matx33d& m);

//! The matrices, at most three, that seven of the pairs allow with all in front of both cameras.
int solveSevenPoints(const PairSpan& pairs, const int* sample, Matx33d* matrices);

//! The matrix of a plane's homography and two of the pairs off that plane.
Matx33d solvePlaneAndParallax(const Matx33d& homography, const PairSpan& pairs, int first,
                              int second);

//! One robust Gauss-Newton step on the Sampson error, among the matrices of rank 2.
Matx33d improveFundamental(const Matx33d& matrix, const VoteSpan& votes, float radius2);

//! From working coordinates to the caller's, scaled as by cv::findFundamentalMat.
Mat toCallerFundamental(const Matx33d& matrix, const Frame& frame1, const Frame& frame2);

//! Each match's Sampson error under the caller's matrix, in the caller's pixels. It writes exactly
//! `pairs.size` residuals.
void measureSampsonErrors(const PairSpan& pairs, const Mat& fundamental, const Frame& frame1,
                          const Frame& frame2, float* residuals);

} // namespace svmcv
} // namespace cv

#endif
