// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Finds the fundamental matrix with most votes.

#ifndef OPENCV_SVMCV_EPIPOLAR_SEARCH_HPP
#define OPENCV_SVMCV_EPIPOLAR_SEARCH_HPP

#include "cameras.hpp"
#include "parallax.hpp"

namespace cv {
namespace svmcv {

struct EpipolarFit
{
    Matx33d fundamental;
    float noise; //!< the scale of the right matches' Sampson errors
};

//! `prior` may be null. The noise is taken to be at most `maxNoise`. False if the voters allow no
//! matrix.
bool findGeometry(const Electorate& voters, const Plane& plane, const CameraPrior* prior,
                  float maxNoise, EpipolarFit& geometry);

} // namespace svmcv
} // namespace cv

#endif
