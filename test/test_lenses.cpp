// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"
#include "support/registration.hpp"
#include "support/pose.hpp"

namespace opencv_test {
namespace {

const Size SIZE(1280, 720);
const Matx33d WIDE(400, 0, 640, 0, 410, 360, 0, 0, 1);

//! Exact matches through a lens, by cv::projectPoints, out to the corners of both images.
Scene sceneThrough(const Mat& lens, const Vec3d& rotation, const Vec3d& step)
{
    RNG rng = seededRng(1);
    std::vector<Point3d> points(2000);
    for (Point3d& point : points)
    {
        const Point2d ray = evenPoint(rng, boxAround(Point2d(), 4, 2.6));
        point = Point3d(ray.x, ray.y, 1) * rng.uniform(5., 9.);
    }
    std::vector<Point2d> first, second;
    projectPoints(points, Vec3d(), Vec3d(), WIDE, lens, first);
    projectPoints(points, rotation, step, WIDE, lens, second);
    Scene scene;
    for (size_t i = 0; i < points.size(); ++i)
        if (frameOf(SIZE).contains(first[i]) && frameOf(SIZE).contains(second[i]))
            scene.add(KeyPoint(first[i], 1), KeyPoint(second[i], 1), RIGHT);
    scene.K1 = scene.K2 = Mat(WIDE);
    scene.t = Mat(step);
    Rodrigues(rotation, scene.R);
    return scene;
}

//! Barrel, pincushion, rational, and with a thin prism and a tilted sensor.
std::vector<Mat> lenses()
{
    return {Mat(std::vector<double>{-0.3, 0.12, 0, 0}, true),
            Mat(std::vector<double>{0.2, 0.05, 0.003, -0.002, 0.01}, true),
            Mat(std::vector<double>{0.5, 0.02, 0, 0, 0.001, 0.8, 0.1, 0.002}, true),
            Mat(std::vector<double>{-0.2, 0.05, 0.002, 0.001, 0, 0.01, 0, 0, 0.003, -0.001, 0.002,
                                    0.001, 0.02, -0.03},
                true)};
}

Views mapThrough(const Mat& lens, const Scene& scene)
{
    const auto filter = CorrespondenceViewFilter::create(METHOD_HOMOGRAPHY);
    filter->setCameras(WIDE, lens, WIDE, lens);
    return filter->filter(scene.points1, scene.points2, noArray());
}

double largestError(const Views& views, const PointVector& points, const PointVector& truth)
{
    PointVector mapped;
    views->transform(points, mapped);
    return cv::norm(mapped, truth, NORM_INF);
}

TEST(Svmcv_Lens, a_map_is_exact_in_both_directions_and_after_loading)
{
    for (const Mat& lens : lenses())
    {
        const Scene scene = sceneThrough(lens, Vec3d(0.05, -0.1, 0.1), Vec3d());
        const Views views = mapThrough(lens, scene), loaded = CorrespondenceViews::create();
        FileStorage out(".yml", FileStorage::WRITE | FileStorage::MEMORY);
        views->write(out);
        const FileStorage in(out.releaseAndGetString(), FileStorage::READ | FileStorage::MEMORY);
        EXPECT_EQ(3, static_cast<int>(in["version"]));
        loaded->read(in.root());
        for (const Views& each : {views, loaded, views->getSheet(1)})
        {
            EXPECT_LT(largestError(each, scene.points1, scene.points2), 0.01) << lens;
            EXPECT_LT(largestError(each->inverse(), scene.points2, scene.points1), 0.01) << lens;
        }
    }
}

TEST(Svmcv_Lens, the_map_of_pixels_is_that_of_points)
{
    const Mat lens = lenses()[0];
    const Views views = mapThrough(lens, sceneThrough(lens, Vec3d(0.05, -0.1, 0.1), Vec3d()));
    for (const Views& each : {views, views->refine(), views->refine(REFINE_SEAMLESS)})
    {
        Mat map, mapped;
        each->buildMap(SIZE, map);
        each->transform(pixelsOf(SIZE), mapped);
        EXPECT_LT(cv::norm(map, mapped.reshape(2, SIZE.height), NORM_INF), 0.05);
    }
}

TEST(Svmcv_Lens, a_pose_keeps_the_matches_at_the_rim)
{
    for (const Mat& lens : lenses())
    {
        const Scene scene = sceneThrough(lens, Vec3d(0.02, 0.1, 0), Vec3d(-0.6, 0.1, 0.1));
        const Outcome outcome = runWithCameras(scene, BY_POINTS, lens);
        EXPECT_GT(countKept(outcome.kept), 0.98 * scene.count()) << lens;
        EXPECT_LT(cv::norm(residualsOf(*outcome.views, scene), NORM_INF), 0.01) << lens;
        EXPECT_LT(poseError(scene, *outcome.views), 0.01) << lens;
    }
}

TEST(Svmcv_Lens, a_polynomial_that_folds_back_gives_finite_maps)
{
    const Mat lens(std::vector<double>{-0.05, 0, 0, 0, -0.001}, true);
    const Views views = mapThrough(lens, sceneThrough(lens, Vec3d(0, 0.05, 0), Vec3d()));
    ASSERT_FALSE(views->empty());
    Mat map, mapped;
    views->buildMap(Rect(-3000, 300, 7000, 4), map);
    views->transform(PointVector{{1e30f, 0}, {-5000, 1e6f}}, mapped);
    EXPECT_TRUE(checkRange(map) && checkRange(mapped));
}

} // namespace
} // namespace opencv_test
