// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "test_precomp.hpp"

#include "filter_checks.hpp"
#include "support/near_misses.hpp"
#include "support/registration.hpp"

namespace opencv_test {
namespace {

const int SEEDS = 8;

double meanF1(const std::function<Scene(int)>& make, Entry entry = BY_POINTS)
{
    double sum = 0;
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        const Scene scene = make(seed);
        const Outcome outcome = runFilter(scene, entry);
        expectConsistent(scene, outcome);
        sum += scoreOf(scene, outcome.labels).f1();
    }
    return sum / SEEDS;
}

std::string savedText(const Views& views)
{
    FileStorage file(".yml", FileStorage::WRITE | FileStorage::MEMORY);
    views->write(file);
    return file.releaseAndGetString();
}

// The true map separates these scenes without an error, and keeping all scores 0.67.
TEST(Svmcv_Sharpening, tells_near_misses_from_waves)
{
    for (const double bend : {15, 30, 50})
        EXPECT_GT(meanF1([=](int seed) { return nearMissWaves(seed, 2000, bend); }), 0.97) << bend;
    EXPECT_GT(meanF1([](int seed) { return nearMissWaves(seed, 500, 30); }), 0.94);
    EXPECT_GT(meanF1([](int seed) { return nearMissWaves(seed, 2000, 30); }, BY_MATCHES), 0.97);
}

TEST(Svmcv_Sharpening, follows_waves_that_are_shorter_than_the_coarse_anchors_are_apart)
{
    EXPECT_GT(meanF1([](int seed) { return nearMissWaves(seed, 6000, 8, 0.5, 200); }), 0.97);
}

TEST(Svmcv_Sharpening, rejects_the_few_tracks_that_drifted_in_any_unit)
{
    for (const double unit : {1., 0.002, 8.})
    {
        const auto scaled = warpOf(Matx33d(unit, 0, 0, 0, unit, 0, 0, 0, 1));
        int right = 0, wrong = 0;
        for (int seed = 0; seed < SEEDS; ++seed)
        {
            const Scene scene = withWarpedImage1(
                withWarpedImage2(nearMissWaves(seed, 3000, 20, 0.95), scaled), scaled);
            const Labels labels = labelsOf(*viewsOf(scene));
            for (int i = 0; i < scene.count(); ++i)
                (scene.labels[i] == WRONG ? wrong : right) += labels[i] > 0;
        }
        EXPECT_GT(right, 0.98 * 2850 * SEEDS) << unit;
        EXPECT_LT(wrong, 0.03 * 150 * SEEDS) << unit;
    }
}

TEST(Svmcv_Sharpening, serves_the_rigid_method_where_it_finds_no_geometry)
{
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        const Scene scene = nearMissWaves(seed, 2000, 50);
        const Views views = viewsOf(scene, METHOD_RIGID);
        EXPECT_EQ(views->getGeometry(), GEOMETRY_NONE) << seed;
        EXPECT_GT(scoreOf(scene, labelsOf(*views)).f1(), 0.97) << seed;
    }
}

TEST(Svmcv_Sharpening, maps_both_ways_to_within_the_noise_of_one_match)
{
    Vec2d errors;
    for (int seed = 0; seed < 2 * SEEDS; ++seed)
    {
        const Scene scene = nearMissWaves(seed, 3000, 30);
        const Views views = viewsOf(scene);
        errors += Vec2d(Registration(*views, Overlap(scene)).error,
                        Registration(*views->inverse(), Overlap(scene).inverse()).error) /
                  (2 * SEEDS);
    }
    const double noise = 0.5 * std::sqrt(2.);
    EXPECT_LT(errors[0], noise);
    EXPECT_LT(errors[1], noise / 0.9);
}

TEST(Svmcv_Sharpening, survives_saving)
{
    const Scene scene = nearMissWaves(1, 3000, 30);
    const Views views = viewsOf(scene);
    const Views loaded = CorrespondenceViews::create();
    loaded->read(FileStorage(savedText(views), FileStorage::READ | FileStorage::MEMORY).root());
    EXPECT_EQ(0, cv::norm(residualsOf(*views, scene), residualsOf(*loaded, scene), NORM_INF));
}

TEST(Svmcv_Sharpening, spends_no_mesh_on_a_plane)
{
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        const Scene scene = nearMissWaves(seed, 2000, 0);
        const Views views = viewsOf(scene);
        EXPECT_GT(scoreOf(scene, labelsOf(*views)).f1(), 0.97) << seed;
        EXPECT_EQ(std::string::npos, savedText(views).find("mesh")) << seed;
    }
    EXPECT_NE(std::string::npos, savedText(viewsOf(nearMissWaves(0, 2000, 30))).find("mesh"));
}

//! Right tracks of hills, a fifth of them on leaves before those, as a camera takes this step.
Scene hillsWithLeaves(int seed, const Point3d& step)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    const Point2d centre = centreOf(frameOf(STANDARD_SIZE));
    const double focal = 1000;
    for (int i = 0; i < 3000; ++i)
    {
        const Point2d p = evenPoint(builder.rng, frameOf(STANDARD_SIZE));
        const double hills = 10 + 1.5 * std::sin(p.x / 150 + seed) * std::cos(p.y / 170);
        const double depth = hills * (i % 5 ? 1 : builder.rng.uniform(0.85, 1.));
        const Point2d seen =
            ((p - centre) * depth - focal * Point2d(step.x, step.y)) / (depth - step.z);
        builder.addMatch(p, warpOf(translation(centre + seen - p)), 0.3);
    }
    return builder.finish();
}

TEST(Svmcv_Sharpening, keeps_foliage_under_any_motion)
{
    for (const Point3d& step : {Point3d(0.5, 0, 0), Point3d(0, 0, 1), Point3d(0.3, 0.2, 0.7)})
        EXPECT_GT(meanF1([=](int seed) { return hillsWithLeaves(seed, step); }), 0.99) << step;
}

TEST(Svmcv_Sharpening, keeps_a_crease_and_the_lone_matches_between_clumps)
{
    const auto crease = [](int seed) {
        const Scene scene = creaseScene(seed, 2000);
        return selectedIf(scene, [&](int i) { return scene.labels[i] != WRONG; });
    };
    const auto clumps = [](int seed) {
        SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
        const Warp waves = standardWarp(builder.rng, STANDARD_SIZE);
        const Rect2d frame = frameOf(STANDARD_SIZE);
        builder.addSurface(900, clumpedIn(builder.rng, shrunk(frame, 100), 6, 50), waves, 0.3);
        builder.addSurface(100, evenIn(frame), waves, 1);
        return builder.finish();
    };
    EXPECT_GT(meanF1(crease), 0.99);
    EXPECT_GT(meanF1(clumps), 0.99);
}

} // namespace
} // namespace opencv_test
