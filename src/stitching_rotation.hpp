// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Keeps cv::Stitcher's bundle adjustment from collapsing on a pair with parallax.

#ifndef OPENCV_SVMCV_STITCHING_ROTATION_HPP
#define OPENCV_SVMCV_STITCHING_ROTATION_HPP

#include "precomp.hpp"

namespace cv {
namespace svmcv {

//! A match in pixels from the middle of each image.
struct CentredMatch
{
    Point2d source, target;
    int row; //!< in the caller's list
};

/** cv::detail::BundleAdjusterRay minimises the distances between rays times the focal length. That
cost is 0 at a focal length of 0, and where the camera has moved it may have no other minimum.

This leaves out the matches that a rotation fits worst until it has one, and gives the homography of
that rotation. False, with the matches unchanged, if they never give one.
*/
bool fitRotation(std::vector<CentredMatch>& matches, double diagonal, Matx33d& homography);

//! In diagonals: a field of view of 136 degrees. No lens that the pinhole model fits is wider.
const double MIN_FOCAL_LENGTH = 0.2;

} // namespace svmcv
} // namespace cv

#endif
