// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Finds the geometry of two views: general, planar or a rotation, whichever the matches prove.

#ifndef OPENCV_SVMCV_MODEL_CHOICE_HPP
#define OPENCV_SVMCV_MODEL_CHOICE_HPP

#include "estimator.hpp"

namespace cv {
namespace svmcv {

struct Estimate
{
    int kind; //!< GEOMETRY_NONE if value-initialised
    Hypothesis hypothesis;
    std::vector<Pose> poses;
};

//! How far to look.
struct Budget
{
    Effort epipole, plane, pose, general; //!< samples of two, four, five and seven matches
};

//! The estimator is that of the matches, which are undistorted.
Estimate estimateGeometry(Estimator& estimator, const Matches& matches, const Cameras& cameras,
                          const Budget& budget);

} // namespace svmcv
} // namespace cv

#endif
