// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Lets the views decide on every match.

#ifndef OPENCV_SVMCV_JUDGE_HPP
#define OPENCV_SVMCV_JUDGE_HPP

#include "model.hpp"
#include "parallel.hpp"

namespace cv {
namespace svmcv {

//! Gives each match whose owner is `open` the piece, from `firstPiece` on, whose views most likely
//! hold it, if any does. A `threshold` above 0 bounds the residual, in the caller's pixels.
void judgeMatches(const Matches& matches, const std::vector<Piece>& pieces, size_t firstPiece,
                  double threshold, int open, Array<int>& owner);

} // namespace svmcv
} // namespace cv

#endif
