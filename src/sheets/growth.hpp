// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Grows a patch into a piece of surface: learn its view, take what agrees, and repeat.

#ifndef OPENCV_SVMCV_GROWTH_HPP
#define OPENCV_SVMCV_GROWTH_HPP

#include "../base/anchors.hpp"
#include "members.hpp"

namespace cv {
namespace svmcv {

//! What a search must know of the call.
struct Precision
{
    float minNoise;  //!< what rounding alone would cause
    float threshold; //!< the user's, in image 2's units; 0 if there is none
};

class PieceGrower
{
public:
    explicit PieceGrower(const Precision& precision)
        : minNoise_(precision.minNoise), threshold_(precision.threshold),
          membership_(precision.minNoise)
    {
    }

    //! Learns the view, and claims the members from the pool. False if too few are left.
    bool grow(Pool& pool, const SeedPatch& patch, Piece& piece);

private:
    bool converge(const Pool& pool, Piece& piece);
    bool needsFinerView(const View& view) const;
    void relearn(View& view);
    void deferBackward(Piece& piece) const;

    float minNoise_, threshold_;
    float scale2_ = 1, noise_ = 0; //!< of the last round
    int detail_ = 0;               //!< an index into the table of details
    Membership membership_;
    std::vector<Anchor> anchors_;
    Pairs samples_;
    Point2f centre_; //!< of the anchors
    ViewLearner learner_;
};

} // namespace svmcv
} // namespace cv

#endif
