// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Pieces for matches that a geometry holds together, and no sheet.

#ifndef OPENCV_SVMCV_BEST_FIT_HPP
#define OPENCV_SVMCV_BEST_FIT_HPP

#include "../base/matches.hpp"
#include "../base/model.hpp"
#include "../base/piece.hpp"

namespace cv {
namespace svmcv {

//! Smooth views through scattered matches, which predict only some of them to within their noise.
Piece fitRoughPiece(const PairSpan& members, float noise, const Matches& matches);

//! The views of a homography between undistorted working coordinates.
Piece makeMatrixPiece(const Matx33d& homography, const PairSpan& members, float noise,
                      const Matches& matches, const Cameras& cameras);

} // namespace svmcv
} // namespace cv

#endif
