// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Inverts a model, or takes one sheet from it.

#ifndef OPENCV_SVMCV_DERIVED_MODELS_HPP
#define OPENCV_SVMCV_DERIVED_MODELS_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The model from image 2 to image 1.
Model invertModel(Model model);

//! One sheet alone, as sheet 1. That of a seamless model is refined on its own.
Model extractSheet(const Model& model, int sheet);

//! The model in which the seamless piece owns all matches.
Model seamlessModel(const Model& model);

} // namespace svmcv
} // namespace cv

#endif
