// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The two methods that learn views: the default one, and that of the paper.

#ifndef OPENCV_SVMCV_METHOD_SHEETS_HPP
#define OPENCV_SVMCV_METHOD_SHEETS_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! For each match, the better one with which it competes for a keypoint, or else itself: the first
//! of its knnMatch row, or the one with the least distance to its target (a cross-check). Most
//! matches that lose are wrong. Empty if there are neither rows nor distances.
CV_EXPORTS Array<int> findWinners(const Matches& matches);

//! The views are `sharp` if they decide the mask. As an estimator's prior they need not tell near
//! misses apart.
Verdict learnSheets(const Matches& matches, const Settings& settings, bool sharp = false);

//! METHOD_GLOBAL
Verdict learnGlobal(const Matches& matches, const Settings& settings);

} // namespace svmcv
} // namespace cv

#endif
