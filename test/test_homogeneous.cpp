// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"

// Points with a third coordinate: those that it divides, and those where it means something else.

namespace opencv_test {
namespace {

using Rows = std::vector<Point3d>;
using RowMaker = std::function<Point3d(const Point2d& pixel, RNG& rng)>;

//! Rows made from pixels of 800 x 600.
Rows makeRows(int seed, int count, const RowMaker& make)
{
    RNG rng = seededRng(seed);
    Rows rows;
    for (int i = 0; i < count; ++i)
    {
        const double x = rng.uniform(0., 800.), y = rng.uniform(0., 600.);
        rows.push_back(make(Point2d(x, y), rng));
    }
    return rows;
}

Point3d scaled(const Point2d& pixel, double w)
{
    return Point3d(pixel.x * w, pixel.y * w, w);
}

Point3d unit(const Point3d& ray)
{
    return ray / cv::norm(ray);
}

Point3d rayOf(const Point2d& pixel, double focal)
{
    return unit(Point3d(pixel.x - 400, pixel.y - 300, focal));
}

//! The points as the library reads them: empty views map each to itself.
std::vector<Point2d> pointsOf(InputArray rows)
{
    std::vector<Point2d> points;
    CorrespondenceViews::create()->transform(rows, points);
    return points;
}

void expectRefusalEverywhere(const Rows& rows, const std::string& cause, const std::string& wayOut)
{
    const std::vector<Point2d> plain(rows.size());
    const Ptr<CorrespondenceViews> views = CorrespondenceViews::create();
    const Matx33d camera = Matx33d::eye();
    Mat out;
    expectRefusal([&] { findCorrespondenceViews(rows, rows); }, {"srcPoints", cause, wayOut});
    expectRefusal([&] { findRelativePose(plain, rows, camera, noArray(), camera, noArray()); },
                  {"dstPoints", cause});
    expectRefusal([&] { views->computeResiduals(rows, plain, out); }, {"srcPoints", cause});
    expectRefusal([&] { views->transform(rows, out); }, {"points", cause});
}

TEST(Svmcv_ThirdCoordinate, divides_if_it_is_constant_or_the_rows_are_unit_rays)
{
    const RowMaker kinds[] = {
        [](const Point2d& p, RNG&) { return scaled(p, 1); },
        [](const Point2d& p, RNG&) { return scaled(p, -2.5); },
        [](const Point2d& p, RNG& rng) { return scaled(p, 1 - rng.uniform(0, 2) * FLT_EPSILON); },
        [](const Point2d& p, RNG&) { return rayOf(p, 60); },
        [](const Point2d& p, RNG&) { return Point3d(Point3i(rayOf(p, 800) * 1000)) / 1000; },
        [](const Point2d& p, RNG&) { return unit(scaled(p, 1)); }};
    for (const RowMaker& kind : kinds)
        for (const int count : {1, 4, 2000})
        {
            SCOPED_TRACE(cv::format("kind %d, %d rows", static_cast<int>(&kind - kinds), count));
            const Rows rows = makeRows(count, count, kind);
            const std::vector<Point2d> points = pointsOf(rows);
            for (int i = 0; i < count; ++i)
            {
                const Point2d expected(rows[i].x / rows[i].z, rows[i].y / rows[i].z);
                ASSERT_LE(cv::norm(points[i] - expected), 1e-6 * cv::norm(expected));
            }
        }
}

TEST(Svmcv_ThirdCoordinate, of_a_board_is_ignored)
{
    const std::vector<Point3i> corners = {{0, 0, 0}, {1, 0, 0}, {8, 5, 0}};
    EXPECT_EQ(std::vector<Point2d>({{0, 0}, {1, 0}, {8, 5}}), pointsOf(corners));
}

TEST(Svmcv_ThirdCoordinate, is_judged_without_the_rows_that_are_not_finite)
{
    const RowMaker kinds[] = {[](const Point2d& p, RNG&) { return Point3d(p.x, p.y, 0); },
                              [](const Point2d& p, RNG&) { return scaled(p, 2); },
                              [](const Point2d& p, RNG&) { return rayOf(p, 800); }};
    for (const RowMaker& kind : kinds)
    {
        Rows rows = makeRows(1, 100, kind);
        const std::vector<Point2d> targets = pointsOf(rows);
        rows[0] = Point3d(NAN, 0, 7);
        rows[1].z = NAN;
        rows[2].z = HUGE_VAL;
        std::vector<uchar> mask, expected(rows.size(), 1);
        std::fill_n(expected.begin(), 3, 0);
        findCorrespondenceViews(rows, targets, METHOD_HOMOGRAPHY, 0, mask);
        EXPECT_EQ(expected, mask) << &kind - kinds;
    }
}

TEST(Svmcv_ThirdCoordinate, that_varies_is_refused_with_both_ways_out)
{
    const RowMaker kinds[] = {
        // Confidences: wide, narrow, and a smooth function of the position.
        [](const Point2d& p, RNG& rng) { return Point3d(p.x, p.y, rng.uniform(0., 1.)); },
        [](const Point2d& p, RNG& rng) { return Point3d(p.x, p.y, rng.uniform(0.999, 1.)); },
        [](const Point2d& p, RNG&) { return Point3d(p.x / 800, p.y / 800, 1 - p.x / 4000); },
        // Homogeneous points: at any scale, and from a homography.
        [](const Point2d& p, RNG& rng) { return scaled(p, rng.uniform(-9., 9.)); },
        [](const Point2d& p, RNG&) { return scaled(p, 1 - 0.0007 * p.x - 0.0005 * p.y); }};
    for (const RowMaker& kind : kinds)
        for (const int count : {4, 200, 5000})
        {
            SCOPED_TRACE(cv::format("kind %d, %d rows", static_cast<int>(&kind - kinds), count));
            const Rows rows = makeRows(count, count, kind);
            expectRefusalEverywhere(rows, "homogeneous", "divide");
            expectRefusalEverywhere(rows, "confidence", "two columns");
        }
    Rows oneDiffers(5000, Point3d(3, 4, 1));
    oneDiffers.back().z = 0.5;
    expectRefusalEverywhere(oneDiffers, "confidence", "two columns");
}

TEST(Svmcv_ThirdCoordinate, of_rays_all_round_a_camera_is_refused)
{
    // A panorama's features, with the camera's axis level and then upright.
    for (const bool upright : {false, true})
        for (int seed = 0; seed < 8; seed += 2)
        {
            const RowMaker kind = [&](const Point2d& p, RNG&) {
                const double azimuth = p.x * CV_PI / 400, height = p.y / 300 - 1;
                return unit(upright ? Point3d(std::sin(azimuth), std::cos(azimuth), height)
                                    : Point3d(std::sin(azimuth), height, std::cos(azimuth)));
            };
            expectRefusalEverywhere(makeRows(seed, 40 << seed, kind), "360", "hemisphere");
        }
}

} // namespace
} // namespace opencv_test
