// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"

// Points with a third coordinate: those that it divides, and those where it means something else.

namespace opencv_test {
namespace {

using Rows = std::vector<Point3d>;
using RowMaker = std::function<Point3d(const Point2d& pixel, RNG& rng)>;

//! Pixels of 800 x 600: spread evenly for an even seed, and in clumps for an odd one.
Rows makeRows(int seed, int count, const RowMaker& make)
{
    RNG rng = seededRng(seed);
    Rows rows;
    Point2d centre;
    for (int i = 0; i < count; ++i)
    {
        if (seed % 2 == 0 || i % (count / 12 + 1) == 0)
            centre = Point2d(rng.uniform(40., 760.), rng.uniform(40., 560.));
        rows.push_back(make(centre + Point2d(rng.uniform(-40., 40.), rng.uniform(-40., 40.)), rng));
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

double anySign(RNG& rng)
{
    return rng.uniform(0, 2) ? 1 : -1;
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

TEST(Svmcv_ThirdCoordinate, of_any_homogeneous_points_divides)
{
    const RowMaker kinds[] = {
        [](const Point2d& p, RNG& rng) { return scaled(p, rng.uniform(0.3, 1.)); },
        [](const Point2d& p, RNG& rng) { return scaled(p, rng.uniform(0.98, 1.)); },
        [](const Point2d& p, RNG& rng) { return scaled(p, anySign(rng) * rng.uniform(0.1, 9.)); },
        // The denominator of a homography, and the depths of a floor and of a box before a wall.
        [](const Point2d& p, RNG&) { return scaled(p, 1 - 0.0007 * p.x - 0.0005 * p.y); },
        [](const Point2d& p, RNG& rng) {
            return scaled(p, 900 / (p.y + 100) + rng.gaussian(0.01));
        },
        [](const Point2d& p, RNG& rng) {
            return scaled(p, (p.x > 450 ? 2 : 7) + rng.gaussian(0.02));
        },
        [](const Point2d& p, RNG& rng) { return anySign(rng) * unit(scaled(p, 1)); },
        [](const Point2d& p, RNG&) { return rayOf(p, 60); },
        [](const Point2d& p, RNG&) { return -rayOf(p, 60); },
        [](const Point2d& p, RNG& rng) { return anySign(rng) * rayOf(p, 300); },
        // A cloud of points before a camera.
        [](const Point2d& p, RNG& rng) {
            return Point3d(p.x / 800, p.y / 800, rng.uniform(0.5, 1.));
        }};
    const Ptr<CorrespondenceViews> identity = CorrespondenceViews::create();
    for (const RowMaker& kind : kinds)
        for (int seed = 0; seed < 60; ++seed)
        {
            const Rows rows = makeRows(seed, 10 << (seed / 2 % 8), kind);
            std::vector<Point2d> points;
            ASSERT_NO_THROW(identity->transform(rows, points))
                << &kind - kinds << ", seed " << seed;
            const Point2d expected(rows[3].x / rows[3].z, rows[3].y / rows[3].z);
            ASSERT_LT(cv::norm(points[3] - expected), 1e-6 * cv::norm(expected));
        }
}

TEST(Svmcv_ThirdCoordinate, that_is_a_confidence_or_a_size_is_refused)
{
    const std::function<double(RNG&)> numbers[] = {
        [](RNG& rng) { return rng.uniform(0.3, 1.); },
        [](RNG& rng) { return rng.uniform(0, 11) / 10.; },
        [](RNG& rng) { return 1 - 0.9 * std::pow(rng.uniform(0., 1.), 4); },
        [](RNG& rng) { return 0.005 * std::exp(rng.uniform(0., 5.)); },
        [](RNG& rng) { return 2 * std::exp(rng.uniform(0., 3.)); }};
    for (const auto& number : numbers)
        for (int seed = 0; seed < 8; ++seed)
        {
            SCOPED_TRACE(cv::format("kind %d, seed %d", static_cast<int>(&number - numbers), seed));
            const Point2d origin = seed % 4 == 2 ? Point2d(612345, 5412345) : Point2d();
            const RowMaker kind = [&](const Point2d& p, RNG& rng) {
                return Point3d(p.x + origin.x, p.y + origin.y, number(rng));
            };
            expectRefusalEverywhere(makeRows(seed, 100 << seed, kind), "confidence", "two columns");
        }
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
