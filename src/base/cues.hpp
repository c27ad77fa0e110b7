// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What keypoints and descriptor distances tell about a match, apart from where it is.

#ifndef OPENCV_SVMCV_CUES_HPP
#define OPENCV_SVMCV_CUES_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! A match's cues share a word: the angle between its keypoints, in 1/65536 of a
//! circle. The lowest bit tells instead whether its descriptor distance is among this share of the
//! smallest.
const float CLOSE_SHARE = 0.2f;

inline ushort makeCues(float degrees, bool close)
{
    const int angle = std::abs(degrees) <= 720 ? static_cast<int>(degrees * (65536.f / 360)) : 0;
    return static_cast<ushort>((angle & ~1) | static_cast<int>(close));
}

//! The keypoints of right neighbours rotate alike, within 34 degrees.
const int MAX_ANGLE_DIFFERENCE = 6200;

inline bool anglesAgree(ushort a, ushort b)
{
    return static_cast<ushort>(a - b + MAX_ANGLE_DIFFERENCE) < 2 * MAX_ANGLE_DIFFERENCE;
}

//! What the cues of a piece's matches are like. P(cues | wrong) / P(cues | right) multiplies the
//! odds that a match is wrong.
struct KeypointPrior
{
    ushort usualAngle = 0;
    float angleFactor[2] = {1, 1};    //!< by whether the angle is the usual one
    float distanceFactor[2] = {1, 1}; //!< by whether the distance is close

    float likelihoodRatio(ushort cues) const
    {
        return angleFactor[anglesAgree(cues, usualAngle)] * distanceFactor[cues & 1];
    }
};

} // namespace svmcv
} // namespace cv

#endif
