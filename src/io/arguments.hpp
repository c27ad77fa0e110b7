// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Checks what callers pass. Each function throws with the name of the argument at fault.

#ifndef OPENCV_SVMCV_ARGUMENTS_HPP
#define OPENCV_SVMCV_ARGUMENTS_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! A list of points in any accepted layout.
PointList readPoints(InputArray points, const char* name);

//! Two lists that are equally long.
std::pair<PointList, PointList> readPointPairs(InputArray srcPoints, InputArray dstPoints);

Matches readMatches(InputArray srcPoints, InputArray dstPoints);
Matches readMatches(const KeypointList& keypoints1, const KeypointList& keypoints2,
                    const std::vector<DMatch>& list);

//! `entries` receives the matches, row after row.
Matches readMatches(const KeypointList& keypoints1, const KeypointList& keypoints2,
                    const std::vector<std::vector<DMatch>>& rows, std::vector<DMatch>& entries);

//! `number` is that of the image, for the messages.
Camera readCamera(InputArray cameraMatrix, InputArray distCoeffs, int number);

//! Returns no cameras if all four arguments are empty.
Cameras readCameras(InputArray cameraMatrix1, InputArray distCoeffs1, InputArray cameraMatrix2,
                    InputArray distCoeffs2);

//! Throws if the type of an output is fixed, as a vector's is, and is neither of the two.
void checkType(OutputArray array, const char* name, int expected, int alternative);

void checkSettings(const Settings& settings);

} // namespace svmcv
} // namespace cv

#endif
