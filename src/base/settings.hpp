// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_SETTINGS_HPP
#define OPENCV_SVMCV_SETTINGS_HPP

#include "two_view_geometry.hpp"

namespace cv {
namespace svmcv {

struct Settings
{
    int method = METHOD_SHEETS;
    double threshold = 0;
    int maxSheets = 0;
    Cameras cameras;
};

} // namespace svmcv
} // namespace cv

#endif
