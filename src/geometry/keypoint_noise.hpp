// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_KEYPOINT_NOISE_HPP
#define OPENCV_SVMCV_KEYPOINT_NOISE_HPP

#include "../base/matches.hpp"

namespace cv {
namespace svmcv {

//! The sizes of a match's two keypoints, made positive and finite.
inline Vec2f keypointSizes(const Matches& matches, int i)
{
    const DMatch& match = matches.list[matches.row[i]];
    return Vec2f(clamped(matches.keypoints1[match.queryIdx].size, 1e-9f, 1e9f),
                 clamped(matches.keypoints2[match.trainIdx].size, 1e-9f, 1e9f));
}

//! Sets 1 / the variance of each listed match, relative to a typical one. Large keypoints are
//! placed roughly. Without sizes or deviations it is 1.
void estimatePrecisions(const Matches& matches, const std::vector<int>& list, float* precision);

} // namespace svmcv
} // namespace cv

#endif
