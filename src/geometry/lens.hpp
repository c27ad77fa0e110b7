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

//! Matches without their lens distortion. It copies them only if there is any.
class UndistortedMatches
{
public:
    UndistortedMatches(const Matches& matches, const Cameras& cameras);

    const Matches& get() const { return distorts_ ? copy_ : given_; }

private:
    const Matches& given_;
    const bool distorts_;
    Matches copy_;
};

//! Makes a flat view's homography one between undistorted coordinates.
void lookThroughLenses(const Cameras& cameras, const Frame& frame1, const Frame& frame2,
                       View& view);

//! The matrix of an ordinary camera that could have seen the points of each image, in working
//! coordinates. If the points fill about the same box, it is one camera.
void guessCameras(const Matches& matches, Matx33d& camera1, Matx33d& camera2);

} // namespace svmcv
} // namespace cv

#endif
