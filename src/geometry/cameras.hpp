// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Which fundamental matrices ordinary cameras give.

#ifndef OPENCV_SVMCV_CAMERAS_HPP
#define OPENCV_SVMCV_CAMERAS_HPP

#include "../base/matches.hpp"

namespace cv {
namespace svmcv {

//! Near a plane, matrices of very different poses win almost the same votes. Most of them would
//! need absurd cameras, so this settles such ties. It takes no part in any fit.
class CameraPrior
{
public:
    explicit CameraPrior(const Matches& matches);

    //! In votes: 0 for a matrix of two like cameras of an ordinary focal length that look at the
    //! middle of their matches. It is bounded, so that clear evidence of other cameras wins.
    float penaltyOf(const Matx33d& fundamental) const;

private:
    static const int FOCALS = 9;

    Matx33d fromRay1_, fromRay2_;
    double focal2_[FOCALS], rarity_[FOCALS];
};

} // namespace svmcv
} // namespace cv

#endif
