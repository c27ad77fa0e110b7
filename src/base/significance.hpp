// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// A-contrario tests (Moisan and Stival 2004). The number of false alarms is NFA = tests x P(as many
// hits by chance), and a *significance* is -ln NFA.

#ifndef OPENCV_SVMCV_SIGNIFICANCE_HPP
#define OPENCV_SVMCV_SIGNIFICANCE_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! An affine map fits any three matches, so they are no evidence.
const float FREE_MATCHES = 3;

//! -ln P(k or more of n trials succeed, each with probability p), by Chernoff's bound, which errs
//! towards chance: k ln(k / np) + (n - k) ln((n - k) / (n - np)).
inline float negLogBinomialTail(float hits, float trials, float p)
{
    if (!(hits > trials * p))
        return 0;
    const float misses = trials - hits;
    return hits * std::log(hits / (trials * p)) +
           (misses > 0 ? misses * std::log(misses / (trials * (1 - p))) : 0);
}

} // namespace svmcv
} // namespace cv

#endif
