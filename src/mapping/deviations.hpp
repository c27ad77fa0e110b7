// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Predicts the errors of the forward views from the kept matches.

#ifndef OPENCV_SVMCV_DEVIATIONS_HPP
#define OPENCV_SVMCV_DEVIATIONS_HPP

#include "territory.hpp"

namespace cv {
namespace svmcv {

//! As CorrespondenceViews::computeDeviations. `territory` may be null for fewer than two pieces.
Mat1f predictDeviations(const Model& model, const Territory* territory, const PointList& points);

} // namespace svmcv
} // namespace cv

#endif
