// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Finds a surface whose matches are too few and far between to support each other locally,
// by a Hough transform.

#ifndef OPENCV_SVMCV_VOTES_HPP
#define OPENCV_SVMCV_VOTES_HPP

#include "seeds.hpp"

namespace cv {
namespace svmcv {

//! Under a similarity, the complex ratio of the offsets from a right match in the two images is the
//! same for all right matches. Each of the best seeds in this neighbourhood lets all matches vote
//! on that ratio. Returns the supporters of the clearest winners, best first.
std::vector<Pairs> voteOnSimilarities(const Pool& pool, const Neighbourhood& neighbourhood);

} // namespace svmcv
} // namespace cv

#endif
