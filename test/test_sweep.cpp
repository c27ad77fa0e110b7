// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "test_precomp.hpp"

#include "support/sweep.hpp"

namespace opencv_test {
namespace {

//! The seeds on which OpenCV is clearly right, and svmcv clearly wrong.
std::vector<int> lostSeeds(SweepCase (*make)(int), int seeds)
{
    std::vector<int> lost;
    for (int seed = 0; seed < seeds; ++seed)
        if (SweepResult(make(seed)).lost)
            lost.push_back(seed);
    return lost;
}

TEST(Svmcv_Sweep, at_most_three_maps_in_a_thousand_are_lost_to_opencv)
{
    const std::vector<int> lost = lostSeeds(mapCase, 1000);
    EXPECT_LE(lost.size(), 3u) << testing::PrintToString(lost);
}

TEST(Svmcv_Sweep, at_most_one_pose_in_a_hundred_is_lost_to_ransac)
{
    // The benchmark's peer, USAC_MAGSAC, is missing from an OpenCV without LAPACK or Eigen.
    std::vector<int> lost;
    for (int seed = 0; seed < 1000; ++seed)
    {
        const SweepCase sweep = poseCase(seed);
        const Ptr<CorrespondenceViews> views = solve(sweep);
        if (SweepResult::errorOfPose(sweep, views->getRotation(), views->getTranslation()) > 10 &&
            SweepResult::peerPoseError(sweep, RANSAC) < 3)
            lost.push_back(seed);
    }
    EXPECT_LE(lost.size(), 10u) << testing::PrintToString(lost);
}

} // namespace
} // namespace opencv_test
