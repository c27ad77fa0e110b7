// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Tracks further corners where matches are sparse.

#ifndef OPENCV_SVMCV_PROPAGATION_HPP
#define OPENCV_SVMCV_PROPAGATION_HPP

#include "tracker.hpp"

namespace cv {
namespace svmcv {

//! Spreads from the aligned matches over a grid on image 1, and returns the corners that it finds.
//! A match that is not aligned gets another try, with the shape of a neighbour that is.
std::vector<Track> propagate(const Tracker& tracker, const Size& size1,
                             std::vector<Track>& matches);

} // namespace svmcv
} // namespace cv

#endif
