// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The filter's calls for keypoints whose places may be in double precision, which cv::KeyPoint
// cannot hold. The Python package uses them for arrays.

#ifndef OPENCV_SVMCV_SRC_FILTER_HPP
#define OPENCV_SVMCV_SRC_FILTER_HPP

#include "base/point_list.hpp"

namespace cv {
namespace svmcv {

//! Every CorrespondenceViewFilter is one.
class CV_EXPORTS PreciseFilter : public CorrespondenceViewFilter
{
public:
    virtual Ptr<CorrespondenceViews> filterList(const KeypointList& keypoints1,
                                                const KeypointList& keypoints2,
                                                const std::vector<DMatch>& matches,
                                                std::vector<DMatch>& inliers) const = 0;

    virtual Ptr<CorrespondenceViews> filterRows(const KeypointList& keypoints1,
                                                const KeypointList& keypoints2,
                                                const std::vector<std::vector<DMatch>>& matches,
                                                std::vector<DMatch>& inliers) const = 0;

    virtual Ptr<CorrespondenceViews> matchLists(const KeypointList& keypoints1,
                                                InputArray descriptors1,
                                                const KeypointList& keypoints2,
                                                InputArray descriptors2,
                                                std::vector<DMatch>& matches) const = 0;
};

} // namespace svmcv
} // namespace cv

#endif
