// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"

#include "support/modules.hpp"

#include "opencv2/imgcodecs.hpp"

namespace opencv_test {
namespace {

const int SEEDS = 4;

TEST(Svmcv_PoorData, too_few_matches_give_nothing)
{
    for (int count = 0; count < MIN_MATCHES; ++count)
        for (int method : ALL_METHODS)
        {
            // A matrix needs only the matches that fix it.
            const bool mayAnswer = method >= METHOD_HOMOGRAPHY && count >= 2;
            checkEveryEntry(planarScene(count, count, 1, 0),
                            mayAnswer ? anyAnswer : expectNothingKept, method);
        }
}

//! Spoils one coordinate of every `stride`-th match, taking the values in turn.
Scene withSpoiltRows(Scene scene, int stride, const std::vector<float>& values)
{
    for (int i = 0; i < scene.count(); i += stride)
    {
        const int k = i / stride;
        Point2f point = k % 4 < 2 ? scene.points1[i] : scene.points2[i];
        (k % 2 ? point.x : point.y) = values[k % values.size()];
        (k % 4 < 2 ? moveSource : moveTarget)(scene, i, point);
        scene.labels[i] = WRONG;
    }
    return scene;
}

TEST(Svmcv_PoorData, rows_that_are_not_finite_count_as_absent)
{
    const int stride = 7;
    const Scene spoilt =
        withSpoiltRows(standardScene(0, 300, 0.7), stride, {NAN, INFINITY, -INFINITY});
    const Scene rest = selectedIf(spoilt, [&](int i) { return i % stride != 0; });
    for (int method : ALL_METHODS)
        for (Entry entry : ALL_ENTRIES)
        {
            const auto filter = CorrespondenceViewFilter::create(method);
            Labels expected = runFilter(rest, entry, filter).labels;
            ASSERT_GT(countKept(expected), 0);
            for (int i = 0; i < spoilt.count(); i += stride)
                expected.insert(expected.begin() + i, 0);
            const Outcome outcome = runFilter(spoilt, entry, filter);
            expectConsistent(spoilt, outcome);
            EXPECT_EQ(expected, outcome.labels) << nameOf(entry) << ", method " << method;
        }
}

TEST(Svmcv_PoorData, a_crowd_in_one_spot_does_not_hide_the_rest)
{
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        RNG rng = seededRng(~seed);
        Scene crowded = standardScene(seed, 1000, 0.3), marked = crowded;
        for (int i = 0; i < crowded.count(); ++i)
            if (crowded.labels[i] == WRONG && i % 8 != 0)
            {
                moveTarget(crowded, i, Point2d(400, 300) + gaussianStep(rng, 1));
                moveTarget(marked, i, Point2f(1e9f, 1e9f));
            }
        expectF1(crowded, 0.97);
        expectF1(marked, 0.97);
    }
}

TEST(Svmcv_PoorData, identical_images_keep_even_lone_matches)
{
    for (const int count : {40, 3000})
    {
        SceneBuilder builder(count, STANDARD_SIZE, STANDARD_SIZE);
        builder.addPlane(count, evenIn(Rect2d(0, 0, 300, 240)), Matx33d::eye(), 0);
        builder.addPlane(3, evenIn(Rect2d(900, 0, 100, 750)), Matx33d::eye(), 0);
        expectF1(builder.finish(), 1);
    }
}

TEST(Svmcv_PoorData, later_neighbours_do_not_bend_the_global_views)
{
    const Scene scene = standardScene(0, 500, 0.75);
    RNG rng = seededRng(0);
    std::vector<std::vector<DMatch>> rows = asRows(scene.matches());
    for (std::vector<DMatch>& row : rows)
        for (int k = 0; k < 3; ++k)
            row.emplace_back(row[0].queryIdx, rng.uniform(0, scene.count()), 1.f);
    std::vector<DMatch> inliers;
    CorrespondenceViewFilter::create(METHOD_GLOBAL)
        ->filterKnnMatches(scene.keypoints1, scene.keypoints2, rows, inliers);
    const auto isRight = [&](const DMatch& match) {
        return match.queryIdx == match.trainIdx && scene.labels[match.queryIdx] == RIGHT;
    };
    EXPECT_GT(std::count_if(inliers.begin(), inliers.end(), isRight), 0.9 * scene.countRight());
}

TEST(Svmcv_PoorData, threshold_stays_finite_when_the_scales_differ_vastly)
{
    const Scene scene = standardScene(0, 500, 0.75);
    Mat sources, targets;
    Mat(scene.points1).convertTo(sources, CV_64F, 1e15);
    Mat(scene.points2).convertTo(targets, CV_64F, 1e-15);
    const Ptr<CorrespondenceViews> views = findCorrespondenceViews(sources, targets);
    EXPECT_FALSE(views->empty());
    EXPECT_TRUE(std::isfinite(views->getThreshold()));
}

TEST(Svmcv_PoorData, no_finite_row_gives_nothing)
{
    checkEveryMethod(withSpoiltRows(standardScene(0, 40, 1), 1, {NAN, INFINITY}),
                     expectNothingKept);
}

TEST(Svmcv_PoorData, wild_rows_are_rejected_and_harm_nothing)
{
    for (int count : {60, 400, 3000})
    {
        const int stride = count / 6;
        Scene scene =
            withSpoiltRows(standardScene(count, count, 0.7), stride, {1e9f, -1e9f, 3e38f});
        // Trackers mark a lost point so.
        for (int i = 1; i < count; i += stride)
        {
            moveTarget(scene, i, Point2f(-1, -1));
            scene.labels[i] = WRONG;
        }
        checkEveryEntry(scene, [&](const Outcome& outcome) {
            for (int i = 0; i < count; i += stride)
                EXPECT_EQ(0, outcome.kept[i] + outcome.kept[i + 1]) << "match " << i;
            EXPECT_GE(scoreOf(scene, outcome.kept).f1(), 0.95);
        });
        checkEveryMethod(scene, anyAnswer);
    }
}

//! Appends more copies of the first match, or other sources near it for its target.
Scene withRepeats(Scene scene, int repeats, double sourceSpread)
{
    RNG rng = seededRng(repeats);
    const KeyPoint target = scene.keypoints2[0];
    for (int i = 0; i < repeats; ++i)
    {
        KeyPoint source = scene.keypoints1[0];
        source.pt += Point2f(gaussianStep(rng, sourceSpread));
        scene.add(source, target, scene.labels[0]);
    }
    return scene;
}

TEST(Svmcv_PoorData, copies_add_no_support)
{
    for (double sourceSpread : {0, 3, 30, 300})
        for (int others : {1, 4, 200})
        {
            SCOPED_TRACE(cv::format("sources over %g px, among %d", sourceSpread, others));
            const Scene scene = withRepeats(randomSet(others, false, others), 50, sourceSpread);
            for (const Scene& way : {scene, swapped(scene)})
            {
                checkEveryEntry(way, expectNothingKept);
                checkEveryMethod(way, anyAnswer);
            }
        }
}

TEST(Svmcv_PoorData, random_matches_stay_random_when_each_is_repeated)
{
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        const Scene scene = randomSet(seed, false, 100);
        std::vector<int> rows(10 * scene.points1.size());
        for (size_t i = 0; i < rows.size(); ++i)
            rows[i] = static_cast<int>(i) % scene.count();
        checkEveryEntry(selected(scene, rows), expectNothingKept);
    }
}

TEST(Svmcv_PoorData, copies_of_a_wrong_match_do_not_hide_the_right_ones)
{
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        Scene scene = standardScene(seed, 100, 0.7);
        moveTarget(scene, 0, scene.warp(scene.points1[0]) + Point2d(150, 100));
        scene.labels[0] = WRONG;
        expectF1(withRepeats(scene, 50, 0), 0.95);
        expectF1(withRepeats(scene, 200, 300), 0.95);
    }
}

TEST(Svmcv_PoorData, points_on_a_line_give_finite_answers)
{
    const Matx33d flattenings[] = {
        Matx33d(1, 0, 0, 0, 0, 40, 0, 0, 1), Matx33d(0, 0, 0, 0, 1, 0, 0, 0, 1),
        Matx33d(1, 0, 0, 0.5, 0, 3, 0, 0, 1), Matx33d(0, 0, 5, 0, 0, 5, 0, 0, 1)};
    for (const Matx33d& flatten : flattenings)
        for (int count : {8, 200})
        {
            Scene scene = standardScene(0, count, 1);
            for (int i = 0; i < count; ++i)
                moveSource(scene, i, project(flatten, scene.points1[i]));
            checkEveryMethod(scene, anyAnswer);
            checkEveryMethod(swapped(scene), anyAnswer);
            for (int i = 0; i < count; ++i)
                moveTarget(scene, i, scene.points1[i] + Point2f(10, 20));
            checkEveryMethod(scene, anyAnswer);
        }
}

TEST(Svmcv_PoorData, matches_into_one_spot_give_nothing)
{
    const Scene scene = funnelScene(0, 20000);
    checkEveryEntry(scene, expectNothingKept);
    checkEveryEntry(swapped(scene), expectNothingKept);
}

TEST(Svmcv_PoorData, random_points_give_nothing)
{
    for (int count : {5, 12, 150, 5000})
        for (bool clumped : {false, true})
            checkEveryEntry(randomSet(count, clumped, count), expectNothingKept);
}

TEST(Svmcv_PoorData, unrelated_photographs_give_nothing)
{
    const char* const names[] = {"box_in_scene.png", "rubberwhale1.png"};
    std::vector<KeyPoint> keypoints[2];
    Mat descriptors[2];
    for (int i = 0; i < 2; ++i)
    {
        const std::string path = samples::findFile(names[i], false, true);
        if (path.empty())
            throw SkipTestException("Set OPENCV_SAMPLES_DATA_PATH to OpenCV's samples/data");
        ORB::create(1500)->detectAndCompute(imread(path, IMREAD_GRAYSCALE), noArray(), keypoints[i],
                                            descriptors[i]);
    }
    std::vector<DMatch> matches;
    BFMatcher(NORM_HAMMING).match(descriptors[0], descriptors[1], matches);
    ASSERT_GT(matches.size(), 1000u);
    Scene scene;
    for (const DMatch& match : matches)
        scene.add(keypoints[0][match.queryIdx], keypoints[1][match.trainIdx], WRONG);
    checkEveryEntry(scene, expectNothingKept);
}

} // namespace
} // namespace opencv_test
