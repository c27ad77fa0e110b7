// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What makes one sheet, two, or none. The true motions keep every inlier and give each object one
// sheet, so each bound is the share of that which is required.

#include "filter_checks.hpp"

#include "support/registration.hpp"

namespace opencv_test {
namespace {

TEST(Svmcv_Sheets, a_flat_page_matched_in_two_far_patches_is_one)
{
    const Size size(1000, 1300);
    for (int seed = 0; seed < 40; ++seed)
    {
        SceneBuilder builder(seed, size, size);
        const Rect2d page = frameOf(size);
        const Matx33d pose = randomHomography(builder.rng, page, centreOf(page), 0.75, 0.2);
        builder.addPlane(30, evenIn(Rect2d(450, 60, 500, 80)), pose, 0.7);
        builder.addPlane(20, evenIn(Rect2d(40, 800, 100, 200)), pose, 0.7);
        builder.addEvenClutter(200);
        const Scene scene = builder.finish();
        EXPECT_GE(leastShareInOwnSheet(scene, runFilter(scene, BY_MATCHES).labels), 0.9) << seed;
    }
}

//! The share of the scenes of one surface that get several sheets, or none.
double shareSplit(int matches, Size size, const Warp& warp)
{
    const int seeds = 200;
    int split = 0;
    for (int seed = 0; seed < seeds; ++seed)
    {
        SceneBuilder builder(seed, size, size);
        builder.addSurface(matches, evenIn(frameOf(size)), warp, 0.5);
        split += runFilter(builder.finish(), BY_POINTS).views->getNumSheets() != 1;
    }
    return share(split, seeds);
}

TEST(Svmcv_Sheets, a_surface_seen_through_a_wide_lens_is_one)
{
    const Scene lens = lensScene(0, 0);
    EXPECT_LE(shareSplit(2000, lens.size1, lens.warp), 0.05);
}

TEST(Svmcv_Sheets, a_creased_surface_is_one)
{
    const auto crease = [](const Point2d& p) {
        return p + Point2d(0.35, 0.1) * std::abs(p.x - 450 - 0.2 * p.y);
    };
    for (const int matches : {200, 1000})
        EXPECT_LE(shareSplit(matches, STANDARD_SIZE, crease), 0.05) << matches;
}

TEST(Svmcv_Sheets, people_who_walk_opposite_ways_share_none)
{
    const Size size(768, 576);
    for (int seed = 0; seed < 20; ++seed)
    {
        SceneBuilder builder(seed, size, size);
        builder.addPlane(800, evenIn(frameOf(size)), Matx33d::eye(), 0.05);
        const Point2d step = randomStep(builder.rng, 3, 6);
        for (int walker = 0; walker < 4; ++walker)
        {
            const Point2d place(120 + 170 * walker, builder.rng.uniform(200, 300));
            // Limbs swing, so a walker's tracks scatter.
            builder.addPlane(25, evenIn(boxAround(place, 30, 80)),
                             translation(walker % 2 ? step : -step), 0.7, 2 + walker % 2);
        }
        const Scene scene = builder.finish();
        const Mat1i counts = objectsBySheets(scene, runFilter(scene, BY_POINTS).labels);
        EXPECT_GE(sum(counts.rowRange(1, 3))[0], 80) << seed;
        for (int sheet = 0; sheet < counts.cols; ++sheet)
            EXPECT_LT(std::min(counts(1, sheet), counts(2, sheet)), 10) << seed;
    }
}

TEST(Svmcv_Sheets, a_change_of_scale_does_not_make_near_misses_of_misplaced_keypoints)
{
    const Rect2d object(100, 100, 180, 140);
    const double scale = 3;
    const Warp warp =
        warpOf(similarity(centreOf(object), centreOf(frameOf(STANDARD_SIZE)), 0.2, scale));
    for (int seed = 0; seed < 10; ++seed)
    {
        SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
        builder.addSurface(300, evenIn(object), warp, 0.3 * scale);
        // Keypoints of a coarse octave, which are 3 to 4 px off in image 1.
        for (int k = 0; k < 25; ++k)
        {
            const Point2d point = evenIn(object)(builder.rng);
            builder.addUnrelated(point + randomStep(builder.rng, 3, 4), warp(point), RIGHT);
        }
        builder.addEvenClutter(200);
        const Scene scene = builder.finish();
        EXPECT_GE(scoreOf(scene, runFilter(scene, BY_POINTS).kept).recall(), 0.98) << seed;
    }
}

TEST(Svmcv_Sheets, thousands_of_moving_objects_are_found)
{
    const Scene scene = moversScene(0, 2000, 25, 0.2);
    const Outcome outcome = runFilter(scene, BY_POINTS);
    EXPECT_GE(scoreOf(scene, outcome.kept).f1(), 0.9);
    EXPECT_GE(outcome.views->getNumSheets(), 0.85 * 2000);
}

TEST(Svmcv_Sheets, far_objects_of_a_crowd_are_not_one_plane)
{
    const Scene scene = moversScene(1, 3000, 30);
    const Outcome outcome = runFilter(scene, BY_POINTS);
    EXPECT_GE(scoreOf(scene, outcome.kept).recall(), 0.9);
    const Mat1i counts = objectsBySheets(scene, outcome.labels);
    // A few may be neighbours in both images, and so look like one bent surface.
    for (int sheet = 0; sheet < counts.cols; ++sheet)
        EXPECT_LE(countNonZero(counts.col(sheet)), 4) << sheet;
}

TEST(Svmcv_Sheets, clumps_that_go_to_clumps_make_none)
{
    // Neighbouring keypoints have similar learned descriptors, and so similar wrong partners.
    for (int seed = 0; seed < 20; ++seed)
    {
        SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
        const Sampler anywhere = evenIn(frameOf(STANDARD_SIZE));
        for (int clump = 0; clump < 150; ++clump)
        {
            const Point2d from = anywhere(builder.rng), to = anywhere(builder.rng);
            for (int k = 0; k < 6; ++k)
            {
                const Point2d offset = gaussianStep(builder.rng, 8);
                builder.addUnrelated(from + offset, to + offset + gaussianStep(builder.rng, 5));
            }
        }
        builder.addEvenClutter(600);
        EXPECT_EQ(0, countKept(runFilter(builder.finish(), BY_POINTS).kept)) << seed;
    }
}

TEST(Svmcv_Sheets, a_close_up_is_found_among_matches_that_crowd_its_keypoints)
{
    for (int seed = 0; seed < 10; ++seed)
    {
        SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
        const Rect2d frame = frameOf(STANDARD_SIZE), part = boxAround(centreOf(frame), 300, 225);
        builder.addPlane(25, evenIn(part), similarity(centreOf(part), centreOf(frame), seed, 3), 1);
        const std::vector<Point2f> targets = builder.finish().points2;
        const Sampler crowded = [&](RNG& rng) { return Point2d(targets[rng.uniform(0, 25)]); };
        builder.addClutter(2000, evenIn(frame), crowded);
        builder.addClutter(1000, evenIn(frame), amongFixed(builder.rng, evenIn(frame), 200));
        Scene scene = builder.finish();
        for (const int label : scene.labels)
            scene.ratios.push_back(builder.rng.uniform(0.f, 0.3f) + (label == RIGHT ? 0.4f : 0.7f));
        EXPECT_GE(scoreOf(scene, runFilter(scene, BY_MATCHES).kept).f1(), 0.9) << seed;
    }
}

TEST(Svmcv_Sheets, a_copy_is_found_though_it_loses_every_keypoint_to_another)
{
    SceneBuilder builder(0, STANDARD_SIZE, Size(300, 300));
    builder.addPlane(150, evenIn(Rect2d(50, 50, 300, 300)), translation(Point2d(-50, -50)), 0.5);
    Scene scene = builder.finish();
    for (int i = 0; i < 150; ++i)
    {
        KeyPoint source = scene.keypoints1[i];
        const KeyPoint target = scene.keypoints2[i];
        source.pt += Point2f(550, 300);
        scene.add(source, target, 2);
    }
    for (const int label : scene.labels)
        scene.ratios.push_back(0.3f * static_cast<float>(label));
    EXPECT_GE(leastShareInOwnSheet(scene, runFilter(scene, BY_MATCHES).labels), 0.95);
}

} // namespace
} // namespace opencv_test
