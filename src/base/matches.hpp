// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The one form of putative matches that every method works on.

#ifndef OPENCV_SVMCV_MATCHES_HPP
#define OPENCV_SVMCV_MATCHES_HPP

#include "cues.hpp"
#include "frame.hpp"
#include "pairs.hpp"
#include "point_list.hpp"

namespace cv {
namespace svmcv {

//! The putative matches of one call, without those that are not finite.
struct Matches
{
    Frame frame1, frame2;
    Pairs pairs;
    Array<int> row;         //!< of each pair in the input
    Array<ushort> cues;     //!< see makeCues(); empty if there are none
    std::vector<int> first; //!< the first pair of each one's knnMatch row; empty without rows
    int inputSize = 0;
    bool whole = false; //!< all coordinates are whole numbers, so rounding adds noise

    // The caller's own lists, for a method that wants more hints. Empty for bare points.
    KeypointList keypoints1, keypoints2;
    const DMatch* list = nullptr; //!< by input row
};

//! The lists are equally long.
Matches makeMatches(const PointList& sources, const PointList& targets);

//! Every index is in range. The result refers to the three lists.
Matches makeMatches(const KeypointList& keypoints1, const KeypointList& keypoints2,
                    const std::vector<DMatch>& list);

} // namespace svmcv
} // namespace cv

#endif
