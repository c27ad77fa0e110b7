// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Tells a surface that deforms from a rigid one. A matrix may cut a band out of the first, and
// hold many of its matches.

#ifndef OPENCV_SVMCV_DEFORMATION_HPP
#define OPENCV_SVMCV_DEFORMATION_HPP

#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

//! The median error of the piece that supports a matrix most, or 0 without sheets.
float medianError(const WeightedMatches& matches, const GeometricModel& model,
                  const Hypothesis& hypothesis);

//! Whether the errors of that piece are large, smooth, and not far below the scene's parallax.
bool bends(const WeightedMatches& matches, Hypothesis plane, const Hypothesis& general);

} // namespace svmcv
} // namespace cv

#endif
