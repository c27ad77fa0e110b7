// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// METHOD_EUCLIDEAN and METHOD_TRANSLATION.

#include "test_precomp.hpp"

#include "support/map_scenes.hpp"

namespace opencv_test {
namespace {

const int METHODS[] = {METHOD_EUCLIDEAN, METHOD_TRANSLATION};

Mat findMatrix(int method, const Scene& scene)
{
    return findCorrespondenceViews(scene.points1, scene.points2, method)->getHomography();
}

TEST(Svmcv_Euclidean, the_scale_is_1_in_any_unit)
{
    for (const int method : METHODS)
        for (const int count : {10, 100, 2000})
            for (const float unit : {0.001f, 1.f, 7.f})
            {
                SCOPED_TRACE(cv::format("method %d, %d matches, unit %g", method, count, unit));
                Scene scene = mapScene(method, count, count, 0.5, 0.5);
                for (int i = 0; i < count; ++i)
                {
                    scene.points1[i] *= unit;
                    scene.points2[i] *= unit;
                }
                const Mat found = findMatrix(method, scene);
                ASSERT_FALSE(found.empty());
                const Matx33d H = found, toUnit = Matx33d::diag(Vec3d(unit, unit, 1));
                EXPECT_LT(mapError(Mat(toUnit.inv() * H * toUnit), scene.H, scene.size1),
                          4 / std::sqrt(count));
                EXPECT_NEAR(std::hypot(H(0, 0), H(1, 0)), 1, 1e-12);
                EXPECT_NEAR(std::hypot(H(0, 0) - H(1, 1), H(0, 1) + H(1, 0)), 0, 1e-12);
                EXPECT_TRUE(method == METHOD_EUCLIDEAN || (H(0, 0) == 1 && H(0, 1) == 0));
            }
}

TEST(Svmcv_Euclidean, the_fewest_points_give_the_matrix)
{
    for (const int method : METHODS)
    {
        const Scene scene = mapScene(method, 0, method == METHOD_EUCLIDEAN ? 2 : 1, 1, 0);
        EXPECT_LT(mapError(findMatrix(method, scene), scene.H, scene.size1), 0.01) << method;
    }
}

TEST(Svmcv_Euclidean, random_matches_give_nothing)
{
    for (const int method : METHODS)
        for (int seed = 0; seed < 20; ++seed)
            EXPECT_TRUE(findMatrix(method, randomSet(seed, seed % 2 != 0, 20 + 40 * seed)).empty())
                << method << ", seed " << seed;
}

} // namespace
} // namespace opencv_test
