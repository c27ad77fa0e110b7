// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Learns what a smooth view leaves, such as creases and parallax, from coarse to fine. Each level
// blends small regressions by a partition of unity, so the time is linear in the matches.

#ifndef OPENCV_SVMCV_DETAIL_HPP
#define OPENCV_SVMCV_DETAIL_HPP

#include "../base/view.hpp"

namespace cv {
namespace svmcv {

//! Gives the view a mesh if its matches prove detail finer than `spacing`: that is, if the errors
//! of neighbours agree. The errors of wrong matches, however large, do not.
void addDetail(const PairSpan& matches, float spacing, View& view);

} // namespace svmcv
} // namespace cv

#endif
