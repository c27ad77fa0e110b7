// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TEST_MATCH_CHECKS_HPP
#define OPENCV_SVMCV_TEST_MATCH_CHECKS_HPP

#include "filter_checks.hpp"

#include "support/features.hpp"

namespace opencv_test {
namespace matching {

using Filter = Ptr<CorrespondenceViewFilter>;

struct Found
{
    Ptr<CorrespondenceViews> views;
    std::vector<DMatch> matches = {DMatch()}; // To be replaced.
    Labels labels;

    explicit Found(const Features& features,
                   const Filter& filter = CorrespondenceViewFilter::create())
    {
        views = features.match(*filter, matches);
        labels = labelsOf(*views);
        EXPECT_EQ(matches.size(), labels.size());
        EXPECT_EQ(static_cast<int>(matches.size()), countKept(labels));
        EXPECT_EQ(matches.empty(), views->empty());
    }
};

//! How many true partners of an object are among the matches.
inline int countTrue(const Scene& scene, const std::vector<DMatch>& matches, int object = RIGHT)
{
    return static_cast<int>(std::count_if(matches.begin(), matches.end(), [&](const DMatch& m) {
        return m.queryIdx == m.trainIdx && scene.labels[m.queryIdx] == object;
    }));
}

//! The largest residual of the matches that were found.
inline double largestResidual(const Scene& scene, const Found& found)
{
    Scene pairs;
    for (const DMatch& match : found.matches)
        pairs.add(scene.keypoints1[match.queryIdx], scene.keypoints2[match.trainIdx], UNDECIDED);
    return found.matches.empty() ? NAN : cv::norm(residualsOf(*found.views, pairs), NORM_INF);
}

inline void expectSame(const std::vector<DMatch>& expected, const std::vector<DMatch>& actual)
{
    ASSERT_FALSE(expected.empty());
    ASSERT_EQ(expected.size(), actual.size());
    EXPECT_EQ(0, std::memcmp(expected.data(), actual.data(), actual.size() * sizeof(DMatch)));
}

} // namespace matching
} // namespace opencv_test

#endif
