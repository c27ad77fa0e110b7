// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"

#include <cstring>

namespace opencv_test {
namespace {

Scene variedScene(int seed)
{
    switch (seed % 4)
    {
    case 0:
        return standardScene(seed, 400, 0.5);
    case 1:
        return standardScene(seed, 1200, 0.15);
    case 2:
        return moversScene(seed, 6, 40, 0.4);
    default:
        return planarScene(seed, 100, 0.6);
    }
}

void expectSameQualityAfter(const std::function<Scene(const Scene&, RNG&)>& change)
{
    // Of F1. Cells and samples fall otherwise, so a few matches at the margin change sides.
    const double eachScene = 0.03, onAverage = 0.005;
    const int seeds = 16;
    for (Entry entry : {BY_POINTS, BY_MATCHES})
    {
        std::vector<double> gains(seeds);
        for (int seed = 0; seed < seeds; ++seed)
        {
            RNG rng = seededRng(~seed);
            const Scene scene = variedScene(seed), changed = change(scene, rng);
            const double before = scoreOf(scene, runFilter(scene, entry).kept).f1();
            gains[seed] = scoreOf(changed, runFilter(changed, entry).kept).f1() - before;
            EXPECT_GE(before, 0.9) << nameOf(entry) << ", " << scene.name;
            EXPECT_NEAR(0, gains[seed], eachScene) << nameOf(entry) << ", " << scene.name;
        }
        EXPECT_NEAR(0, meanOf(gains), onAverage) << nameOf(entry);
    }
}

void expectSameQualityWithEitherImage(const std::function<Matx33d(RNG&)>& motion)
{
    expectSameQualityAfter(
        [&](const Scene& scene, RNG& rng) { return withWarpedImage1(scene, warpOf(motion(rng))); });
    expectSameQualityAfter(
        [&](const Scene& scene, RNG& rng) { return withWarpedImage2(scene, warpOf(motion(rng))); });
}

TEST(Svmcv_Invariance, to_rotation)
{
    expectSameQualityWithEitherImage(
        [](RNG& rng) { return similarity(Point2d(), Point2d(), rng.uniform(0., CV_2PI), 1); });
}

TEST(Svmcv_Invariance, to_translation)
{
    expectSameQualityWithEitherImage([](RNG& rng) { return translation(randomStep(rng, 0, 2e4)); });
}

TEST(Svmcv_Invariance, to_scale)
{
    expectSameQualityWithEitherImage([](RNG& rng) {
        return similarity(Point2d(), Point2d(), 0, std::pow(10, rng.uniform(-1., 1.)));
    });
}

TEST(Svmcv_Invariance, to_mirroring)
{
    expectSameQualityWithEitherImage([](RNG& rng) {
        return Matx33d::diag(Vec3d(-1, 1, 1)) *
               similarity(Point2d(), Point2d(), rng.uniform(0., CV_2PI), 1);
    });
}

TEST(Svmcv_Invariance, to_swapping_the_images)
{
    expectSameQualityAfter([](const Scene& scene, RNG&) { return swapped(scene); });
}

TEST(Svmcv_Invariance, to_shuffling)
{
    expectSameQualityAfter(shuffled);
}

TEST(Svmcv_Invariance, to_sorting_by_position)
{
    expectSameQualityAfter([](const Scene& scene, RNG&) {
        std::vector<int> rows(scene.count());
        std::iota(rows.begin(), rows.end(), 0);
        std::stable_sort(rows.begin(), rows.end(),
                         [&](int a, int b) { return scene.points1[a].x < scene.points1[b].x; });
        return selected(scene, rows);
    });
}

//! Half are any bit pattern, and half the values at which arithmetic breaks.
template <typename T>
T arbitrary(RNG& rng)
{
    using Limits = std::numeric_limits<T>;
    const T edges[] = {0,
                       1,
                       Limits::max(),
                       Limits::min(),
                       Limits::denorm_min(),
                       Limits::infinity(),
                       Limits::quiet_NaN(),
                       static_cast<T>(INT_MAX)};
    if (rng.uniform(0, 2) == 0)
    {
        const T edge = edges[rng.uniform(0, 8)];
        return rng.uniform(0, 2) ? edge : -edge;
    }
    const unsigned bits[] = {rng.next(), rng.next()};
    T value;
    std::memcpy(&value, bits, sizeof value);
    return value;
}

//! A good scene at any scale, with a few or all of its numbers replaced.
Scene arbitraryScene(int seed)
{
    RNG rng = seededRng(~seed);
    Scene scene = standardScene(seed, rng.uniform(0, 150), 0.8);
    const double spoilt = std::pow(0.1, rng.uniform(0, 3));
    const float scale1 = seed % 3 ? 1 : arbitrary<float>(rng);
    const float scale2 = seed % 2 ? scale1 : seed % 5 ? 1 : arbitrary<float>(rng);
    scene.ratios.assign(scene.count(), 0.5f);
    for (int i = 0; i < scene.count(); ++i)
    {
        KeyPoint &from = scene.keypoints1[i], &to = scene.keypoints2[i];
        from.pt *= scale1;
        to.pt *= scale2;
        for (float* number : {&from.pt.x, &from.pt.y, &from.size, &from.angle, &to.pt.x, &to.pt.y,
                              &to.size, &to.angle, &scene.ratios[i]})
            if (rng.uniform(0., 1.) < spoilt)
                *number = arbitrary<float>(rng);
        scene.points1[i] = from.pt;
        scene.points2[i] = to.pt;
    }
    return scene;
}

//! A hundred for each method.
const int ARBITRARY_SEEDS = 100 * sizeof ALL_METHODS / sizeof *ALL_METHODS;

TEST(Svmcv_ArbitraryNumbers, as_floats_give_finite_answers)
{
    for (int seed = 0; seed < ARBITRARY_SEEDS && !HasFailure(); ++seed)
        checkEveryEntry(arbitraryScene(seed), anyAnswer, ALL_METHODS[seed / 100]);
}

TEST(Svmcv_ArbitraryNumbers, as_doubles_give_finite_answers)
{
    for (int seed = 0; seed < ARBITRARY_SEEDS && !HasFailure(); ++seed)
    {
        RNG rng = seededRng(seed);
        const int rows = rng.uniform(1, 100), columns = rng.uniform(2, 4);
        Mat1d src(rows, columns), dst(rows, columns);
        rng.fill(src, RNG::UNIFORM, 1, 1000);
        src.colRange(2, columns) = 1; // A third column that varies is refused.
        dst = src * (seed % 2 ? 1 : arbitrary<double>(rng));
        src *= seed % 4 ? 1 : arbitrary<double>(rng);
        for (int left = rng.uniform(0, 2 * rows); left > 0; --left)
        {
            const int index = rng.uniform(0, 2 * rows);
            (left % 2 ? src : dst)(index / 2, index % 2) = arbitrary<double>(rng);
        }
        const auto views = findCorrespondenceViews(src, dst, ALL_METHODS[seed / 100]);
        Mat residuals;
        views->computeResiduals(src, dst, residuals);
        EXPECT_EQ(static_cast<size_t>(rows), labelsOf(*views).size()) << "seed " << seed;
        EXPECT_TRUE(checkRange(Mat1d(residuals))) << "seed " << seed;
        EXPECT_TRUE(std::isfinite(views->getThreshold())) << "seed " << seed;
        EXPECT_TRUE(std::isfinite(views->getSignificance())) << "seed " << seed;
    }
}

} // namespace
} // namespace opencv_test
