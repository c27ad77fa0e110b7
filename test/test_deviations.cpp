// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"
#include "support/calibration.hpp"
#include "support/image_pairs.hpp"

#include <map>

namespace opencv_test {
namespace {

std::vector<float> deviationsOf(const Views& views, const PointVector& points)
{
    std::vector<float> deviations;
    views->computeDeviations(points, deviations);
    return deviations;
}

//! Saves and loads, with one key of the file renamed to an unknown one.
Views reloaded(const Views& views, const String& hiddenKey = "")
{
    FileStorage out(".yml", FileStorage::WRITE | FileStorage::MEMORY);
    views->write(out);
    String text = out.releaseAndGetString();
    if (!hiddenKey.empty())
        text.insert(text.find(hiddenKey), "x");
    const Views copy = CorrespondenceViews::create();
    copy->read(FileStorage(text, FileStorage::READ | FileStorage::MEMORY).root());
    return copy;
}

TEST(Svmcv_Calibration, true_errors_are_about_the_predicted_ones)
{
    std::map<std::string, Calibration> results;
    for (const CalibrationKind& kind : calibrationKinds())
        for (int seed = 0; seed < kind.seeds; ++seed)
            kind.add(seed, results[kind.result]);
    EXPECT_EQ(4u, results.size());
    for (const auto& result : results)
    {
        ASSERT_FALSE(result.second.ratios.empty()) << result.first;
        EXPECT_GE(result.second.shareWithinTwice(), 0.9) << result.first;
        EXPECT_GE(result.second.median(), 0.5) << result.first;
    }
}

//! The squared Mahalanobis distance of a pose from the true one.
double surpriseOf(const Views& views, const Mat& R, const Mat& t)
{
    Mat error;
    Rodrigues(Mat(views->getRotation() * R.t()), error);
    error.push_back(Mat(views->getTranslation() - t / cv::norm(t)));
    const Mat covariance = views->getPoseCovariance();
    Mat along = Mat::zeros(3, 1, CV_64F);
    along.push_back(views->getTranslation());
    return error.dot((covariance + along * along.t()).inv() * error);
}

TEST(Svmcv_PoseCovariance, has_the_shape_of_the_errors_in_both_directions)
{
    const int seeds = 40;
    Vec2d mean;
    for (int seed = 0; seed < seeds; ++seed)
    {
        const Scene scene = sparseScene(seed, 100);
        const Views views = runWithCameras(scene, BY_POINTS).views;
        mean[0] += surpriseOf(views, scene.R, scene.t) / seeds;
        mean[1] += surpriseOf(views->inverse(), scene.R.t(), -scene.R.t() * scene.t) / seeds;
    }
    // Chi-squared with five degrees of freedom.
    EXPECT_GT(mean[0], 5 / 2.);
    EXPECT_LT(mean[0], 5 * 2.);
    EXPECT_NEAR(mean[1], mean[0], 0.05 * mean[0]);
}

TEST(Svmcv_PoseCovariance, the_translation_has_rank_two)
{
    for (const Scene& scene : {courtyardScene(1), wallScene(1, 0, 0)})
    {
        const Views forward = runWithCameras(scene).views;
        for (const Views& views : {forward, forward->inverse()})
        {
            const Mat covariance = views->getPoseCovariance(), block = covariance(Rect(3, 3, 3, 3));
            EXPECT_EQ(0, cv::norm(covariance, covariance.t()));
            Vec3d values;
            eigen(block, values);
            EXPECT_GT(values[1], 1e-9 * values[0]);
            EXPECT_LT(cv::norm(block * views->getTranslation()), 1e-12 * values[0]);
        }
    }
}

TEST(Svmcv_PoseCovariance, a_rotation_leaves_the_translation_unknown)
{
    const Views forward = runWithCameras(tripodScene(1, 0.15)).views;
    for (const Views& views : {forward, forward->inverse(), reloaded(forward)})
    {
        const Mat covariance = views->getPoseCovariance();
        EXPECT_EQ(3, countNonZero(covariance.diag().rowRange(3, 6) > DBL_MAX));
        EXPECT_EQ(33, countNonZero(cv::abs(covariance) < 1));
    }
    EXPECT_TRUE(viewsOf(courtyardScene(1), METHOD_RIGID)->getPoseCovariance().empty());
}

TEST(Svmcv_PoseCovariance, covers_the_second_pose_of_a_plane)
{
    int ambiguous = 0;
    for (int seed = 0; seed < 10; ++seed)
    {
        Scene scene = wallScene(seed, 0, 0);
        const Point2f centre = centreOf(frameOf(scene.size1));
        scene = selectedIf(scene, [&](int i) { return cv::norm(scene.points1[i] - centre) < 200; });
        const Views views = runWithCameras(scene).views;
        std::vector<Mat> rotations, translations;
        views->getPoses(rotations, translations);
        if (translations.size() < 2)
            continue;
        ++ambiguous;
        EXPECT_GT(2 * poseDeviations(*views)[1],
                  degreesOfCosine(translations[0].dot(translations[1])));
    }
    EXPECT_GT(ambiguous, 0);
}

TEST(Svmcv_PoseCovariance, grows_as_the_parallax_shrinks)
{
    double last = 0;
    for (const double baseline : {1., 0.1, 0.001})
    {
        RigidBuilder builder(1);
        builder.placeCamera(Vec3d(baseline, 0, 0), Vec3d(0, 0.02, 0));
        builder.addPanel(Vec3d(0, 0, 20), Vec3d(), 1e3);
        builder.addLonePoints(200, 0.25, 1);
        const double deviation = poseDeviations(*runWithCameras(builder.finish(0)).views)[1];
        EXPECT_GT(deviation, 5 * last) << baseline;
        last = deviation;
    }
}

TEST(Svmcv_Deviations, grow_with_the_distance_from_the_matches)
{
    const PointVector points = {{500, 375}, {1200, 375}, {2000, 375}};
    for (const Views& views :
         {viewsOf(standardScene(1, 1000, 0.5)), viewsOf(standardScene(1, 1000, 0.5))->refine(),
          viewsOf(mapScene(METHOD_AFFINE, 1, 200, 0.5), METHOD_AFFINE)})
    {
        const std::vector<float> deviations = deviationsOf(views, points);
        EXPECT_GT(deviations[1], deviations[0]);
        EXPECT_GT(deviations[2], deviations[1]);
    }
}

TEST(Svmcv_Deviations, of_many_points_are_those_of_few)
{
    const Views views = viewsOf(standardScene(1, 1000, 0.5));
    PointVector points;
    RNG rng = seededRng(1);
    for (int i = 0; i < 30000; ++i)
        points.push_back(evenPoint(rng, frameOf(STANDARD_SIZE)));
    const std::vector<float> many = deviationsOf(views, points);
    points.resize(500);
    const std::vector<float> few = deviationsOf(views, points);
    for (size_t i = 0; i < few.size(); ++i)
        ASSERT_NEAR(many[i], few[i], 0.1 * few[i]) << i;
}

TEST(Svmcv_Deviations, of_a_rough_view_include_the_scatter_of_the_depths)
{
    const Scene all = foliageScene(1, 400);
    const Views views = viewsOf(selectedIf(all, [](int i) { return i % 2 == 0; }));
    PointVector mapped;
    views->transform(all.points1, mapped);
    const double error = cv::norm(mapped, all.points2),
                 predicted = cv::norm(deviationsOf(views, all.points1));
    EXPECT_LT(error, 2 * predicted);
    EXPECT_GT(error, predicted / 2);
}

TEST(Svmcv_Deviations, of_a_translation_are_those_of_a_mean)
{
    const int count = 800;
    SceneBuilder builder(1, STANDARD_SIZE, STANDARD_SIZE);
    builder.addPlane(count, evenIn(frameOf(STANDARD_SIZE)), translation(Point2d(30, 5)), 2);
    const double truth = 2 * std::sqrt(2. / count);
    for (const float deviation :
         deviationsOf(viewsOf(builder.finish(), METHOD_TRANSLATION), {{0, 0}, {5000, 0}}))
        EXPECT_NEAR(deviation, truth, 0.1 * truth);
}

TEST(Svmcv_Deviations, are_infinite_without_evidence_and_never_nan)
{
    const PointVector points = {{NAN, 0}, {100, 100}, {1e30f, -1e30f}};
    EXPECT_EQ(std::vector<float>(3, HUGE_VALF),
              deviationsOf(CorrespondenceViews::create(), points));
    for (const Scene& scene :
         {moversScene(1, 5, 30), clumpScene(1, 50), foliageScene(1, 100), planarScene(1, 5, 1, 0)})
        for (const int method : ALL_METHODS)
        {
            const Views views = viewsOf(scene, method);
            for (const Views& each : {views, views->inverse(), views->refine(REFINE_SEAMLESS)})
            {
                const std::vector<float> deviations = deviationsOf(each, points);
                EXPECT_EQ(HUGE_VALF, deviations[0]);
                EXPECT_EQ(each->empty(), std::isinf(deviations[1])) << method;
                EXPECT_TRUE(deviations[1] > 0 && deviations[2] > 0) << method;
                EXPECT_TRUE(deviationsOf(each, {}).empty());
            }
        }
}

TEST(Svmcv_Deviations, are_saved_and_older_files_do_not_know_them)
{
    const Scene scene = courtyardScene(1, 200, 200);
    const Views views = runWithCameras(scene).views, loaded = reloaded(views);
    EXPECT_EQ(deviationsOf(views, scene.points1), deviationsOf(loaded, scene.points1));
    for (const Views& same : {loaded, views->getSheet(views->getNumSheets()), views->refine()})
        EXPECT_EQ(0, cv::norm(views->getPoseCovariance(), same->getPoseCovariance()));

    const Views old = reloaded(views, "aligned");
    for (const Views& each : {old, old->getSheet(1), old->inverse(), reloaded(old)})
    {
        EXPECT_TRUE(each->getPoseCovariance().empty() && !each->getRotation().empty());
        EXPECT_EQ(HUGE_VALF, deviationsOf(each, {{100, 100}})[0]);
        EXPECT_FALSE(each->isAligned());
    }
    expectRefusal([&] { reloaded(views, "covariance"); }, {"covariance"});
}

TEST(Svmcv_IsAligned, holds_only_where_the_pixels_confirm_the_views)
{
    const Size size(320, 240);
    const WarpedImages pair(texturedImage(1, size), warpOf(translation(Point2d(7.3, -4.6))), size);
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create();
    const Views rough = pair.roughViews(100, 0.5),
                views = filter->align(pair.image1, pair.image2, rough);
    EXPECT_FALSE(rough->isAligned());
    for (const Views& each :
         {views, views->getSheet(1), views->inverse(), views->refine(), reloaded(views)})
        EXPECT_TRUE(each->isAligned());
    EXPECT_FALSE(filter->align(pair.image1, texturedImage(2, size), views)->isAligned());
}

} // namespace
} // namespace opencv_test
