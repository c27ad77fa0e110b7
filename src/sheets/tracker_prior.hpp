// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TRACKER_PRIOR_HPP
#define OPENCV_SVMCV_TRACKER_PRIOR_HPP

#include "../base/matches.hpp"

namespace cv {
namespace svmcv {

//! Trackers and searches in a window or along a row err nearby, so that even their wrong matches
//! follow a shift. The spread of the displacements tells how closely.
class TrackerPrior
{
public:
    TrackerPrior(const Frame& frame1, const Frame& frame2);

    void estimate(const PairSpan& pairs);

    //! The chance that a wrong match falls within a radius of the typical displacement.
    float chanceWithin(float radius2) const
    {
        return std::max(perArea_ * radius2, perLength_ * std::sqrt(radius2));
    }

    //! The same for a band around a line through it. It is blind to searches along rows.
    float chanceWithinBand(float halfWidth) const
    {
        return std::sqrt(perArea_) * 1.15f * halfWidth;
    }

private:
    float unitRatio_; //!< of image 1 to image 2
    float least_;     //!< the smallest window's radius
    float perArea_ = 0, perLength_ = 0;
};

} // namespace svmcv
} // namespace cv

#endif
