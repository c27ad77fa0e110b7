// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_CHANNEL_FEATURES_HPP
#define OPENCV_SVMCV_CHANNEL_FEATURES_HPP

#include "opencv2/core.hpp"

#if CV_VERSION_MAJOR < 5
#include "opencv2/features2d.hpp"
#else
#include "opencv2/features.hpp"
#endif

namespace cv {
namespace svmcv {

//! @addtogroup svmcv
//! @{

/** @brief Blobs at all scales, described by channels of oriented gradients.

A fast feature for wherever a cv::Feature2D serves. A descriptor is 128 bytes (CV_8U), to be
compared by cv::NORM_L2. Images are grey or colour, of 8 or 16 bits or float. Pixels that are masked
or not finite are not used. Given keypoints are described by their place, size and angle, and those
outside the image are removed. Any number of threads may share an instance.
*/
class CV_EXPORTS_W ChannelFeatures : public Feature2D
{
public:
    /** @brief Creates the detector and descriptor.
    @param maxFeatures The most keypoints in an image, at least 1.
    */
    CV_WRAP static Ptr<ChannelFeatures> create(int maxFeatures = 4000);
};

//! @}

} // namespace svmcv
} // namespace cv

#endif
