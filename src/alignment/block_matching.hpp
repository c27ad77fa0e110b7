// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Confirms and refines a map on the channels, whatever the sign of the contrast.

#ifndef OPENCV_SVMCV_BLOCK_MATCHING_HPP
#define OPENCV_SVMCV_BLOCK_MATCHING_HPP

#include "../base/homography.hpp"
#include "pyramid.hpp"

namespace cv {
namespace svmcv {

struct Proposal
{
    Matx33f homography; //!< from image 1 to image 2
    Point2f centre;     //!< of the part of image 1 in which it is known to hold
    float support;      //!< about the number of matches that agree

    Matx22f shape() const { return jacobian(homography, centre); }
};

//! By how much a view departs from its homography in image 2, at a point of image 1.
using Bend = std::function<Point2f(const Point2f&)>;

struct BlockMatches
{
    Proposal refined;                      //!< its support is the significance of the blocks
    std::vector<Point2f> sources, targets; //!< of the blocks that agree with it
};

//! Warps a region of image 1 and its part of image 2 into one frame of at most `area` pixels, and
//! seeks each block of the first in the second.
BlockMatches matchBlocks(const Pyramid& image1, const Pyramid& image2, const Proposal& proposal,
                         const Rect2f& region, float area, const Bend& bend = Bend());

//! The same in ever finer frames. It has no blocks unless they confirm the proposal.
BlockMatches refineOnBlocks(const Pyramid& image1, const Pyramid& image2, const Proposal& proposal,
                            const Rect2f& region, const Bend& bend = Bend());

//! Reweighted least squares from `map` on, with Tukey's weights, whose scale shrinks from `first`
//! to `last`. Returns the sum of the last weights, or 0 if the fit collapsed.
float fitRobustly(const PairSpan& pairs, float first, float last, float perspective, Matx33f& map);

} // namespace svmcv
} // namespace cv

#endif
