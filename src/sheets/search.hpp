// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_SEARCH_HPP
#define OPENCV_SVMCV_SEARCH_HPP

#include "growth.hpp"

namespace cv {
namespace svmcv {

//! Appends the pieces of surface that the pool holds. A `thorough` search also looks for sparse
//! surfaces. Returns whether the pool is too thin a sample for the small objects that it seems to
//! hold.
bool findPieces(Pool& pool, float minNoise, bool thorough, std::vector<Piece>& pieces);

} // namespace svmcv
} // namespace cv

#endif
