// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Finds the matches that share a keypoint.

#ifndef OPENCV_SVMCV_PLACES_HPP
#define OPENCV_SVMCV_PLACES_HPP

#include "../base/piece.hpp"

namespace cv {
namespace svmcv {

//! Matches with a point in common are copies or rivals, and count once together: each by its share
//! of their odds, which are positive.
void shareAmongRivals(const PairSpan& pairs, const float* odds, float* share);

//! Takes its owner from each listed match that has a point in common with another kept match.
void dropContested(const PairSpan& pairs, const std::vector<int>& list, Array<int>& owner);

} // namespace svmcv
} // namespace cv

#endif
