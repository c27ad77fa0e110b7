// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_VERDICT_HPP
#define OPENCV_SVMCV_VERDICT_HPP

#include "model.hpp"

namespace cv {
namespace svmcv {

//! What a method makes of the matches.
struct Verdict
{
    std::vector<Piece> pieces; //!< those of sheet 0 were dropped, and own nothing
    Array<int> owner;          //!< the piece of each match, or NO_PIECE
    double threshold = 0;      //!< in the caller's pixels
    TwoViewGeometry geometry;
};

//! Keeps the matches that have an owner, and of a knnMatch row only the first in each sheet.
Model makeModel(const Matches& matches, Verdict verdict);

} // namespace svmcv
} // namespace cv

#endif
