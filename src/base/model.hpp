// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_MODEL_HPP
#define OPENCV_SVMCV_MODEL_HPP

#include "matches.hpp"
#include "piece.hpp"
#include "settings.hpp"

#include <memory>

namespace cv {
namespace svmcv {

//! All that one call learnt, in working coordinates.
struct Model
{
    Frame frame1, frame2;
    std::vector<Piece> pieces;
    int sheets = 0;
    double threshold = 0;        //!< in the caller's pixels
    bool thresholdGiven = false; //!< by the caller or the method, so it is not the largest residual
    int inputSize = 0;

    // The kept matches, in input order.
    Pairs kept;
    Array<int> keptRow, keptPiece;

    TwoViewGeometry geometry;

    //! The one map of REFINE_SEAMLESS, which then stands for all pieces. Else null.
    std::shared_ptr<const Piece> seamless;
};

//! Moves into the model the pieces that own one of its kept matches, and closes the gaps in the
//! numbers of the pieces and of their sheets.
void keepUsedPieces(std::vector<Piece>& pieces, Model& model);

//! Runs the method of the settings. The layers that learn again get it from the public classes.
using Learner = Model (*)(const Matches& matches, const Settings& settings);

} // namespace svmcv
} // namespace cv

#endif
