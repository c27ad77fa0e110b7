// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Right matches that form no sheet are kept all the same, and errors that mislead a matrix do not.
// The true geometry keeps them all. Each bound is the share of them, or of the scenes, required.

#include "filter_checks.hpp"

#include "support/map_scenes.hpp"
#include "support/pose.hpp"
#include "support/rigid_scenes.hpp"

namespace opencv_test {
namespace {

const int SEEDS = 20;

//! The mean share of the right matches that is kept, with image 2 rotated by any angle.
double meanRecall(const std::function<Scene(int seed)>& make, int method = METHOD_SHEETS)
{
    std::vector<double> recalls;
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        const Scene scene =
            withWarpedImage2(make(seed), warpOf(similarity(Point2d(), Point2d(), seed, 1)));
        const Outcome outcome = runFilter(scene, seed % 2 ? BY_POINTS : BY_MATCHES,
                                          CorrespondenceViewFilter::create(method));
        expectConsistent(scene, outcome);
        recalls.push_back(scoreOf(scene, outcome.kept).recall());
    }
    return meanOf(recalls);
}

//! Rectified stereo, with a disparity for each match alone.
Scene foliageScene(int seed, int count, int wrong = 0)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    for (int i = 0; i < count; ++i)
    {
        const Point2d point = evenPoint(builder.rng, frameOf(STANDARD_SIZE));
        builder.addMatch(point, warpOf(translation(Point2d(-builder.rng.uniform(15., 70.), 0))),
                         0.4);
    }
    builder.addEvenClutter(wrong);
    return builder.finish();
}

//! Points picked by hand on the ground, and on a plan of it.
Scene groundScene(int seed, int count)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    const Rect2d frame = frameOf(STANDARD_SIZE);
    builder.addPlane(count, evenIn(frame), Matx33d(1, 0.9, 0, 0, 1.6, 300, 0, 0.0024, 1), 1.5);
    return builder.finish();
}

TEST(Svmcv_Scattered, stereo_of_foliage_is_kept)
{
    for (const int count : {30, 100, 2000})
        EXPECT_GT(meanRecall([=](int seed) { return foliageScene(seed, count); }), 0.98) << count;
}

TEST(Svmcv_Scattered, scattered_depths_are_kept)
{
    for (const int count : {14, 50, 1000})
        for (const int method : {METHOD_SHEETS, METHOD_RIGID})
            EXPECT_GT(meanRecall([=](int seed) { return sparseScene(seed, count); }, method), 0.95)
                << count << ", " << method;
}

TEST(Svmcv_Scattered, a_handful_of_points_is_kept)
{
    EXPECT_GT(meanRecall([](int seed) { return mapScene(METHOD_SIMILARITY, seed, 5, 1, 0.5); }),
              0.99);
    for (const int method : {METHOD_SHEETS, METHOD_HOMOGRAPHY})
    {
        EXPECT_GT(meanRecall([](int seed) { return groundScene(seed, 9); }, method), 0.97)
            << method;
        EXPECT_GT(meanRecall([](int seed) { return swapped(groundScene(seed, 9)); }, method), 0.9)
            << method;
    }
}

TEST(Svmcv_Scattered, they_are_one_sheet_without_outliers_and_without_a_fundamental_matrix)
{
    for (int seed = 0; seed < 5; ++seed)
    {
        const Scene scene = foliageScene(seed, 160, 40);
        const Outcome outcome = runFilter(scene, BY_POINTS);
        EXPECT_EQ(outcome.views->getNumSheets(), 1);
        EXPECT_EQ(outcome.views->getGeometry(), GEOMETRY_NONE);
        EXPECT_GT(scoreOf(scene, outcome.kept).f1(), 0.98);
        expectConsistent(
            scene, runFilter(scene, BY_POINTS, CorrespondenceViewFilter::create(METHOD_SHEETS, 2)));
    }
}

TEST(Svmcv_Scattered, a_limit_on_sheets_loses_none_of_them)
{
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create();
    filter->setMaxSheets(100);
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        const Scene scene = sparseScene(seed, 60);
        const Labels unlimited = runFilter(scene, BY_POINTS).labels;
        EXPECT_GT(countKept(unlimited), scene.count() / 2) << seed;
        EXPECT_EQ(runFilter(scene, BY_POINTS, filter).labels, unlimited) << seed;
    }
}

TEST(Svmcv_Scattered, a_threshold_keeps_the_flat_part_that_meets_it)
{
    int kept = 0;
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        RNG rng = seededRng(seed);
        std::vector<Point2d> sources, targets;
        for (int i = 0; i < 120; ++i)
        {
            sources.push_back(
                evenPoint(rng, i < 30 ? Rect2d(0, 0, 200, 600) : Rect2d(500, 0, 600, 600)));
            const Point2d disparity(i < 30 ? 10 : rng.uniform(60., 160.), 0);
            targets.push_back(sources[i] - disparity + gaussianStep(rng, 0.2));
        }
        std::vector<uchar> mask;
        findCorrespondenceViews(sources, targets, METHOD_SHEETS, 1, mask);
        kept += std::accumulate(mask.begin(), mask.begin() + 30, 0);
    }
    EXPECT_GE(kept, 0.9 * 30 * SEEDS);
}

TEST(Svmcv_Scattered, a_translation_along_one_line_is_kept)
{
    for (const int count : {30, 300})
    {
        SceneBuilder builder(count, STANDARD_SIZE, STANDARD_SIZE);
        builder.addPlane(
            count, [](RNG& rng) { return Point2d(4, 3) * rng.uniform(0., 200.); },
            translation(Point2d(31, 8)), 0);
        expectF1(builder.finish(), 0.99);
    }
}

TEST(Svmcv_Scattered, a_convincing_sheet_still_rejects_errors_along_its_rows)
{
    SceneBuilder builder(0, STANDARD_SIZE, STANDARD_SIZE);
    builder.addPlane(600, evenIn(frameOf(STANDARD_SIZE)), Matx33d(0.97, 0, -20, 0, 1, 0, 0, 0, 1),
                     0.3);
    for (int i = 0; i < 400; ++i)
    {
        const Point2d point = evenPoint(builder.rng, frameOf(STANDARD_SIZE));
        builder.addUnrelated(point, point - Point2d(builder.rng.uniform(65., 190.), 0));
    }
    expectF1(builder.finish(), 0.98);
}

TEST(Svmcv_Scattered, errors_that_neighbours_share_leave_the_fundamental_matrix)
{
    int found = 0;
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        // Each cell of 24 px errs as one, as in a dense matcher.
        Scene scene = courtyardScene(seed, 500, 200);
        for (int i = 0; i < scene.count(); ++i)
        {
            RNG rng = seededRng(seed + 100 * (cvFloor(scene.points1[i].x / 24) +
                                              100 * cvFloor(scene.points1[i].y / 24)));
            moveTarget(scene, i, Point2d(scene.points2[i]) + gaussianStep(rng, 3));
        }
        const Outcome outcome =
            runFilter(scene, BY_POINTS, CorrespondenceViewFilter::create(METHOD_RIGID));
        found += poseError(scene, outcome.views->getFundamentalMat(), outcome.kept) < 5;
    }
    EXPECT_GE(found, SEEDS - 1);
}

TEST(Svmcv_Scattered, an_uncorrected_lens_is_not_taken_for_depth)
{
    std::vector<double> f1s;
    int found = 0;
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        const Scene scene =
            withLens(tripodScene(seed, 0.12), Mat(Matx14d(seed % 2 ? -0.15 : 0.1, 0, 0, 0)));
        const Outcome outcome =
            runFilter(scene, BY_POINTS, CorrespondenceViewFilter::create(METHOD_RIGID));
        // The mask is the homography's inliers, and the lens takes the corners off that.
        f1s.push_back(scoreOf(scene, outcome.kept).f1());
        found += !outcome.views->getFundamentalMat().empty();
    }
    EXPECT_GT(meanOf(f1s), 0.9);
    EXPECT_LE(found, 1);
}

} // namespace
} // namespace opencv_test
