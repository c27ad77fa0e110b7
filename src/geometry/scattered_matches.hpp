// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Sparse stereo, foliage and a handful of points form no sheet, though nearly all may be right.

#ifndef OPENCV_SVMCV_SCATTERED_MATCHES_HPP
#define OPENCV_SVMCV_SCATTERED_MATCHES_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The second half of METHOD_SHEETS. Where no convincing sheet decides and most matches obey one
//! geometry, it makes those one sheet with best-fit views.
Verdict withScatteredMatches(const Matches& matches, const Settings& settings, Verdict verdict);

} // namespace svmcv
} // namespace cv

#endif
