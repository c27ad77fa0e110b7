// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What follows from a model: its residuals, its inverse and its sheets.

#ifndef OPENCV_SVMCV_DERIVED_MODELS_HPP
#define OPENCV_SVMCV_DERIVED_MODELS_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! Each pair's residual, as CorrespondenceViews::computeResiduals defines it.
void measureResiduals(const PairSpan& pairs, const Model& model, float* residuals);

//! The model's threshold, raised to the largest residual of a kept match. Whatever changes views
//! or matches leaves that promise to this last step, which few callers need.
double thresholdOf(const Model& model);

//! The model from image 2 to image 1.
Model invertModel(Model model);

//! One sheet alone, as sheet 1. That of a seamless model is refined on its own.
Model extractSheet(const Model& model, int sheet);

//! The model in which the seamless piece owns all matches.
Model seamlessModel(const Model& model);

} // namespace svmcv
} // namespace cv

#endif
