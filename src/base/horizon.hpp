// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Keeps matches clear of the floor that the kernels put under a homography's denominator.

#ifndef OPENCV_SVMCV_HORIZON_HPP
#define OPENCV_SVMCV_HORIZON_HPP

#include "pairs.hpp"

namespace cv {
namespace svmcv {

//! Five times the kernels' floor, so that the map also holds some way beyond the matches.
const double CLEAR_DENOMINATOR = 0.1;

//! Relative to 1 amid the matches. A float resolves a smaller one to less than three digits.
const double RESOLVED_DENOMINATOR = 1e-4;

//! The least denominator at a source, or 1 if that is less. Sources on the horizon or beyond it do
//! not count, since no scale maps them.
inline double leastDenominator(const Matx33d& h, const PairSpan& pairs)
{
    double least = 1;
    for (int i = 0; i < pairs.size; ++i)
    {
        const double w = h(2, 0) * pairs.x[i] + h(2, 1) * pairs.y[i] + h(2, 2);
        least = std::min(least, w > RESOLVED_DENOMINATOR ? w : 1);
    }
    return least;
}

//! The same homography, scaled up if its denominator is under CLEAR_DENOMINATOR at a source.
inline Matx33d clearOfHorizon(const Matx33d& h, const PairSpan& pairs)
{
    return h * std::max(CLEAR_DENOMINATOR / leastDenominator(h, pairs), 1.0);
}

} // namespace svmcv
} // namespace cv

#endif
