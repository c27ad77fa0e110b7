// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Every keypoint's true partner is known, so each bound is the share of them that is required.

#include "match_checks.hpp"

#include "opencv2/imgcodecs.hpp"

#include <set>

namespace opencv_test {
namespace matching {
namespace {

const Rect2d FRAME = frameOf(STANDARD_SIZE);

//! A still background, a mover of 60 px with 20 matches, and 1,000 lone keypoints.
Scene sceneWithMover(int seed, int still = 1000)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    const Rect2d mover = boxAround(evenPoint(builder.rng, shrunk(FRAME, 250)), 60, 60);
    const Sampler around =
        avoiding(evenIn(FRAME), [&](const Point2d& point) { return mover.contains(point); });
    builder.addPlane(still, around, translation(Point2d(3, 2)), 0.5);
    builder.addPlane(20, evenIn(mover), translation(randomStep(builder.rng, 150, 200)), 0.5, 2);
    builder.addEvenClutter(1000);
    return builder.finish();
}

//! The parameter is the type of the descriptors.
using Svmcv_Match = testing::TestWithParam<int>;

TEST_P(Svmcv_Match, finds_partners_that_are_not_the_nearest_descriptor)
{
    for (int seed = 0; seed < 2; ++seed)
    {
        const Scene scene = standardScene(seed, 1500, 0.6);
        const Features features = described(scene, GetParam(), seed, 1);
        std::vector<DMatch> full;
        CorrespondenceViewFilter::create()->filterKnnMatches(scene.keypoints1, scene.keypoints2,
                                                             features.fullSearch(), full);
        const Found found(features);
        EXPECT_GT(countTrue(scene, found.matches), countTrue(scene, full));
        EXPECT_GE(countTrue(scene, found.matches), 0.97 * found.matches.size());
    }
}

TEST_P(Svmcv_Match, follows_a_curved_surface_where_its_view_is_coarse)
{
    const Scene scene = standardScene(1, 4000, 0.6);
    const Found found(described(scene, GetParam(), 1, 0.3));
    EXPECT_GE(countTrue(scene, found.matches), 0.98 * scene.countRight());
    EXPECT_GE(countTrue(scene, found.matches), 0.97 * found.matches.size());
}

TEST_P(Svmcv_Match, gives_true_distances_in_the_order_of_image_1)
{
    const Features features = described(standardScene(2, 600, 0.5), GetParam(), 2);
    const Found found(features);
    ASSERT_GE(found.matches.size(), 285u);
    int previous = -1;
    for (const DMatch& match : found.matches)
    {
        const double distance =
            cv::norm(features.descriptors1.row(match.queryIdx),
                     features.descriptors2.row(match.trainIdx), features.normType());
        EXPECT_NEAR(distance, match.distance, 1e-5 * distance);
        EXPECT_LE(previous, match.queryIdx);
        previous = match.queryIdx;
    }
}

TEST_P(Svmcv_Match, nearness_to_the_prediction_proves_nothing)
{
    // Every keypoint has one at its predicted place, but in a window the descriptors are unrelated.
    Scene scene = planarScene(3, 2000, 1);
    const Rect2d window = boxAround(centreOf(FRAME), 400, 400);
    for (int i = 0; i < scene.count(); ++i)
        scene.labels[i] = window.contains(scene.points1[i]) ? WRONG : RIGHT;
    const Found found(described(scene, GetParam(), 3));
    EXPECT_GE(countTrue(scene, found.matches), 0.97 * scene.countRight());
    EXPECT_LE(countTrue(scene, found.matches, WRONG), 0.02 * (scene.count() - scene.countRight()));
}

TEST_P(Svmcv_Match, unrelated_features_give_empty_views_with_every_method)
{
    for (int seed = 0; seed < 12; ++seed)
    {
        const Features features = described(randomSet(seed, seed % 2, 500), GetParam(), seed);
        for (const int method : ALL_METHODS)
            EXPECT_TRUE(Found(features, CorrespondenceViewFilter::create(method)).matches.empty())
                << "method " << method << ", seed " << seed;
    }
}

TEST_P(Svmcv_Match, counts_a_corner_on_several_levels_once)
{
    for (int seed = 0; seed < 5; ++seed)
    {
        SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
        for (const Point2d& corner : cornersOf(Rect2d(300, 300, 25, 25)))
            builder.addPlane(6, evenIn(boxAround(corner, 5, 5)), translation(Point2d(90, 40)), 0.3);
        builder.addEvenClutter(500);
        EXPECT_TRUE(Found(described(builder.finish(), GetParam(), seed)).matches.empty()) << seed;
    }
}

TEST(Svmcv_MatchEvidence, needs_some_descriptors_that_are_clearly_alike)
{
    // Unit vectors of 64 entries are 1.41 apart, and the fourth nearest of 500 about 1.2.
    Features features = described(planarScene(0, 500, 1), CV_32F, 0);
    for (const double distance : {0.7, 1.1})
    {
        RNG rng = seededRng(0);
        Mat1f first(static_cast<int>(features.keypoints1.size()), 64), second(first.size());
        rng.fill(first, RNG::NORMAL, 0, 1);
        rng.fill(second, RNG::NORMAL, 0, 1);
        const double angle = 2 * std::asin(distance / 2);
        for (int i = 0; i < first.rows; ++i)
        {
            Mat own = first.row(i), other = second.row(i);
            normalize(own, own);
            normalize(other - own.dot(other) * own, other);
            addWeighted(own, std::cos(angle), other, std::sin(angle), 0, other);
        }
        features.descriptors1 = first;
        features.descriptors2 = second;
        EXPECT_EQ(Found(features).matches.empty(), distance > 1);
    }
}

TEST_P(Svmcv_Match, finds_a_small_mover)
{
    for (int seed = 0; seed < 3; ++seed)
    {
        const Scene scene = sceneWithMover(seed);
        const Found found(described(scene, GetParam(), seed));
        EXPECT_GE(countTrue(scene, found.matches), 970) << seed;
        EXPECT_GE(countTrue(scene, found.matches, 2), 18) << seed;
        EXPECT_EQ(2, found.views->getNumSheets()) << seed;
    }
}

TEST_P(Svmcv_Match, finds_a_small_object_in_unrelated_images)
{
    SceneBuilder builder(4, STANDARD_SIZE, STANDARD_SIZE);
    const Rect2d box(700, 100, 90, 90);
    builder.addPlane(20, evenIn(box), randomHomography(builder.rng, box, {200, 500}, 1, 0), 0.5);
    builder.addEvenClutter(1500);
    const Scene scene = builder.finish();
    EXPECT_GE(countTrue(scene, Found(described(scene, GetParam(), 4)).matches), 18);
}

TEST_P(Svmcv_Match, finds_a_second_copy_that_is_never_the_nearest_descriptor)
{
    const int count = 300;
    const Scene scene = planarScene(5, count, 1, 0.5, Size(400, 300));
    Features features = described(scene, GetParam(), 5, 0.1);
    features.descriptors2.push_back(described(scene, GetParam(), 5, 0.5).descriptors2);
    for (const KeyPoint& keypoint : scene.keypoints2)
        features.keypoints2.push_back(warped(keypoint, warpOf(translation(Point2d(700, 0)))));
    const Found found(features);
    ASSERT_EQ(2, found.views->getNumSheets());
    std::set<int> sheets[2];
    int partners[2] = {};
    for (size_t i = 0; i < found.matches.size(); ++i)
    {
        const DMatch& match = found.matches[i];
        partners[match.trainIdx / count] += match.trainIdx % count == match.queryIdx;
        sheets[match.trainIdx / count].insert(found.labels[i]);
    }
    for (int copy = 0; copy < 2; ++copy)
    {
        EXPECT_GE(partners[copy], 0.95 * count);
        EXPECT_EQ(1u, sheets[copy].size());
    }
}

TEST_P(Svmcv_Match, finds_more_copies_than_a_shortlist_holds)
{
    // The first copy is the template itself, so no other is ever the nearest descriptor.
    const int count = 120, copies = 9;
    const Scene scene = planarScene(21, count, 1, 0.5, Size(200, 150));
    Features features = described(scene, GetParam(), 21, 0);
    for (int copy = 1; copy < copies; ++copy)
    {
        features.descriptors2.push_back(
            described(scene, GetParam(), 21, 0.2 + 0.03 * copy).descriptors2);
        const Point2d offset = Point2d(Point(copy % 3, copy / 3)) * 400;
        for (const KeyPoint& keypoint : scene.keypoints2)
            features.keypoints2.push_back(warped(keypoint, warpOf(translation(offset))));
    }
    const Found found(features);
    EXPECT_EQ(copies, found.views->getNumSheets());
    int partners = 0;
    for (const DMatch& match : found.matches)
        partners += match.trainIdx % count == match.queryIdx;
    EXPECT_GE(partners, 0.95 * count * copies);
}

TEST_P(Svmcv_Match, is_one_to_one_where_a_detector_fires_twice)
{
    const Scene scene = planarScene(22, 400, 1, 0.5);
    for (const bool inImage1 : {true, false})
    {
        Features features = described(scene, GetParam(), 22, 0.2);
        std::vector<KeyPoint>& keypoints = inImage1 ? features.keypoints1 : features.keypoints2;
        for (KeyPoint keypoint : inImage1 ? scene.keypoints1 : scene.keypoints2)
        {
            keypoint.pt.x += 0.7f;
            keypoints.push_back(keypoint);
        }
        (inImage1 ? features.descriptors1 : features.descriptors2)
            .push_back(described(scene, GetParam(), 22, 0.3).descriptors2);
        const Found found(features);
        std::set<int> sources, targets;
        for (const DMatch& match : found.matches)
        {
            EXPECT_TRUE(sources.insert(match.queryIdx).second);
            EXPECT_TRUE(targets.insert(match.trainIdx).second);
        }
        EXPECT_GE(found.matches.size(), 390u);
    }
}

TEST_P(Svmcv_Match, clear_descriptors_admit_no_unrelated_one_among_them)
{
    // A tenth of the keypoints lie where the view predicts, but show something else.
    Scene scene = planarScene(23, 1000, 1, 0.3);
    for (int i = 0; i < scene.count(); i += 10)
        scene.labels[i] = WRONG;
    const Found found(described(scene, GetParam(), 23, 0.2));
    EXPECT_GE(countTrue(scene, found.matches), 890);
    EXPECT_LE(countTrue(scene, found.matches, WRONG), 1);
}

TEST_P(Svmcv_Match, a_repeated_pattern_is_not_matched_one_period_off)
{
    // Four windows look alike, and each image misses a third of their keypoints.
    const Scene window = planarScene(17, 300, 1, 0, Size(200, 300));
    std::vector<Mat> looks;
    for (const double change : {0.2, 0.3, 0.4, 0.5})
        looks.push_back(described(window, GetParam(), 17, change).descriptors2);
    const Point2f offset(30, 20);
    RNG rng = seededRng(17);
    Features features;
    int partners = 0;
    for (int i = 0; i < 4 * window.count(); ++i)
    {
        const int row = i / 4;
        KeyPoint keypoint = window.keypoints1[row];
        keypoint.pt.x += static_cast<float>(i % 4 * 200);
        const Mat look = looks[i % 4].row(row);
        const bool inImage1 = rng.uniform(0, 3) > 0;
        if (inImage1)
        {
            features.keypoints1.push_back(keypoint);
            features.descriptors1.push_back(look);
        }
        keypoint.pt += offset + Point2f(gaussianStep(rng, 0.5));
        if (rng.uniform(0, 3) > 0)
        {
            features.keypoints2.push_back(keypoint);
            features.descriptors2.push_back(look);
            partners += inImage1;
        }
    }
    const Found found(features);
    int right = 0;
    for (const DMatch& match : found.matches)
        right += cv::norm(features.keypoints1[match.queryIdx].pt + offset -
                          features.keypoints2[match.trainIdx].pt) < 3;
    EXPECT_GE(right, 0.9 * partners);
    EXPECT_GE(right, 0.97 * found.matches.size());
}

TEST_P(Svmcv_Match, repeats_exactly_with_any_number_of_threads)
{
    const int threads = getNumThreads();
    for (const double rightShare : {0.5, 0.05})
    {
        const Features features = described(standardScene(6, 1500, rightShare), GetParam(), 6);
        setNumThreads(1);
        const Found serial(features);
        setNumThreads(3);
        const Found parallel(features);
        expectSame(serial.matches, parallel.matches);
        EXPECT_EQ(serial.labels, parallel.labels);
    }
    setNumThreads(threads);
}

TEST_P(Svmcv_Match, takes_columns_of_a_wider_matrix_and_umat)
{
    Features features = described(standardScene(7, 400, 0.5), GetParam(), 7);
    const Found expected(features);
    std::vector<DMatch> matches;
    UMat first, second;
    features.descriptors1.copyTo(first);
    features.descriptors2.copyTo(second);
    CorrespondenceViewFilter::create()->match(features.keypoints1, first, features.keypoints2,
                                              second, matches);
    expectSame(expected.matches, matches);

    Mat wide;
    hconcat(std::vector<Mat>{features.descriptors1.col(0), features.descriptors2}, wide);
    features.descriptors2 = wide.colRange(1, wide.cols);
    expectSame(expected.matches, Found(features).matches);
}

TEST_P(Svmcv_Match, too_few_features_give_empty_views)
{
    const Features all = described(planarScene(8, 100, 1), GetParam(), 8);
    EXPECT_TRUE(Found(Features()).matches.empty());
    for (int count = 0; count < MIN_MATCHES; ++count)
    {
        Features features = all;
        features.keypoints2.resize(count);
        features.descriptors2 = count > 0 ? all.descriptors2.rowRange(0, count) : Mat();
        EXPECT_TRUE(Found(features).matches.empty());
    }
}

TEST_P(Svmcv_Match, matches_a_dozen_features)
{
    const Scene scene = planarScene(9, 12, 1, 0.3);
    EXPECT_EQ(12, countTrue(scene, Found(described(scene, GetParam(), 9, 0.3)).matches));
}

TEST_P(Svmcv_Match, copies_of_one_keypoint_or_one_descriptor_are_no_support)
{
    const Features sound = described(planarScene(10, 500, 1), GetParam(), 10);
    Features features = sound;
    features.keypoints2.assign(500, sound.keypoints2[0]);
    EXPECT_TRUE(Found(features).matches.empty());
    features = sound;
    features.descriptors1 = features.descriptors2 = repeat(sound.descriptors1.row(0), 500, 1);
    EXPECT_TRUE(Found(features).matches.empty());
}

INSTANTIATE_TEST_CASE_P(Types, Svmcv_Match, testing::Values(CV_32F, CV_8U));

TEST(Svmcv_MatchScenes, a_facade_of_like_windows_is_not_inflated)
{
    // Both images show 12 windows, but of different walls: each feature is most like that of a
    // window drawn at random, yet fits all of them.
    const int windows = 12, each = 60;
    const Scene window = planarScene(24, each, 1, 0, Size(150, 150));
    const Mat1f common = described(window, CV_32F, 24, 0).descriptors1;
    RNG rng = seededRng(24);
    Features features;
    for (int i = 0; i < windows * each; ++i)
        for (const bool inImage1 : {true, false})
        {
            KeyPoint keypoint = window.keypoints1[i % each];
            keypoint.pt +=
                Point2f(Point(i / each % 4, i / each / 4)) * 200 + Point2f(gaussianStep(rng, 0.5));
            Mat1f own(1, common.cols);
            rng.fill(own, RNG::NORMAL, 0, 0.5);
            own.colRange(4, own.cols) = 0;
            (inImage1 ? features.keypoints1 : features.keypoints2).push_back(keypoint);
            (inImage1 ? features.descriptors1 : features.descriptors2)
                .push_back(Mat(common.row(i % each) + own));
        }
    size_t distinctive = 0;
    for (const std::vector<DMatch>& row : features.fullSearch())
        distinctive += row[0].distance < 0.8f * row[1].distance;
    EXPECT_LE(Found(features).matches.size(), distinctive);
}

TEST(Svmcv_MatchScenes, a_small_mover_is_found_beyond_the_first_sample)
{
    const Scene scene = sceneWithMover(0, 16000);
    const Found found(described(scene, CV_8U, 0, 0.3));
    EXPECT_GE(countTrue(scene, found.matches), 0.97 * 16000);
    EXPECT_GE(countTrue(scene, found.matches, 2), 18);
}

TEST(Svmcv_MatchSettings, every_method_keeps_to_the_threshold)
{
    const Scene scene = standardScene(11, 800, 0.7);
    const Features features = described(scene, CV_32F, 11);
    for (const int method : {METHOD_SHEETS, METHOD_GLOBAL, METHOD_RIGID})
    {
        const Found loose(features, CorrespondenceViewFilter::create(method));
        EXPECT_GE(countTrue(scene, loose.matches), 0.9 * scene.countRight()) << method;

        const Found tight(features, CorrespondenceViewFilter::create(method, 1.5));
        EXPECT_LE(largestResidual(scene, tight), 1.5) << method;
        EXPECT_LT(tight.matches.size(), loose.matches.size()) << method;
        EXPECT_EQ(1.5, tight.views->getThreshold());
    }
}

TEST(Svmcv_MatchSettings, guided_matches_add_no_significance)
{
    // A third of the partners are not the nearest descriptor, so only guidance finds them.
    const Scene scene = planarScene(16, 3000, 1);
    const Features features = described(scene, CV_8U, 16, 1);
    const Found found(features);
    const Filter filter = CorrespondenceViewFilter::create();
    std::vector<DMatch> nearest, kept, again;
    BFMatcher(NORM_HAMMING).match(features.descriptors1, features.descriptors2, nearest);
    const double blind =
        filter->filterMatches(scene.keypoints1, scene.keypoints2, nearest, kept)->getSignificance();
    const double all =
        filter->filterMatches(scene.keypoints1, scene.keypoints2, found.matches, again)
            ->getSignificance();
    EXPECT_GT(found.matches.size(), 1.2 * kept.size());
    EXPECT_GT(found.views->getSignificance(), blind / 2);
    EXPECT_LT(found.views->getSignificance(), (blind + all) / 2);
}

TEST(Svmcv_MatchSettings, max_sheets_keeps_the_dominant_motion)
{
    const Scene scene = sceneWithMover(0);
    const Filter filter = CorrespondenceViewFilter::create();
    filter->setMaxSheets(1);
    const Found found(described(scene, CV_8U, 0), filter);
    EXPECT_EQ(1, found.views->getNumSheets());
    EXPECT_GE(countTrue(scene, found.matches), 970);
    EXPECT_EQ(0, countTrue(scene, found.matches, 2));
}

TEST(Svmcv_MatchPhotographs, graffiti_has_more_right_matches_than_the_full_search)
{
    const String truth = samples::findFile("H1to3p.xml", false, true);
    const Mat image1 = imread(samples::findFile("graf1.png", false, true), IMREAD_GRAYSCALE);
    const Mat image2 = imread(samples::findFile("graf3.png", false, true), IMREAD_GRAYSCALE);
    if (truth.empty() || image1.empty() || image2.empty())
        throw SkipTestException("OpenCV's sample images are missing");
    const Matx33d H = FileStorage(truth, FileStorage::READ)["H13"].mat();
    for (const Ptr<Feature2D>& detector :
         {Ptr<Feature2D>(SIFT::create(1500)), Ptr<Feature2D>(ORB::create(1500))})
    {
        Features features;
        detector->detectAndCompute(image1, noArray(), features.keypoints1, features.descriptors1);
        detector->detectAndCompute(image2, noArray(), features.keypoints2, features.descriptors2);
        const auto countWithin = [&](const std::vector<DMatch>& matches, double pixels) {
            return std::count_if(matches.begin(), matches.end(), [&](const DMatch& match) {
                return cv::norm(project(H, features.keypoints1[match.queryIdx].pt) -
                                Point2d(features.keypoints2[match.trainIdx].pt)) <= pixels;
            });
        };
        std::vector<DMatch> full;
        CorrespondenceViewFilter::create()->filterKnnMatches(
            features.keypoints1, features.keypoints2, features.fullSearch(), full);
        const Found found(features);
        // The full search may give a keypoint of image 2 several times.
        std::set<int> targets;
        for (const DMatch& match : full)
            if (countWithin({match}, 3))
                targets.insert(match.trainIdx);
        EXPECT_GT(countWithin(found.matches, 3), static_cast<ptrdiff_t>(targets.size()));
        EXPECT_GE(countWithin(found.matches, 10), 0.97 * found.matches.size());
    }
}

} // namespace
} // namespace matching
} // namespace opencv_test
