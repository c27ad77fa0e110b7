// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"

#include "support/job_scenes.hpp"

#include <set>

// What filterMatches and filterKnnMatches add to the filtering of points.

namespace opencv_test {
namespace {

//! Spoils every keypoint of scenes from easy to hard, and compares with their points alone.
void expectNoWorseThanPoints(const std::function<void(KeyPoint&, RNG&)>& spoil)
{
    const int seeds = 40;
    const double chance = 0.005; // Of F1: another order of search keeps slightly other matches.
    for (const auto& kind :
         {std::make_pair(30, 0.7), std::make_pair(400, 0.5), std::make_pair(1500, 0.06)})
        for (Entry entry : {BY_MATCHES, BY_KNN_MATCHES})
        {
            std::vector<double> gains(seeds), baselines(seeds);
            for (int seed = 0; seed < seeds; ++seed)
            {
                Scene scene = standardScene(seed, kind.first, kind.second);
                RNG rng = seededRng(~seed);
                for (int i = 0; i < scene.count(); ++i)
                {
                    spoil(scene.keypoints1[i], rng);
                    spoil(scene.keypoints2[i], rng);
                }
                baselines[seed] = scoreOf(scene, runFilter(scene, BY_POINTS).kept).f1();
                gains[seed] = scoreOf(scene, runFilter(scene, entry).kept).f1() - baselines[seed];
            }
            ASSERT_GE(meanOf(baselines), 0.9) << kind.first << " matches";
            EXPECT_GE(meanOf(gains), -chance) << nameOf(entry) << ", " << kind.first << " matches";
        }
}

TEST(Svmcv_Hints, sound_ones_do_no_harm)
{
    expectNoWorseThanPoints([](KeyPoint&, RNG&) {});
}

TEST(Svmcv_Hints, missing_angles_do_no_harm)
{
    expectNoWorseThanPoints([](KeyPoint& keypoint, RNG&) { keypoint.angle = -1; });
}

TEST(Svmcv_Hints, upright_features_on_a_rotated_image_do_no_harm)
{
    expectNoWorseThanPoints([](KeyPoint& keypoint, RNG&) { keypoint.angle = 0; });
}

TEST(Svmcv_Hints, zero_or_constant_sizes_do_no_harm)
{
    for (float size : {0.f, 31.f})
        expectNoWorseThanPoints([=](KeyPoint& keypoint, RNG&) { keypoint.size = size; });
}

TEST(Svmcv_Hints, bare_keypoints_do_no_harm)
{
    expectNoWorseThanPoints([](KeyPoint& keypoint, RNG&) { keypoint = KeyPoint(keypoint.pt, 1); });
}

TEST(Svmcv_Hints, noise_does_no_harm)
{
    expectNoWorseThanPoints([](KeyPoint& keypoint, RNG& rng) {
        keypoint.angle = rng.uniform(0.f, 360.f);
        keypoint.size = rng.uniform(1.f, 40.f);
    });
}

TEST(Svmcv_Hints, a_constant_size_does_not_hide_a_change_of_scale)
{
    for (int seed = 0; seed < 4; ++seed)
    {
        Scene scene = templateScene(seed, FROM_TEMPLATE, 1, 0.25, 0.35);
        for (int i = 0; i < scene.count(); ++i)
            scene.keypoints1[i].size = scene.keypoints2[i].size = 7;
        expectF1(scene, 0.95);
    }
}

std::vector<tuple<int, int, int, float>> fieldsOf(const std::vector<DMatch>& matches)
{
    std::vector<tuple<int, int, int, float>> fields;
    fields.reserve(matches.size());
    for (const DMatch& match : matches)
        fields.emplace_back(match.queryIdx, match.trainIdx, match.imgIdx, match.distance);
    return fields;
}

std::vector<DMatch> labelledAmong(const std::vector<DMatch>& matches, const Labels& labels)
{
    std::vector<DMatch> kept;
    for (size_t i = 0; i < matches.size(); ++i)
        if (labels.at(i) > 0)
            kept.push_back(matches[i]);
    return kept;
}

TEST(Svmcv_Matches, come_back_unchanged_and_in_input_order)
{
    SceneBuilder builder(0, STANDARD_SIZE, STANDARD_SIZE);
    builder.addPlane(210, evenIn(frameOf(STANDARD_SIZE)), translation(Point2d(30, -20)), 1);
    builder.addEvenClutter(90);
    const Scene scene = builder.finish();
    const std::vector<KeyPoint> reversed(scene.keypoints2.rbegin(), scene.keypoints2.rend());
    std::vector<DMatch> matches(scene.count());
    for (int i = 0; i < scene.count(); ++i)
    {
        const int row = i * 7 % scene.count();
        matches[i] =
            DMatch(row, scene.count() - 1 - row, i % 3 ? 2 : -1, 0.5f * static_cast<float>(i));
    }
    for (int method : ALL_METHODS)
    {
        const auto filter = CorrespondenceViewFilter::create(method);
        std::vector<DMatch> inliers(1000), inPlace = matches;
        const Labels labels =
            labelsOf(*filter->filterMatches(scene.keypoints1, reversed, matches, inliers));
        EXPECT_GT(inliers.size(), 150u);
        EXPECT_EQ(fieldsOf(labelledAmong(matches, labels)), fieldsOf(inliers));
        filter->filterMatches(scene.keypoints1, reversed, inPlace, inPlace);
        EXPECT_EQ(fieldsOf(inliers), fieldsOf(inPlace));
    }
}

using Rows = std::vector<std::vector<DMatch>>;

//! Also checks that the labels run row after row, with at most one entry per row and sheet.
std::vector<DMatch> filterRows(const Scene& scene, const Rows& rows, int method = METHOD_SHEETS)
{
    std::vector<DMatch> inliers(3), entries;
    const Labels labels = labelsOf(*CorrespondenceViewFilter::create(method)->filterKnnMatches(
        scene.keypoints1, scene.keypoints2, rows, inliers));
    for (const std::vector<DMatch>& row : rows)
    {
        std::set<int> sheets;
        for (const DMatch& entry : row)
        {
            const int label = labels.at(entries.size());
            EXPECT_TRUE(label == 0 || sheets.insert(label).second) << "query " << entry.queryIdx;
            entries.push_back(entry);
        }
    }
    EXPECT_EQ(entries.size(), labels.size());
    EXPECT_EQ(fieldsOf(labelledAmong(entries, labels)), fieldsOf(inliers));
    return inliers;
}

int countOwnTargets(const std::vector<DMatch>& matches)
{
    return static_cast<int>(std::count_if(matches.begin(), matches.end(), [](const DMatch& match) {
        return match.queryIdx == match.trainIdx;
    }));
}

TEST(Svmcv_KnnMatches, rows_may_have_any_length)
{
    const Scene scene = standardScene(0, 600, 1);
    Rows rows(scene.count());
    for (int i = 0; i < scene.count(); ++i)
        for (int rank = 0; rank < i % 4; ++rank)
            rows[i].emplace_back(i, (i + rank) % scene.count(), static_cast<float>(rank));
    const std::vector<DMatch> inliers = filterRows(scene, rows);
    EXPECT_GE(countOwnTargets(inliers), 0.98 * 450);
    EXPECT_LE(inliers.size(), 450u + 2);
    for (int method : ALL_METHODS)
    {
        EXPECT_FALSE(filterRows(scene, rows, method).empty());
        EXPECT_TRUE(filterRows(scene, Rows(20), method).empty());
    }
}

TEST(Svmcv_KnnMatches, a_later_neighbour_is_kept_if_it_agrees)
{
    const Scene scene = standardScene(1, 600, 1);
    Rows rows(scene.count());
    for (int i = 0; i < scene.count(); ++i)
    {
        const int other = (i + 1) % scene.count();
        rows[i] = {DMatch(i, i % 2 ? i : other, 1.f), DMatch(i, i % 2 ? other : i, 1.1f)};
    }
    const std::vector<DMatch> inliers = filterRows(scene, rows);
    EXPECT_GE(countOwnTargets(inliers), 0.98 * 600);
    EXPECT_LE(inliers.size(), 600u);
}

TEST(Svmcv_KnnMatches, of_two_that_agree_one_is_kept)
{
    Scene scene = standardScene(2, 300, 1);
    Rows rows(scene.count());
    for (int i = 0; i < scene.count(); ++i)
    {
        KeyPoint twin = scene.keypoints2[i];
        twin.pt.x += 0.5f;
        scene.keypoints2.push_back(twin);
        rows[i] = {DMatch(i, i, 1.f), DMatch(i, scene.count() + i, 1.1f)};
    }
    EXPECT_NEAR(300, static_cast<double>(filterRows(scene, rows).size()), 6);
    for (int method : ALL_METHODS)
        EXPECT_LE(filterRows(scene, rows, method).size(), 300u);
}

TEST(Svmcv_KnnMatches, a_row_may_keep_a_match_for_each_copy)
{
    Scene scene = planarScene(3, 200, 1, 0.5, TEMPLATE_SIZE);
    Rows rows(scene.count());
    for (int i = 0; i < scene.count(); ++i)
    {
        scene.keypoints2.push_back(
            warped(scene.keypoints2[i], warpOf(translation(Point2d(600, 90)))));
        const int first = i % 2 ? i : scene.count() + i, second = i % 2 ? scene.count() + i : i;
        rows[i] = {DMatch(i, first, 1.f), DMatch(i, second, 1.1f)};
    }
    EXPECT_GE(static_cast<double>(filterRows(scene, rows).size()), 0.95 * 400);
}

} // namespace
} // namespace opencv_test
