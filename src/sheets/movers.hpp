// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// A view is supple enough to follow several things that move before a precise background.

#ifndef OPENCV_SVMCV_MOVERS_HPP
#define OPENCV_SVMCV_MOVERS_HPP

#include "growth.hpp"

namespace cv {
namespace svmcv {

//! Finds the pieces that are far rougher than the strongest, and notes their heading against it.
//! One whose matches head opposite ways gives way to a piece for each way, and gets sheet 0.
void splitMovers(const Matches& matches, const Precision& precision, Array<int>& owner,
                 std::vector<Piece>& pieces);

} // namespace svmcv
} // namespace cv

#endif
