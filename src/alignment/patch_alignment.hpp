// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Aligns the patch around one match, at one scale.

#ifndef OPENCV_SVMCV_PATCH_ALIGNMENT_HPP
#define OPENCV_SVMCV_PATCH_ALIGNMENT_HPP

#include "pyramid.hpp"
#include "track.hpp"

namespace cv {
namespace svmcv {

//! Samples lie 2^octave pixels apart in the coarser image. The result has an outcome, and is
//! otherwise `start` unless it is aligned. Both pyramids have a level.
Track alignPatch(const PatchKernels& kernel, const Pyramid& image1, const Pyramid& image2,
                 const Track& start, int octave);

} // namespace svmcv
} // namespace cv

#endif
