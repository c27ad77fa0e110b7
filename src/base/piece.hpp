// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_PIECE_HPP
#define OPENCV_SVMCV_PIECE_HPP

#include "cues.hpp"
#include "view.hpp"

namespace cv {
namespace svmcv {

//! The two views of a smooth piece of surface. A sheet is one piece, or several that meet at
//! creases.
struct Piece
{
    View forward;

    // These two serve only while matches are judged.
    CueOdds cueOdds;
    bool exact = false; //!< a homography fits to within rounding, and so holds at any distance

    float significance = 0; //!< -ln of how many pieces as good chance would give
    int sheet = 0;          //!< from 1

    const View& backward() const { return backward_; }
    void setBackward(View view) { backward_ = std::move(view); }

private:
    View backward_;
};

//! The owner of a rejected match.
const int NO_PIECE = -1;

} // namespace svmcv
} // namespace cv

#endif
