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
struct CV_EXPORTS Piece
{
    View forward;

    // These serve only within the call that learns it.
    KeypointPrior keypointPrior;
    bool exact = false;      //!< a homography fits to within rounding, and so holds at any distance
    bool scattered = false;  //!< its neighbouring matches differ by more than noise explains
    bool errsNearby = false; //!< hardly a match among its anchors is a gross error
    float nearMissShare = 0; //!< of its matches: their errors are unlike their neighbours'
    float natsPerMatch = 0;  //!< of its significance
    Point2f heading;         //!< against a precise background, if it moves before one

    //! The views are only a best fit to matches that form no surface, so they miss many of them.
    bool rough = false;

    float significance = 0; //!< -ln NFA
    int sheet = 0;          //!< from 1

    //! Trains the view if it was deferred. Any thread may ask, and copies of a piece share the
    //! work.
    const View& backward() const;

    //! Needs no training.
    const Tolerance& backwardTolerance() const { return backwardTolerance_; }

    void setBackward(View view);

    //! Defers the view: `learn` runs at most once, and gives a view of this tolerance.
    void setBackward(const Tolerance& tolerance, std::function<View()> learn);

private:
    struct DeferredView;
    std::shared_ptr<DeferredView> backward_;
    Tolerance backwardTolerance_ = View().tolerance;
};

//! The owner of a rejected match.
const int NO_PIECE = -1;

//! The indices of the pieces by falling significance.
std::vector<int> strongestFirst(const std::vector<Piece>& pieces);

//! Drops the pieces for whose index `keep` is false. Returns each one's new index, or NO_PIECE.
std::vector<int> keepPieces(std::vector<Piece>& pieces, const std::function<bool(int)>& keep);

//! Renumbers the sheets from 1 without gaps, in their order. Returns how many there are.
int closeSheetGaps(std::vector<Piece>& pieces);

} // namespace svmcv
} // namespace cv

#endif
