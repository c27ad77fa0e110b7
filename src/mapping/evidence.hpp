// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Tells which kept matches are evidence for the views.

#ifndef OPENCV_SVMCV_EVIDENCE_HPP
#define OPENCV_SVMCV_EVIDENCE_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The kept matches of each piece. Those that only the fundamental matrix vouches for are no
//! evidence for a view, and are left out.
std::vector<Pairs> membersOfPieces(const Model& model);

} // namespace svmcv
} // namespace cv

#endif
