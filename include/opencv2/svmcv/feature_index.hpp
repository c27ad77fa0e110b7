// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_FEATURE_INDEX_HPP
#define OPENCV_SVMCV_FEATURE_INDEX_HPP

#include "opencv2/core.hpp"

#include <vector>

namespace cv {
namespace svmcv {

//! @addtogroup svmcv
//! @{

/** @brief The features of one image, prepared once for CorrespondenceViewFilter::match.

It owns its data and never changes, so any number of threads may share one.
*/
class CV_EXPORTS_W FeatureIndex
{
public:
    virtual ~FeatureIndex() = default;

    /** @brief Prepares the features of an image.
    @param keypoints At most MAX_MATCHES / 2.
    @param descriptors A row for each, of CV_32F or CV_8U.
    @param normType cv::NORM_L2, cv::NORM_HAMMING or cv::NORM_HAMMING2, or 0 to infer it.
    */
    CV_WRAP static Ptr<FeatureIndex> create(const std::vector<KeyPoint>& keypoints,
                                            InputArray descriptors, int normType = 0);

    /** @brief Returns the number of keypoints. */
    CV_WRAP virtual int size() const = 0;

    /** @brief Returns the norm that was given, cv::NORM_L2 for floats, or 0 if it is inferred. */
    CV_WRAP virtual int getNormType() const = 0;

    /** @brief Returns features from which create(), with getNormType(), makes an equal index.
    @param keypoints The keypoints, in their order.
    @param descriptors A row for each. Floats that are all whole numbers from 0 to 255 come as
    CV_8U.
    */
    CV_WRAP virtual void getFeatures(CV_OUT std::vector<KeyPoint>& keypoints,
                                     OutputArray descriptors) const = 0;
};

//! @}

} // namespace svmcv
} // namespace cv

#endif
