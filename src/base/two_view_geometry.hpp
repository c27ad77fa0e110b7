// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TWO_VIEW_GEOMETRY_HPP
#define OPENCV_SVMCV_TWO_VIEW_GEOMETRY_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! OpenCV's pinhole model.
struct Camera
{
    Matx33d matrix;
    std::vector<double> distortion; //!< empty if all coefficients are 0
};

//! Those of image 1 and image 2, or none if they are unknown.
using Cameras = std::vector<Camera>;

inline bool distorts(const Cameras& cameras)
{
    return !cameras.empty() && !(cameras[0].distortion.empty() && cameras[1].distortion.empty());
}

//! x2 = rotation x1 + translation, whose length is 1, or 0 for a pure rotation.
struct Pose
{
    Matx33d rotation;
    Vec3d translation;
};

//! What the matches fix of the two cameras.
struct TwoViewGeometry
{
    int kind = GEOMETRY_NONE;

    //! In the caller's undistorted pixels: the fundamental matrix of GEOMETRY_GENERAL, and else the
    //! homography.
    Matx33d matrix;

    //! The matrix, and not the views, measures residuals, so every kept match obeys it. That holds
    //! for a fundamental matrix and under the three matrix methods.
    bool binding = false;

    Cameras cameras;
    std::vector<Pose> poses; //!< the likeliest first
};

} // namespace svmcv
} // namespace cv

#endif
