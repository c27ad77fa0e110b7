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

class PieceGrower
{
public:
    //! `minNoise` is what rounding alone would cause.
    explicit PieceGrower(float minNoise) : minNoise_(minNoise), membership_(minNoise) {}

    //! Learns the view, and claims the members from the pool. False if too few are left.
    bool grow(Pool& pool, const SeedPatch& patch, Piece& piece);

private:
    bool converge(const Pool& pool, Piece& piece);
    void relearn(View& view);
    void deferBackward(Piece& piece) const;

    float minNoise_;
    float scale2_ = 1, noise_ = 0; //!< of the last round
    Membership membership_;
    std::vector<Anchor> anchors_;
    Pairs samples_;
    Point2f centre_; //!< of the anchors
    ViewLearner learner_;
};

} // namespace svmcv
} // namespace cv

#endif
