// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The keypoints and descriptors of one image, checked and ready for any partner.

#ifndef OPENCV_SVMCV_FEATURE_SET_HPP
#define OPENCV_SVMCV_FEATURE_SET_HPP

#include "../base/point_list.hpp"
#include "byte_statistics.hpp"

#include <array>

namespace cv {
namespace svmcv {

//! One for image 1 and one for image 2.
template <typename T>
using Both = std::array<T, 2>;

//! A feature's number is its row in the caller's lists.
struct FeatureSet
{
    KeypointList keypoints;

    //! CV_8U or CV_32F, and maybe the caller's own. Floats that are all whole numbers from 0 to
    //! 255, as SIFT's are, become bytes.
    Mat descriptors;
    int givenType = CV_8U;

    int normType = 0;          //!< 0 if it is left to the statistics
    ByteStatistics statistics; //!< of bytes without a norm

    std::vector<int> usable; //!< the features whose place and descriptor are finite, in order

    int size() const { return static_cast<int>(keypoints.size()); }
};

//! Throws unless there is one descriptor for each keypoint, of a type that suits the norm. In its
//! messages `suffix` follows the arguments' names. The result refers to the arguments.
FeatureSet makeFeatureSet(const KeypointList& keypoints, InputArray descriptors, int normType,
                          const char* suffix);

} // namespace svmcv
} // namespace cv

#endif
