// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// METHOD_HOMOGRAPHY, METHOD_AFFINE and METHOD_SIMILARITY.

#include "filter_checks.hpp"
#include "true_fits.hpp"

#include "support/few_matches.hpp"
#include "support/map_scenes.hpp"

namespace opencv_test {
namespace {

Outcome runMethod(int method, const Scene& scene, double threshold = 0, Entry entry = BY_POINTS)
{
    return runFilter(scene, entry, CorrespondenceViewFilter::create(method, threshold));
}

double errorOf(const Outcome& outcome, const Scene& scene)
{
    return mapError(outcome.views->getHomography(), scene.H, scene.size1);
}

TEST(Svmcv_MatrixMethods, are_as_accurate_as_their_counterparts)
{
    for (const int method : MATRIX_METHODS)
        for (const std::pair<int, double>& size :
             std::vector<std::pair<int, double>>{{8, 1}, {30, 0.5}, {300, 0.9}, {1000, 0.1}})
        {
            std::vector<double> own, theirs;
            for (int seed = 0; seed < 10; ++seed)
            {
                const Scene scene = mapScene(method, seed, size.first, size.second);
                own.push_back(errorOf(runMethod(method, scene), scene));
                theirs.push_back(mapError(openCvMap(method, scene), scene.H, scene.size1));
            }
            // Among a few right matches both are least squares, but for the odd one that either
            // drops.
            EXPECT_LT(meanOf(own), (size.first < 100 ? 1.05 : 1) * meanOf(theirs))
                << method << ", " << size.first;
        }
}

TEST(Svmcv_MatrixMethods, the_views_are_the_matrix_and_the_mask_its_inliers)
{
    for (const int method : MATRIX_METHODS)
        for (const double threshold : {0., 1.5})
            for (const Entry entry : ALL_ENTRIES)
            {
                const Scene scene = mapScene(method, entry, 500, 0.4);
                const Outcome outcome = runMethod(method, scene, threshold, entry);
                expectConsistent(scene, outcome);
                ASSERT_EQ(outcome.views->getGeometry(), GEOMETRY_PLANAR);
                EXPECT_EQ(outcome.views->getNumSheets(), 1);
                EXPECT_GT(outcome.views->getSignificance(), 100);
                const Matx33d H = outcome.views->getHomography();
                const double bound = outcome.views->getThreshold();
                EXPECT_TRUE(threshold == 0 || bound == threshold) << bound;
                std::vector<Point2f> mapped, back;
                outcome.views->transform(scene.points1, mapped);
                outcome.views->inverse()->transform(mapped, back);
                for (int i = 0; i < scene.count(); ++i)
                {
                    const Point2d target = project(H, scene.points1[i]);
                    const double error = cv::norm(target - Point2d(scene.points2[i]));
                    ASSERT_LT(cv::norm(target - Point2d(mapped[i])) +
                                  cv::norm(back[i] - scene.points1[i]),
                              0.01);
                    ASSERT_TRUE(std::abs(error - bound) < 0.01 ||
                                outcome.kept[i] == (error < bound))
                        << error;
                }
                const Matx33d product = Matx33d(outcome.views->inverse()->getHomography()) * H;
                EXPECT_LT(cv::norm(product * (1 / product(2, 2)) - Matx33d::eye()), 1e-9);
                EXPECT_EQ(H(2, 2), 1);
                EXPECT_TRUE(method == METHOD_HOMOGRAPHY || (H(2, 0) == 0 && H(2, 1) == 0));
                EXPECT_TRUE(method != METHOD_SIMILARITY ||
                            std::hypot(H(0, 0) - H(1, 1), H(0, 1) + H(1, 0)) < 1e-12);
            }
}

TEST(Svmcv_MatrixMethods, the_automatic_threshold_is_where_inliers_and_outliers_are_equally_likely)
{
    // 200 inliers with Gaussian noise of 1 px, and 300 outliers all over the image.
    const double evenOdds = std::sqrt(2 * std::log(200 / CV_2PI * STANDARD_SIZE.area() / 300));
    for (const int method : MATRIX_METHODS)
    {
        std::vector<double> thresholds(20);
        for (int seed = 0; seed < 20; ++seed)
            thresholds[seed] =
                runMethod(method, mapScene(method, seed, 500, 0.4)).views->getThreshold();
        // At three quarters of it, 0.2% of the inliers are lost.
        EXPECT_GT(meanOf(thresholds), 0.75 * evenOdds) << method;
        EXPECT_LT(meanOf(thresholds), 1.25 * evenOdds) << method;
    }
}

TEST(Svmcv_MatrixMethods, the_fewest_points_give_the_matrix_with_no_significance)
{
    for (const int method : MATRIX_METHODS)
        for (int seed = 0; seed < 20; ++seed)
        {
            const int fewest = 4 - (method - METHOD_HOMOGRAPHY);
            const Scene scene = mapScene(method, seed, fewest, 1, 0);
            const Outcome outcome = runMethod(method, scene);
            EXPECT_EQ(countKept(outcome.kept), fewest) << method << ", seed " << seed;
            EXPECT_LT(errorOf(outcome, scene), 0.1) << method << ", seed " << seed;
            EXPECT_EQ(outcome.views->getSignificance(), 0);
            EXPECT_TRUE(runMethod(method, mapScene(method, seed, fewest - 1, 1, 0)).views->empty());
        }
}

TEST(Svmcv_MatrixMethods, points_on_a_line_fix_only_a_similarity)
{
    for (const int count : {4, 9, 200})
    {
        SceneBuilder builder(count, STANDARD_SIZE, STANDARD_SIZE);
        const Sampler onLine = [](RNG& rng) { return Point2d(4, 3) * rng.uniform(0., 200.); };
        builder.addPlane(count, onLine, similarity(Point2d(), Point2d(50, 20), 0.3, 0.9), 0);
        const Scene scene = builder.finish();
        EXPECT_TRUE(runMethod(METHOD_HOMOGRAPHY, scene).views->empty()) << count;
        EXPECT_TRUE(runMethod(METHOD_AFFINE, scene).views->empty()) << count;
        EXPECT_LT(errorOf(runMethod(METHOD_SIMILARITY, scene), scene), 0.01) << count;
    }
}

TEST(Svmcv_MatrixMethods, targets_on_a_line_fix_no_map)
{
    SceneBuilder builder(0, STANDARD_SIZE, STANDARD_SIZE);
    builder.addPlane(30, evenIn(frameOf(STANDARD_SIZE)), Matx33d(1, 0, 0, 0.5, 0, 0, 0, 0, 1), 0.5);
    const Scene scene = builder.finish();
    for (const int method : MATRIX_METHODS)
        EXPECT_TRUE(runMethod(method, scene).views->empty()) << method;
}

TEST(Svmcv_MatrixMethods, copies_of_a_few_points_change_nothing)
{
    for (const int method : MATRIX_METHODS)
        for (const int count : {4, 5})
        {
            const Scene scene = mapScene(method, count, count, 1, 0.5);
            std::vector<int> rows(10 * scene.points1.size());
            for (size_t i = 0; i < rows.size(); ++i)
                rows[i] = static_cast<int>(i) % count;
            const Outcome outcome = runMethod(method, selected(scene, rows));
            EXPECT_EQ(countKept(outcome.kept), 10 * count) << method;
            EXPECT_NEAR(errorOf(outcome, scene), errorOf(runMethod(method, scene), scene), 0.01)
                << method;
        }
}

TEST(Svmcv_MatrixMethods, a_threshold_is_in_the_units_of_image_2)
{
    const Scene scene = mapScene(METHOD_HOMOGRAPHY, 0, 300, 0.7);
    const Scene tiny = withWarpedImage2(scene, warpOf(Matx33d::diag(Vec3d(1e-5, 1e-5, 1))));
    EXPECT_NEAR(countKept(runMethod(METHOD_HOMOGRAPHY, tiny, 3e-5).kept),
                countKept(runMethod(METHOD_HOMOGRAPHY, scene, 3).kept), 2);
}

TEST(Svmcv_MatrixMethods, follow_the_still_background_among_movers)
{
    PairedErrors errors;
    for (int seed = 0; seed < 20; ++seed)
    {
        const Scene scene = tripodScene(seed, 0, 3);
        const auto errorOfMap = [&](const Mat& map) {
            return mapError(map, Matx33d::eye(), scene.size1);
        };
        errors.add(errorOfMap(runMethod(METHOD_SIMILARITY, scene).views->getHomography()),
                   errorOfMap(Mat(fitLinearMap(trueInliersOf(scene), true))));
    }
    EXPECT_LE(errors.ratio(), ERROR_FACTOR);
}

TEST(Svmcv_MatrixMethods, a_narrow_strip_of_overlap_is_enough)
{
    for (const int method : MATRIX_METHODS)
    {
        SceneBuilder builder(method, STANDARD_SIZE, STANDARD_SIZE);
        builder.addPlane(20, evenIn(Rect2d(940, 200, 50, 200)), translation(Point2d(-930, 12)),
                         0.5);
        builder.addEvenClutter(300);
        const Scene scene = builder.finish();
        // Outliers hit the map once in thousands, so this allows the loss of 3 inliers of 20.
        EXPECT_GT(scoreOf(scene, runMethod(method, scene).kept).f1(), 0.9) << method;
    }
}

TEST(Svmcv_MatrixMethods, cameras_undistort_the_matrix_but_not_the_views)
{
    const Mat distortion(Matx14d(-0.2, 0.05, 0, 0), true);
    const Ptr<CorrespondenceViewFilter> filter =
        CorrespondenceViewFilter::create(METHOD_HOMOGRAPHY);
    PairedErrors errors;
    for (int seed = 0; seed < 20; ++seed)
    {
        SCOPED_TRACE(seed);
        const Scene straight = tripodScene(seed, 0.1), scene = withLens(straight, distortion);
        filter->setCameras(scene.K1, distortion, scene.K2, distortion);
        const Outcome outcome = runFilter(scene, BY_POINTS, filter);
        expectConsistent(scene, outcome);
        EXPECT_TRUE(outcome.views->getRotation().empty());
        const Mat H = outcome.views->getHomography();
        ASSERT_FALSE(H.empty());
        const Matx33d truth = Mat(scene.K2 * scene.R * scene.K1.inv());
        Scene exact = trueInliersOf(straight);
        errors.add(mapError(H, truth, scene.size1),
                   mapError(findHomography(exact.points1, exact.points2), truth, scene.size1));

        // The views approximate the homography between the lenses. Their error must vanish
        // beside the keypoints': it may be a third of the least noise of a scene, 0.3 px.
        perspectiveTransform(exact.points1, exact.points2, H);
        exact = withLens(exact, distortion);
        std::vector<Point2f> mapped;
        outcome.views->transform(exact.points1, mapped);
        EXPECT_LT(cv::norm(mapped, exact.points2) / std::sqrt(exact.count()), 0.1);
    }
    EXPECT_LE(errors.ratio(), ERROR_FACTOR);
}

TEST(Svmcv_MatrixMethods, random_matches_give_nothing)
{
    for (const int method : MATRIX_METHODS)
        for (int seed = 0; seed < 20; ++seed)
        {
            const Outcome outcome =
                runMethod(method, randomSet(seed, seed % 2 != 0, 20 + 3 * seed * seed));
            EXPECT_TRUE(outcome.views->empty() && outcome.views->getHomography().empty())
                << method << ", seed " << seed;
        }
}

} // namespace
} // namespace opencv_test
