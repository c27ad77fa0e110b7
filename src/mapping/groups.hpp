// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Splits matches into compact groups, by the median cuts of a k-d tree.

#ifndef OPENCV_SVMCV_GROUPS_HPP
#define OPENCV_SVMCV_GROUPS_HPP

#include "../base/pairs.hpp"

namespace cv {
namespace svmcv {

//! Lists of matches that lie together in image 1. Each has from half of `most` to `most` of them,
//! unless there is only one list.
std::vector<std::vector<int>> groupNeighbours(const PairSpan& pairs, int most);

} // namespace svmcv
} // namespace cv

#endif
