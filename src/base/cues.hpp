// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What keypoints and descriptor distances tell about a match, apart from where it is.

#ifndef OPENCV_SVMCV_CUES_HPP
#define OPENCV_SVMCV_CUES_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! A match's cues share a word: its turn, the change of its keypoint's angle in 1/65536 of a
//! circle. The lowest bit tells instead whether its descriptor distance is among this share of the
//! smallest.
const float CLOSE_SHARE = 0.2f;

inline ushort makeCues(float degrees, bool close)
{
    const int turn = std::abs(degrees) <= 720 ? static_cast<int>(degrees * (65536.f / 360)) : 0;
    return static_cast<ushort>((turn & ~1) | static_cast<int>(close));
}

//! The keypoints of right neighbours turn alike, within 34 degrees.
const int MAX_TURN = 6200;

inline bool turnsAgree(ushort a, ushort b)
{
    return static_cast<ushort>(a - b + MAX_TURN) < 2 * MAX_TURN;
}

//! What the cues of a piece's matches are like. P(cues | wrong) / P(cues | right) multiplies the
//! odds that a match is wrong.
struct KeypointPrior
{
    ushort usualTurn = 0;
    float turnFactor[2] = {1, 1};     //!< by whether the turn is the usual one
    float distanceFactor[2] = {1, 1}; //!< by whether the distance is close

    float likelihoodRatio(ushort cues) const
    {
        return turnFactor[turnsAgree(cues, usualTurn)] * distanceFactor[cues & 1];
    }
};

//! Learns from the cues at the listed places of right matches. A cue counts only as far as they
//! share it, so angles that are noise or mirrored, or equal distances, do no harm.
KeypointPrior learnKeypointPrior(const ushort* cues, const int* right, int count);

} // namespace svmcv
} // namespace cv

#endif
