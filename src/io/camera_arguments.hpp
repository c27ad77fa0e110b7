// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Checks the cameras that callers pass.

#ifndef OPENCV_SVMCV_CAMERA_ARGUMENTS_HPP
#define OPENCV_SVMCV_CAMERA_ARGUMENTS_HPP

#include "../base/two_view_geometry.hpp"

namespace cv {
namespace svmcv {

//! `number` is that of the image, for the messages.
Camera readCamera(InputArray cameraMatrix, InputArray distCoeffs, int number);

//! None if all four are empty.
Cameras readCameras(InputArray cameraMatrix1, InputArray distCoeffs1, InputArray cameraMatrix2,
                    InputArray distCoeffs2);

} // namespace svmcv
} // namespace cv

#endif
