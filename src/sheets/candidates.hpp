// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Which matches are worth a search, and in what order.

#ifndef OPENCV_SVMCV_CANDIDATES_HPP
#define OPENCV_SVMCV_CANDIDATES_HPP

#include "../base/matches.hpp"

namespace cv {
namespace svmcv {

//! For each match, the better one with which it competes for a keypoint, or else itself: the first
//! of its knnMatch row, or the one with the least distance to its target (a cross-check). Most
//! matches that lose are wrong. Empty if there are neither rows nor distances.
CV_EXPORTS Array<int> findWinners(const Matches& matches);

//! The matches without an owner that have won, or lost to one that has an owner by now: those may
//! belong to another copy of the object.
Array<int> listCandidates(const Array<int>& winners, const Array<int>& owner);

//! Splits the listed matches by a grid over image 1 into tiles of about `size`, the fullest first.
std::vector<Array<int>> splitIntoTiles(const Matches& matches, const Array<int>& list, int size);

} // namespace svmcv
} // namespace cv

#endif
