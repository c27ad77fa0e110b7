// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Guesses the map between two images from descriptors that are mostly matched wrongly.

#ifndef OPENCV_SVMCV_PROPOSALS_HPP
#define OPENCV_SVMCV_PROPOSALS_HPP

#include "../alignment/block_matching.hpp"
#include "scale_space.hpp"

namespace cv {
namespace svmcv {

//! The features of one image in several groups: one for each rotation or tilt that is tried.
struct FeatureGroups
{
    void add(const ScaleSpace& space, const std::vector<KeyPoint>& group);

    std::vector<KeyPoint> keypoints;
    std::vector<Matx22f> frames; //!< see ScaleSpace::frameOf()
    Mat descriptors;
    std::vector<int> ends; //!< of the groups
};

//! The affine map with the most support in each group of image 1, the best first. Descriptors
//! overlap, so their support is no evidence: only the pixels can confirm a proposal.
std::vector<Proposal> propose(const FeatureGroups& first, const FeatureGroups& second);

} // namespace svmcv
} // namespace cv

#endif
