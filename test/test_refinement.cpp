// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"
#include "support/few_matches.hpp"
#include "support/rigid_scenes.hpp"

#include "opencv2/imgcodecs.hpp"
#include "opencv2/imgproc.hpp"

namespace opencv_test {
namespace {

TEST(Svmcv_Refine, is_within_half_a_pixel_on_waves)
{
    for (int seed = 50; seed < 54; ++seed)
    {
        const Scene scene = standardScene(seed, 2000, 0.5);
        const Views views = viewsOf(scene)->refine();
        const Registration result(*views, Overlap(scene));
        EXPECT_LT(result.error, 0.5) << seed;
        EXPECT_GT(result.validShare, 0.9) << seed;
        // The noise is larger in the pixels of image 1, by up to 1 / 0.7.
        EXPECT_LT(Registration(*views->inverse(), Overlap(scene).inverse()).error, 0.5 / 0.7)
            << seed;
    }
}

TEST(Svmcv_Refine, is_as_good_as_find_homography_on_a_plane)
{
    double own = 0, peer = 0;
    for (int seed = 50; seed < 58; ++seed)
    {
        const Scene scene = planarScene(seed, 2000, 0.5);
        const Overlap overlap(scene);
        const Registration result(*viewsOf(scene)->refine(), overlap);
        // The peer gets the right matches alone, which is the best that it can do.
        const Scene right = selectedIf(scene, [&](int i) { return scene.labels[i] == RIGHT; });
        PointVector mapped;
        perspectiveTransform(overlap.sources, mapped, findHomography(right.points1, right.points2));
        own += result.error;
        peer += overlap.errorOf(mapped, result.valid);
    }
    EXPECT_LT(own, 1.5 * peer);
}

TEST(Svmcv_Refine, exact_matches_give_an_exact_map)
{
    for (const int count : {12, 500})
    {
        const Scene scene = planarScene(1, count, 1, 0);
        EXPECT_LT(Registration(*viewsOf(scene)->refine(), Overlap(scene)).error, 0.01) << count;
    }
}

TEST(Svmcv_Refine, keeps_the_labels_and_a_bound_on_the_residuals)
{
    const Scene scene = standardScene(2, 600, 0.6);
    for (const int method : ALL_METHODS)
    {
        Outcome outcome = runFilter(scene, BY_POINTS, CorrespondenceViewFilter::create(method, 6));
        outcome.views = outcome.views->refine();
        EXPECT_EQ(outcome.labels, labelsOf(*outcome.views));
        expectConsistent(scene, outcome);
    }
}

TEST(Svmcv_Refine, sheds_the_wrong_matches_of_the_global_method)
{
    const Scene scene = standardScene(3, 1000, 0.6);
    EXPECT_LT(Registration(*viewsOf(scene, METHOD_GLOBAL)->refine(), Overlap(scene)).error, 1);
}

TEST(Svmcv_Refine, works_far_from_the_origin_and_in_any_unit)
{
    const Scene scene = standardScene(4, 1000, 0.7, 0.5);
    const Overlap overlap(scene);
    for (const Vec2d& change : {Vec2d(1, 1e7), Vec2d(0.002, -1), Vec2d(8, 0)})
    {
        const auto changed = [&](const PointVector& points) {
            Mat result;
            Mat(points).convertTo(result, CV_64F, change[0], change[1]);
            return result;
        };
        Mat mapped;
        std::vector<uchar> valid;
        findCorrespondenceViews(changed(scene.points1), changed(scene.points2))
            ->refine()
            ->transform(changed(overlap.sources), mapped, valid);
        mapped.convertTo(mapped, CV_64F, 1 / change[0], -change[1] / change[0]);
        mapped.convertTo(mapped, CV_32F);
        EXPECT_LT(overlap.errorOf(mapped, valid), 0.4) << change;
        EXPECT_GT(mean(valid)[0], 0.9) << change;
    }
}

TEST(Svmcv_Refine, keeps_the_fundamental_matrix_and_ignores_lone_matches_off_the_wall)
{
    const Scene scene = wallScene(5, 40, 0);
    const Views views = viewsOf(scene, METHOD_RIGID), refined = views->refine();
    const Mat matrix = views->getFundamentalMat();
    ASSERT_FALSE(matrix.empty());
    EXPECT_EQ(0, cv::norm(matrix.t(), views->inverse()->getFundamentalMat(), NORM_INF));
    for (const Views& same : {views, refined, views->getSheet(1)})
        EXPECT_EQ(0, cv::norm(matrix, same->getFundamentalMat(), NORM_INF));

    // The default method keeps the wall alone.
    const Views wall = viewsOf(scene)->getSheet(1)->refine();
    const Labels onWall = labelsOf(*wall);
    const PointVector points = selectedIf(scene, [&](int i) { return onWall[i] == 1; }).points1;
    PointVector expected, mapped;
    wall->transform(points, expected);
    refined->getSheet(1)->transform(points, mapped);
    EXPECT_LT(cv::norm(expected, mapped) / std::sqrt(points.size()), 0.2);
}

TEST(Svmcv_Refine, follows_a_wide_lens_without_a_tear)
{
    // With the last two seeds, the filter may give a corner a label of its own.
    for (const int seed : {0, 1, 117, 269})
    {
        const Scene scene = lensScene(seed, 2000);
        const Views views = viewsOf(scene)->refine();
        const Continuity map(*views, Rect(Point(), scene.size1));
        EXPECT_LT(map.longestStep, 1.2) << seed;
        EXPECT_GT(map.leastArea, 0.1) << seed;
        EXPECT_LT(Registration(*views, Overlap(scene)).error, 0.5) << seed;
    }
}

TEST(Svmcv_Refine, joins_the_pieces_of_a_sheet_at_their_crease)
{
    for (int seed = 0; seed < 4; ++seed)
    {
        const Scene scene = creaseScene(seed, 1000);
        const Views views = viewsOf(scene), refined = views->refine();
        ASSERT_EQ(1, views->getNumSheets()) << seed;
        EXPECT_LT(Continuity(*refined, Rect(-100, -100, 700, 600)).longestStep, 1.7) << seed;
        // The map errs less than a single match, whose noise is 0.3 px along each axis.
        EXPECT_LT(Registration(*refined, Overlap(scene)).error, 0.4) << seed;
        EXPECT_NEAR(1, refined->getSignificance() / views->getSignificance(), 1e-5);
    }
}

TEST(Svmcv_Refine, is_no_more_flexible_than_a_few_matches_prove)
{
    for (const TrueMap truth : {TRUE_SIMILARITY, TRUE_AFFINE, TRUE_HOMOGRAPHY})
    {
        for (const int count : {8, 50})
            EXPECT_LT(extrapolationRatio(count, 0, truth, 40), 1.15)
                << static_cast<int>(truth) << ", " << count;
        // In a cluster, chance now and then mimics perspective, so the mean takes many seeds.
        EXPECT_LT(extrapolationRatio(12, 1, truth, 200), 1.3) << static_cast<int>(truth);
        EXPECT_LT(extrapolationRatio(20, 2, truth, 40), 1.3) << static_cast<int>(truth);
    }
}

TEST(Svmcv_Refine, keeps_a_steep_perspective_that_a_few_matches_prove)
{
    const Rect2d frame = frameOf(STANDARD_SIZE);
    for (int seed = 0; seed < 10; ++seed)
    {
        SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
        builder.addPlane(8, evenIn(frame), perspective(builder.rng, frame, 0.75), 0.5);
        const Scene scene = builder.finish();
        const Views views =
            findCorrespondenceViews(scene.points1, scene.points2, METHOD_HOMOGRAPHY, 5);
        PointVector mapped;
        views->refine()->transform(scene.points1, mapped);
        EXPECT_LT(cv::norm(mapped, scene.points2, NORM_INF), 2) << seed;
    }
}

//! A square of 1000 px as a road that is 1880 px wide nearby, and twice `end` in the distance.
Mat roadOf(float end)
{
    return getPerspectiveTransform(
        PointVector{{0, 0}, {1000, 0}, {1000, 1000}, {0, 1000}},
        PointVector{{960 - end, 300}, {960 + end, 300}, {1900, 1000}, {20, 1000}});
}

//! From the road to the square, with 0.5 px of noise there.
Scene noisyRoad(int seed, int count, float end)
{
    const Size size(1000, 1000);
    SceneBuilder builder(seed, size, Size(1920, 1080));
    builder.addPlane(count, evenIn(frameOf(size)), Matx33d(roadOf(end)), 0);
    Scene scene = swapped(builder.finish());
    for (Point2f& point : scene.points2)
        point += Point2f(gaussianStep(builder.rng, 0.5));
    return scene;
}

double worstError(const Views& views, const PointVector& sources, const PointVector& targets)
{
    PointVector mapped;
    views->transform(sources, mapped);
    return cv::norm(mapped, targets, NORM_INF);
}

TEST(Svmcv_Refine, keeps_the_exact_map_of_a_road_in_both_directions)
{
    PointVector ground, road;
    for (const float y : {100.f, 500.f, 900.f})
        for (const float x : {100.f, 500.f, 900.f})
            ground.emplace_back(x, y);
    for (const float end : {8.f, 30.f, 80.f, 150.f})
        for (const int method : {METHOD_HOMOGRAPHY, METHOD_SHEETS})
            for (const int mode : {REFINE_SHEETS, REFINE_SEAMLESS})
            {
                SCOPED_TRACE(format("end %g, method %d, mode %d", end, method, mode));
                perspectiveTransform(ground, road, roadOf(end));
                const Views up = findCorrespondenceViews(road, ground, method)->refine(mode);
                const Views down = findCorrespondenceViews(ground, road, method)->refine(mode);
                for (const Views& views : {up, down->inverse()})
                    EXPECT_LT(worstError(views, road, ground), 0.1);
                for (const Views& views : {down, up->inverse()})
                    EXPECT_LT(worstError(views, ground, road), 0.1);
            }
}

TEST(Svmcv_Transform, follows_an_exact_homography_up_to_its_horizon)
{
    const PointVector ground = {{0, 0}, {1000, 0}, {1000, 1000}, {0, 1000}};
    for (const float end : {4.f, 8.f, 30.f})
    {
        PointVector road;
        perspectiveTransform(ground, road, roadOf(end));
        const Views up = findCorrespondenceViews(road, ground, METHOD_HOMOGRAPHY);
        const Views down = findCorrespondenceViews(ground, road, METHOD_HOMOGRAPHY);
        for (const Views& views : {up, up->refine(), down->inverse()})
            EXPECT_LT(worstError(views, road, ground), 0.1) << end;
        for (const Views& views : {down, down->refine(), up->inverse()})
            EXPECT_LT(worstError(views, ground, road), 0.1) << end;
    }
}

TEST(Svmcv_Refine, fits_a_noisy_road_as_well_as_the_views_did)
{
    for (const float end : {30.f, 80.f, 150.f})
        for (const int count : {9, 60})
            for (int seed = 0; seed < 5; ++seed)
            {
                const Scene scene = noisyRoad(seed, count, end);
                const PointVector &road = scene.points1, &ground = scene.points2;
                const Views views = findCorrespondenceViews(road, ground, METHOD_HOMOGRAPHY, 5);
                for (const int mode : {REFINE_SHEETS, REFINE_SEAMLESS})
                    EXPECT_LT(worstError(views->refine(mode), road, ground), 2.5)
                        << end << ", " << count << ", " << seed;
            }
}

TEST(Svmcv_Refine, finds_a_road_that_the_filters_views_miss)
{
    for (const float end : {8.f, 30.f})
        for (int seed = 0; seed < 20; ++seed)
        {
            const Scene road = noisyRoad(seed, 60, end);
            const Views views = viewsOf(road);
            const Labels labels = labelsOf(*views);
            ASSERT_GT(scoreOf(road, labels).recall(), 0.9) << end << ", " << seed;
            const Scene kept = selectedIf(road, [&](int i) { return labels[i] == 1; });
            const Views sheet = views->getSheet(1);
            EXPECT_LT(worstError(sheet->refine(), kept.points1, kept.points2), 3)
                << end << ", " << seed;
        }
}

TEST(Svmcv_Refine, tends_to_a_homography_far_from_the_matches)
{
    const Views views = viewsOf(parallaxScene(1, 800, 12))->refine(REFINE_SEAMLESS);
    PointVector ring, mapped, planar;
    for (int k = 0; k < 24; ++k)
        ring.push_back(Point2d(250, 200) + 2000 * Point2d(std::cos(k), std::sin(k)));
    views->transform(ring, mapped);
    perspectiveTransform(ring, planar, findHomography(ring, mapped));
    EXPECT_LT(cv::norm(mapped, planar, NORM_INF), 0.1);
}

TEST(Svmcv_Seamless, follows_both_layers_and_joins_them_without_a_fold)
{
    for (int seed = 0; seed < 4; ++seed)
    {
        const double parallax = 10 + 10 * seed;
        const Scene scene = parallaxScene(seed, 1500, parallax);
        const Views views = viewsOf(scene)->refine(REFINE_SEAMLESS);
        const PointVector points = {{230, 200}, {250, 180}, {50, 60}, {450, 350}, {250, 40}};
        PointVector mapped;
        std::vector<uchar> valid;
        views->transform(points, mapped, valid);
        EXPECT_EQ(5, countNonZero(valid)) << seed;
        for (size_t i = 0; i < points.size(); ++i)
            EXPECT_LT(cv::norm(Point2d(mapped[i]) - scene.warp(points[i])), 1) << seed << ", " << i;
        for (const Views& way : {views, views->inverse()})
        {
            const Continuity map(*way, Rect(-100, -100, 700, 600));
            EXPECT_LT(map.longestStep, 5) << seed;
            EXPECT_GT(map.leastArea, 0) << seed;
        }
    }
}

TEST(Svmcv_Seamless, never_folds_and_keeps_labels_and_a_bound_on_the_residuals)
{
    for (int seed = 0; seed < 2; ++seed)
        for (const Scene& scene :
             {discsScene(seed, 4, Size(500, 400)), moversScene(seed, 12, 40, 0.3),
              courtyardScene(seed, 600, 300), parallaxScene(seed, 300, 60)})
        {
            Outcome outcome = runFilter(scene, BY_POINTS, CorrespondenceViewFilter::create());
            outcome.views = outcome.views->refine(REFINE_SEAMLESS);
            EXPECT_EQ(outcome.labels, labelsOf(*outcome.views));
            expectConsistent(scene, outcome);
            EXPECT_GT(Continuity(*outcome.views, Rect(Point(), scene.size1)).leastArea, 0) << seed;
        }
}

TEST(Svmcv_Seamless, leaves_out_copies_in_either_image)
{
    SceneBuilder builder(1, Size(300, 200), STANDARD_SIZE);
    for (int copy = 0; copy < 3; ++copy)
        builder.addPlane(200 - 40 * copy, evenIn(Rect2d(0, 0, 300, 200)),
                         translation(Point2d(340, 250) * copy), 0.3, copy + 1);
    const Scene scene = builder.finish();
    for (const Scene& way : {scene, swapped(scene)})
    {
        const Views views = viewsOf(way)->refine(REFINE_SEAMLESS);
        ASSERT_EQ(3, views->getNumSheets());
        const PointVector points = {{20, 20}, {280, 180}, {490, 350}};
        PointVector mapped;
        std::vector<uchar> valid;
        views->transform(points, mapped, valid);
        EXPECT_LT(cv::norm(mapped, points, NORM_INF), 0.5);
        EXPECT_EQ(std::vector<uchar>({1, 1, 0}), valid);

        // A copy alone has its own map, and refining by sheets gives all of them back.
        const Scene copy = selectedIf(way, [&](int i) { return way.labels[i] == 2; });
        for (const Views& own : {views->getSheet(2), views->refine()})
            EXPECT_LT(mean(residualsOf(*own, copy))[0], 0.5);
    }
}

TEST(Svmcv_Seamless, leaves_out_a_sheet_that_only_a_fold_could_join)
{
    // The weaker of two objects lies to the right of the other in image 1, and left in image 2.
    SceneBuilder builder(2, STANDARD_SIZE, STANDARD_SIZE);
    builder.addPlane(200, evenIn(Rect2d(450, 300, 80, 80)), Matx33d::eye(), 0.3, 1);
    builder.addPlane(150, evenIn(Rect2d(850, 300, 80, 80)), translation(Point2d(-720, 300)), 0.3,
                     2);
    const Scene scene = builder.finish();
    const Views views = viewsOf(scene)->refine(REFINE_SEAMLESS);
    ASSERT_EQ(2, views->getNumSheets());
    const PointVector points = {{460, 310}, {520, 370}, {890, 340}};
    EXPECT_LT(worstError(views, points, points), 5);
}

TEST(Svmcv_Refine, unknown_mode_throws)
{
    const Views views = CorrespondenceViews::create();
    EXPECT_TRUE(views->refine(REFINE_SEAMLESS)->empty());
    for (const int mode : {-1, 2})
        expectRefusal([&] { views->refine(mode); }, {"mode", "REFINE_SEAMLESS"});
}

TEST(Svmcv_Refine, registers_a_warped_photograph)
{
    const String file = samples::findFile("starry_night.jpg", false, true);
    if (file.empty())
        throw SkipTestException("OpenCV's sample images are missing");
    Mat image1, image2, truth, map, valid;
    const Size size(480, 360);
    resize(imread(file, IMREAD_GRAYSCALE), image2, size, 0, 0, INTER_AREA);
    RNG rng = seededRng(6);
    const Point2d centre = centreOf(frameOf(size));
    const Warp warp = withWaves(rng, warpOf(similarity(centre, centre, 0.1, 0.85)), size);
    pixelsOf(size).reshape(2, size.height).copyTo(truth);
    for (Point2f& point : Mat_<Point2f>(truth))
        point = warp(point);
    remap(image2, image1, truth, noArray(), INTER_CUBIC);

    std::vector<KeyPoint> keypoints1, keypoints2;
    Mat descriptors1, descriptors2;
    SIFT::create(1000)->detectAndCompute(image1, noArray(), keypoints1, descriptors1);
    SIFT::create(1000)->detectAndCompute(image2, noArray(), keypoints2, descriptors2);
    std::vector<DMatch> matches;
    BFMatcher().match(descriptors1, descriptors2, matches);
    const Views views =
        CorrespondenceViewFilter::create()->filterMatches(keypoints1, keypoints2, matches, matches);
    views->refine()->buildMap(size, map, valid);
    EXPECT_GT(mean(valid)[0], 0.8);
    EXPECT_LT(std::sqrt(cv::norm(map, truth, NORM_L2SQR, valid) / countNonZero(valid)), 0.5);
}

} // namespace
} // namespace opencv_test
