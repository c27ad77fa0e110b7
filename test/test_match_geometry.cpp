// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "match_checks.hpp"

#include "support/rigid_scenes.hpp"

namespace opencv_test {
namespace matching {
namespace {

//! Of the partners that an exact search for the nearest descriptor misses, guidance must find this
//! share. The rest have descriptors too unlike to tell from chance.
void expectGuided(const Scene& scene, const Features& features, const Found& found, double share)
{
    std::vector<DMatch> nearest;
    BFMatcher(features.normType()).match(features.descriptors1, features.descriptors2, nearest);
    const int blind = countTrue(scene, nearest), all = countTrue(scene, scene.matches());
    EXPECT_GE(countTrue(scene, found.matches), blind + share * (all - blind));
}

TEST(Svmcv_MatchGeometry, every_match_obeys_the_fundamental_matrix)
{
    for (int seed = 0; seed < 3; ++seed)
    {
        const Scene scene = courtyardScene(seed, 800, 800, 1);
        const Features features = described(scene, CV_32F, seed, 1);
        const Found found(features, CorrespondenceViewFilter::create(METHOD_RIGID));
        ASSERT_FALSE(found.views->getFundamentalMat().empty());
        const Matx33d F = found.views->getFundamentalMat();
        for (const DMatch& match : found.matches)
            ASSERT_LE(sampsonError(F, scene.points1[match.queryIdx], scene.points2[match.trainIdx]),
                      found.views->getThreshold() * 1.001);
        expectGuided(scene, features, found, 0.5);
    }
}

TEST(Svmcv_MatchGeometry, every_match_obeys_the_matrix_of_a_matrix_method)
{
    SceneBuilder builder(1, STANDARD_SIZE, STANDARD_SIZE);
    const Matx33d similarity(0.9, -0.2, 90, 0.2, 0.9, -40, 0, 0, 1);
    builder.addPlane(600, evenIn(shrunk(frameOf(STANDARD_SIZE), 100)), similarity, 0.7);
    builder.addPlane(100, evenIn(Rect2d(100, 100, 200, 200)), translation(Point2d(300, 250)), 0.7,
                     2);
    builder.addEvenClutter(500);
    const Scene scene = builder.finish();
    const Features features = described(scene, CV_8U, 1, 1);
    for (const int method : {METHOD_HOMOGRAPHY, METHOD_AFFINE, METHOD_SIMILARITY})
        for (const double threshold : {0., 2.})
        {
            SCOPED_TRACE(cv::format("method %d, %g px", method, threshold));
            const Found found(features, CorrespondenceViewFilter::create(method, threshold));
            ASSERT_FALSE(found.views->getHomography().empty());
            const Matx33d H = found.views->getHomography();
            for (const DMatch& match : found.matches)
                ASSERT_LE(cv::norm(project(H, scene.points1[match.queryIdx]) -
                                   Point2d(scene.points2[match.trainIdx])),
                          found.views->getThreshold() * 1.001);
            expectGuided(scene, features, found, 0.5);
        }
}

TEST(Svmcv_MatchGeometry, epipolar_lines_guide_where_the_depth_is_too_rough_for_a_view)
{
    // A rectified pair, of leaves: each square of 35 px has a depth of its own, and four features.
    RNG rng = seededRng(2);
    Mat1d disparities(STANDARD_SIZE / 35 + Size(1, 1));
    rng.fill(disparities, RNG::UNIFORM, -60, 60);
    SceneBuilder builder(2, STANDARD_SIZE, STANDARD_SIZE);
    for (int i = 0; i < 1500; ++i)
    {
        const Point2d point = evenPoint(rng, shrunk(frameOf(STANDARD_SIZE), 100));
        const double disparity = disparities(cvFloor(point.y / 35), cvFloor(point.x / 35));
        builder.addMatch(point, warpOf(translation(Point2d(disparity, 0))), 0.3);
    }
    const Scene scene = builder.finish();
    const Features features = described(scene, CV_32F, 2, 1.3);
    const Found found(features, CorrespondenceViewFilter::create(METHOD_RIGID));
    EXPECT_GT(countTrue(scene, found.matches), countTrue(scene, Found(features).matches));
    expectGuided(scene, features, found, 0.4);
    EXPECT_GE(countTrue(scene, found.matches), 0.97 * found.matches.size());
    EXPECT_LE(largestResidual(scene, found), found.views->getThreshold());
}

} // namespace
} // namespace matching
} // namespace opencv_test
