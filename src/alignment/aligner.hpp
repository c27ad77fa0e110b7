// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Aligns the kept matches on the pixels, and learns again.

#ifndef OPENCV_SVMCV_ALIGNER_HPP
#define OPENCV_SVMCV_ALIGNER_HPP

#include "../base/model.hpp"
#include "block_matching.hpp"

namespace cv {
namespace svmcv {

//! The input of the result is the model's kept matches in order, then further corners.
CV_EXPORTS Model alignModel(InputArray image1, InputArray image2, const Model& model,
                            const Settings& settings, Learner learn, InputArray mask1 = noArray(),
                            InputArray mask2 = noArray());

//! The same for a model that keeps a match, on pyramids that have a level, and by brightness alone.
Model alignPyramids(const Pyramid& pyramid1, const Pyramid& pyramid2, const Model& model,
                    const Settings& settings, Learner learn);

//! A homography between the model's working coordinates, as one between the caller's.
Matx33f inPixels(const Model& model, const Matx33f& homography);

//! A piece's homography. Its support is the number of the model's matches.
Proposal planeOf(const Model& model, int piece);

} // namespace svmcv
} // namespace cv

#endif
