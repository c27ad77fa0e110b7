// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Makes views as fine as their matches support, so that the tolerance comes down to the noise.

#ifndef OPENCV_SVMCV_SHARPENING_HPP
#define OPENCV_SVMCV_SHARPENING_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! Adds detail to the views whose tolerance may hide near misses, and rejects those. With a
//! `threshold` above 0, in the caller's pixels, it also adds the detail that this needs.
void sharpenViews(const Matches& matches, double threshold, Verdict& verdict);

} // namespace svmcv
} // namespace cv

#endif
