// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Chooses the sheets that one map without folds can hold.

#ifndef OPENCV_SVMCV_SEAMLESS_HPP
#define OPENCV_SVMCV_SEAMLESS_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The pieces of sheet 1, and of each further sheet that fits in with the stronger ones that do. A
//! copy or a rival does not: it takes their places in one image to other places in the other.
//! `sheets` lists the pieces of each sheet, and `matches` the matches of each piece.
std::vector<int> chooseSeamlessPieces(const Model& model,
                                      const std::vector<std::vector<int>>& sheets,
                                      const std::vector<Pairs>& matches);

} // namespace svmcv
} // namespace cv

#endif
