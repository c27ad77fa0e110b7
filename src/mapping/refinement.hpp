// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Learns the views again from all kept matches, for accuracy rather than speed.

#ifndef OPENCV_SVMCV_REFINEMENT_HPP
#define OPENCV_SVMCV_REFINEMENT_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The same matches and sheets, each sheet as one piece with finer views.
Model refineSheets(Model model);

//! The same matches, sheets and pieces, and a seamless piece that stands for them.
Model refineSeamlessly(Model model);

/** Learns a homography, and as much bend and detail as the matches prove.
@param weights How far each match is trusted at first.
@param noise2 A guess at their variance.
@param frame That of the sources.
@param view Brings a homography, for matches that fix none or a steep one, and keeps its tolerance.
If that homography is singular too, the view stays as it is, and the result is false.
*/
bool learnFineView(const PairSpan& matches, const std::vector<float>& weights, float noise2,
                   const Frame& frame, View& view);

//! Whether the bend of a view without a mesh comes near to turning any place inside out.
bool folds(const View& view);

//! Changes a mesh as little as it can, so that on top of the view it neither folds nor tears.
void unfold(const View& view, Mesh& mesh);

} // namespace svmcv
} // namespace cv

#endif
