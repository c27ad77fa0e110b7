// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Takes cameras and their distortion into working coordinates.

#ifndef OPENCV_SVMCV_LENS_HPP
#define OPENCV_SVMCV_LENS_HPP

#include "../base/matches.hpp"
#include "../base/model.hpp"

namespace cv {
namespace svmcv {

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
