// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_NOISE_RANGES_HPP
#define OPENCV_SVMCV_NOISE_RANGES_HPP

#include "../base/model.hpp"
#include "optimiser.hpp"

namespace cv {
namespace svmcv {

//! In working units: the noise of a good detector, and the most that a matcher or a hand has.
const float GOOD_NOISE = 0.5f;
const float MAX_NOISE = 4;

//! The noise that right matches may have: a sharp range in which hypotheses compete, and a wide one
//! in which the winner is polished. With a wide one, wrong matrices win by taking in near misses.
struct NoiseRanges
{
    NoiseRanges(const Matches& matches, const Verdict& sheets, const WeightedMatches& weighted);

    NoiseRange search, mapSearch, polish;
};

} // namespace svmcv
} // namespace cv

#endif
