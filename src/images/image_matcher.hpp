// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// From two images to a model that their pixels confirm.

#ifndef OPENCV_SVMCV_IMAGE_MATCHER_HPP
#define OPENCV_SVMCV_IMAGE_MATCHER_HPP

#include "../alignment/aligner.hpp"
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

//! The model is aligned, or else empty.
Model matchPyramids(const Pyramid& image1, const Pyramid& image2, const Settings& settings,
                    Learner learn);

} // namespace svmcv
} // namespace cv

#endif
