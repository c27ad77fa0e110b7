// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Groups pieces into sheets.

#ifndef OPENCV_SVMCV_GROUPING_HPP
#define OPENCV_SVMCV_GROUPING_HPP

#include "growth.hpp"

namespace cv {
namespace svmcv {

//! Gives the pieces that meet the same sheet, from 1. A piece that is to be dropped gets sheet 0.
CV_EXPORTS void assignSheets(std::vector<Finding>& findings);

//! Renumbers the sheets, strongest first, by the matches that their pieces own in the end, each
//! worth its piece's `evidence`.
void rankSheets(std::vector<Piece>& pieces, const std::vector<float>& evidence,
                const Array<int>& owner);

} // namespace svmcv
} // namespace cv

#endif
