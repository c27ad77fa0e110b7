// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_GEOMETRY_METHODS_HPP
#define OPENCV_SVMCV_GEOMETRY_METHODS_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! METHOD_RIGID
Verdict learnRigid(const Matches& matches, const Settings& settings);

//! METHOD_HOMOGRAPHY and the other matrix methods.
Verdict learnMatrix(const Matches& matches, const Settings& settings);

//! METHOD_SHEETS. Sparse stereo, foliage and a handful of points form no sheet, though nearly all
//! may be right. So if most matches obey one geometry, this makes those one sheet.
Verdict learnDefault(const Matches& matches, const Settings& settings);

} // namespace svmcv
} // namespace cv

#endif
