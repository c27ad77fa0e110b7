// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Tells which kept matches are evidence for the views.

#ifndef OPENCV_SVMCV_EVIDENCE_HPP
#define OPENCV_SVMCV_EVIDENCE_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The kept matches of each piece.
std::vector<Pairs> matchesOfPieces(const Model& model);

struct Evidence
{
    Pairs members; //!< the matches that vouch for a piece's view
    Pairs misses;  //!< those around which it is known to be wrong
};

//! Sorts out the kept matches of a piece. Usually all are members. But a view need not predict
//! those that a fundamental matrix vouches for, nor a seamless one those of the sheets that it
//! leaves out. A rough view misses wherever it fails to predict most of them.
Evidence evidenceFor(const Model& model, const Piece& piece, Pairs matches);

} // namespace svmcv
} // namespace cv

#endif
