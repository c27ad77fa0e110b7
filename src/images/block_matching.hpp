// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Confirms and refines a homography on the channels, whatever the sign of the contrast.

#ifndef OPENCV_SVMCV_BLOCK_MATCHING_HPP
#define OPENCV_SVMCV_BLOCK_MATCHING_HPP

#include "../base/pairs.hpp"
#include "proposals.hpp"

namespace cv {
namespace svmcv {

struct BlockMatches
{
    Proposal refined;                      //!< its support is the significance of the blocks
    std::vector<Point2f> sources, targets; //!< of the blocks that agree with it
    float tolerance;                       //!< within which they do, in the pixels of image 2
};

//! Warps a region of image 1 and its part of image 2 into one frame of at most `area` pixels, and
//! seeks each block of the first in the second.
BlockMatches matchBlocks(const Pyramid& image1, const Pyramid& image2, const Proposal& proposal,
                         const Rect2f& region, float area);

//! Reweighted least squares from `map` on, with Tukey's weights, whose scale shrinks from `first`
//! to `last`. Returns the sum of the last weights, or 0 if the fit collapsed.
float fitRobustly(const PairSpan& pairs, float first, float last, float perspective, Matx33f& map);

} // namespace svmcv
} // namespace cv

#endif
