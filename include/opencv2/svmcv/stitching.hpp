// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_STITCHING_HPP
#define OPENCV_SVMCV_STITCHING_HPP

#include "opencv2/opencv_modules.hpp"
#include "opencv2/svmcv/filter.hpp"

#ifdef HAVE_OPENCV_STITCHING

#include "opencv2/stitching/detail/matchers.hpp"

namespace cv {
namespace svmcv {

//! @addtogroup svmcv
//! @{

/** @brief Creates a matcher for cv::Stitcher::setFeaturesMatcher.

It exists where OpenCV has the stitching module, and `opencv2/svmcv.hpp` does not include it. Any
number of threads may share it.
@param method #METHOD_HOMOGRAPHY for cv::Stitcher::PANORAMA, in the place of
cv::detail::BestOf2NearestMatcher. #METHOD_SIMILARITY for cv::Stitcher::SCANS, or #METHOD_AFFINE
with cv::detail::BundleAdjusterAffine, in the place of cv::detail::AffineBestOf2NearestMatcher.
#METHOD_EUCLIDEAN and #METHOD_TRANSLATION serve scans at one scale.
*/
CV_EXPORTS_W Ptr<detail::FeaturesMatcher> createStitchingMatcher(int method = METHOD_HOMOGRAPHY);

//! @}

} // namespace svmcv
} // namespace cv

#endif

#endif
