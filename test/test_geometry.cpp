// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"

// Motions, coordinate systems and sizes that must all work on the default settings.

namespace opencv_test {
namespace {

const int SEEDS = 4;
//! The true motion has an F1 of about 1: under one outlier in 2,000 falls within 10 px of it.
const double GOOD_F1 = 0.97;

Scene ordinaryScene(int seed)
{
    return standardScene(seed, 500, 0.6);
}

Warp affine(double scaleX, double scaleY, const Point2d& offset = Point2d())
{
    return warpOf(Matx33d(scaleX, 0, offset.x, 0, scaleY, offset.y, 0, 0, 1));
}

void expectAllKeptUnder(const Matx33d& exact)
{
    for (int count : {30, 300, 3000})
    {
        SceneBuilder builder(count, STANDARD_SIZE, STANDARD_SIZE);
        builder.addPlane(count, evenIn(frameOf(STANDARD_SIZE)), exact, 0);
        checkEveryEntry(builder.finish(),
                        [&](const Outcome& outcome) { EXPECT_EQ(count, countKept(outcome.kept)); });
    }
}

TEST(Svmcv_ExactMotion, identical_images_keep_all)
{
    expectAllKeptUnder(Matx33d::eye());
}

TEST(Svmcv_ExactMotion, a_translation_keeps_all)
{
    expectAllKeptUnder(translation(Point2d(37, -1200.5)));
}

TEST(Svmcv_ExactMotion, a_stretch_of_up_to_five_keeps_all)
{
    for (double stretch : {2., 3.5, 5., 0.2})
        for (double angle : {0., 0.7})
        {
            SCOPED_TRACE(cv::format("stretch %g at %g", stretch, angle));
            expectAllKeptUnder(Matx33d(stretch, 0, 10, 0, 1, 20, 0, 0, 1) *
                               similarity(Point2d(), Point2d(), angle, 1));
        }
}

void expectGoodWithBothWarped(const Warp& warp)
{
    for (int seed = 0; seed < SEEDS; ++seed)
        expectF1(withWarpedImage1(withWarpedImage2(ordinaryScene(seed), warp), warp), GOOD_F1);
}

TEST(Svmcv_Coordinates, may_be_negative)
{
    expectGoodWithBothWarped(affine(1, 1, Point2d(-5000, -400)));
}

TEST(Svmcv_Coordinates, may_be_normalised)
{
    expectGoodWithBothWarped(affine(0.002, 0.002, Point2d(-1, -0.75)));
    expectGoodWithBothWarped(affine(2. / 1000, 2. / 750, Point2d(-1, -1)));
}

TEST(Svmcv_Coordinates, may_span_8000_px)
{
    for (int seed = 0; seed < SEEDS; ++seed)
        for (double noise : {1, 6})
            expectF1(standardScene(seed, 1000, 0.5, noise, Size(8000, 6000)), GOOD_F1);
}

TEST(Svmcv_Coordinates, may_be_those_of_a_map)
{
    // A tenth of a unit per pixel, where a float could not tell ten pixels apart.
    const auto onMap = [](const std::vector<Point2f>& points, const Point2d& origin) {
        std::vector<Point2d> result(points.begin(), points.end());
        for (Point2d& point : result)
            point = origin + 0.1 * point;
        return result;
    };
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        const Scene scene = ordinaryScene(seed);
        const std::vector<Point2d> src = onMap(scene.points1, Point2d(1e7, 9.5e6));
        const std::vector<Point2d> dst = onMap(scene.points2, Point2d(-1.2e7, 1e7));
        for (const auto& views : {findCorrespondenceViews(src, dst),
                                  CorrespondenceViewFilter::create()->filter(src, dst, noArray())})
            EXPECT_GE(scoreOf(scene, labelsOf(*views)).f1(), GOOD_F1) << scene.name;
    }
}

TEST(Svmcv_Motion, may_rotate_by_any_angle)
{
    const Rect2d frame = frameOf(STANDARD_SIZE);
    for (int degrees = 0; degrees < 360; degrees += 15)
    {
        SceneBuilder builder(degrees, STANDARD_SIZE, STANDARD_SIZE);
        const Matx33d rotation =
            similarity(centreOf(frame), centreOf(frame), degrees * CV_PI / 180, 1);
        builder.addPlane(200, evenIn(frame), rotation, 1);
        builder.addEvenClutter(200);
        expectF1(builder.finish(), GOOD_F1);
    }
}

TEST(Svmcv_Motion, may_mirror)
{
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        expectF1(withWarpedImage2(ordinaryScene(seed), affine(-1, 1, Point2d(1000, 0))), GOOD_F1);
        // Whoever flips the y axis of keypoints seldom mends their angles.
        Scene flipped = ordinaryScene(seed);
        for (int i = 0; i < flipped.count(); ++i)
            moveTarget(flipped, i, Point2f(flipped.points2[i].x, 750 - flipped.points2[i].y));
        expectF1(flipped, GOOD_F1);
    }
}

TEST(Svmcv_Motion, may_scale_by_four_either_way)
{
    const Rect2d frame = frameOf(STANDARD_SIZE);
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
        const Matx33d scaling = randomHomography(builder.rng, frame, centreOf(frame), 0.25, 0.1);
        builder.addPlane(200, evenIn(frame), scaling, 0.5);
        builder.addEvenClutter(400);
        const Scene scene = builder.finish();
        expectF1(scene, GOOD_F1);
        expectF1(swapped(scene), GOOD_F1);
    }
}

using Svmcv_Count = TestWithParam<int>;

TEST_P(Svmcv_Count, gives_high_recall)
{
    const int count = GetParam(), seeds = count < 1000 ? 20 : 2;
    for (Entry entry : ALL_ENTRIES)
    {
        std::vector<double> recalls(seeds);
        for (int seed = 0; seed < seeds; ++seed)
        {
            const Scene scene = standardScene(seed, count, 0.8);
            recalls[seed] = scoreOf(scene, runFilter(scene, entry).kept).recall();
        }
        // Ten right matches leave gaps as wide as the scene's waves.
        EXPECT_GE(meanOf(recalls), count < 20 ? 0.85 : 0.95) << nameOf(entry);
    }
}

INSTANTIATE_TEST_CASE_P(/**/, Svmcv_Count, Values(12, 40, 150, 5000));

} // namespace
} // namespace opencv_test
