// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Lets aligned matches help their surroundings: with further corners, and with better starts.

#ifndef OPENCV_SVMCV_PROPAGATION_HPP
#define OPENCV_SVMCV_PROPAGATION_HPP

#include "tracker.hpp"

namespace cv {
namespace svmcv {

//! Spreads from the aligned matches, of which there is at least one, and returns the corners that
//! it finds. Matches that their aligned neighbours do not bear out get another try.
std::vector<Track> propagate(const Tracker& tracker, std::vector<Track>& matches);

} // namespace svmcv
} // namespace cv

#endif
