// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Saves views and filters to named files, and loads them. On Windows a name is UTF-8.

#ifndef OPENCV_SVMCV_FILES_HPP
#define OPENCV_SVMCV_FILES_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! Replaces the file whole, or throws and leaves it as it was.
void saveAlgorithm(const Algorithm& algorithm, const String& filename);

//! Throws with the file's name and the cause.
void loadAlgorithm(const String& filename, Algorithm& algorithm);

} // namespace svmcv
} // namespace cv

#endif
