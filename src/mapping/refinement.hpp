// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Learns the views again from all kept matches, for accuracy rather than speed.

#ifndef OPENCV_SVMCV_REFINEMENT_HPP
#define OPENCV_SVMCV_REFINEMENT_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The same matches and sheets, each sheet as one piece with finer views.
Model refineSheets(Model model);

//! The same matches, sheets and pieces, and a seamless piece that stands for them.
Model refineSeamlessly(Model model);

} // namespace svmcv
} // namespace cv

#endif
