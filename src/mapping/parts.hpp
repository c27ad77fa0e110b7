// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Takes a model apart, or turns it round, without learning anything.

#ifndef OPENCV_SVMCV_PARTS_HPP
#define OPENCV_SVMCV_PARTS_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The model from image 2 to image 1.
Model invertModel(Model model);

//! One sheet alone, as sheet 1.
Model extractSheet(const Model& model, int sheet);

//! The kept matches of each piece. Those that only the fundamental matrix vouches for are no
//! evidence for a view, and are left out.
std::vector<Pairs> membersOfPieces(const Model& model);

//! The convex hull of the sources, in the order of cv::convexHull. That function is in another
//! module in each version of OpenCV, and sorts all points.
std::vector<Point2f> hullOf(const PairSpan& pairs);

} // namespace svmcv
} // namespace cv

#endif
