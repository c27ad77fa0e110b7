// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../src/kernels/kernels.hpp"
#include "filter_checks.hpp"
#include "support/modules.hpp"
#include "support/registration.hpp"

#include "opencv2/imgproc.hpp"

#include <thread>

namespace opencv_test {
namespace {

PointVector mappedBy(const Views& views, InputArray points)
{
    PointVector mapped;
    views->transform(points, mapped);
    return mapped;
}

bool isValid(const Views& views, const Point2f& point)
{
    std::vector<uchar> valid;
    views->transform(PointVector{point}, noArray(), valid);
    return valid.at(0) == 1;
}

//! The share of an object's matches that the views map to within 5 px of their targets.
double shareFollowed(const Views& views, const Scene& scene, int object)
{
    const Scene own = selectedIf(scene, [&](int i) { return scene.labels[i] == object; });
    const PointVector mapped = mappedBy(views, own.points1);
    int followed = 0;
    for (int i = 0; i < own.count(); ++i)
        followed += cv::norm(mapped[i] - own.points2[i]) < 5;
    return static_cast<double>(followed) / own.count();
}

void expectMapIsTransform(const Views& views, Size size)
{
    // The frame around the map shows any write beyond it.
    Mat frame(size + Size(40, 2), CV_32FC2, Scalar::all(-7)), valid, mapped, flags, plain;
    Mat map = frame(Rect(Point(20, 1), size));
    views->buildMap(size, map, valid);
    views->buildMap(size, plain);
    views->transform(pixelsOf(size), mapped, flags);
    ASSERT_TRUE(checkRange(map));
    ASSERT_EQ(CV_8U, valid.type());
    EXPECT_LT(cv::norm(map, mapped.reshape(2, size.height), NORM_INF), 0.05);
    EXPECT_EQ(0, cv::norm(valid, flags.reshape(1, size.height), NORM_INF));
    EXPECT_EQ(0, cv::norm(map, plain, NORM_INF));
    map.setTo(Scalar::all(-7));
    EXPECT_EQ(0, countNonZero(frame.reshape(1) != -7));
}

//! The share of an object's unseen matches whose nearest seen inlier is of the same object.
double shareBesideTheirOwn(const Scene& seen, const Scene& unseen, int object)
{
    const Scene own = selectedIf(unseen, [&](int i) { return unseen.labels[i] == object; });
    const Scene inliers = selectedIf(seen, [&](int i) { return seen.labels[i] >= RIGHT; });
    std::vector<DMatch> nearest;
    BFMatcher().match(Mat(own.points1).reshape(1, own.count()),
                      Mat(inliers.points1).reshape(1, inliers.count()), nearest);
    std::vector<double> hits;
    hits.reserve(nearest.size());
    for (const DMatch& match : nearest)
        hits.push_back(inliers.labels[match.trainIdx] == object);
    return meanOf(hits);
}

TEST(Svmcv_Transform, follows_the_sheet_whose_matches_surround_a_point)
{
    std::vector<double> backgroundGains, discGains;
    for (int seed = 0; seed < 6; ++seed)
    {
        const Scene scene = discsScene(seed, 4);
        const Scene unseen = selectedIf(scene, [](int i) { return i % 4 == 0; });
        const Scene seen = selectedIf(scene, [](int i) { return i % 4 != 0; });
        const Views views = viewsOf(seen)->refine();
        for (int object = RIGHT; object <= 5; ++object)
            (object == RIGHT ? backgroundGains : discGains)
                .push_back(shareFollowed(views, unseen, object) -
                           shareBesideTheirOwn(seen, unseen, object));
    }
    // No rule knows a rim between two matches. One lost disc of the 24 would cost 0.04.
    EXPECT_GT(meanOf(backgroundGains), -0.01);
    EXPECT_GT(meanOf(discGains), -0.03);
}

TEST(Svmcv_Transform, follows_one_copy_of_a_template_throughout)
{
    SceneBuilder builder(1, Size(300, 200), STANDARD_SIZE);
    for (int copy = 0; copy < 3; ++copy)
        builder.addPlane(200 - 20 * copy, evenIn(Rect2d(0, 0, 300, 200)),
                         translation(Point2d(340, 250) * copy), 0.3, copy + 1);
    const Scene scene = builder.finish();
    const Views views = viewsOf(scene);
    ASSERT_EQ(3, views->getNumSheets());
    const Mat inside = pixelsOf(Size(260, 160)) + Scalar(20, 20);
    EXPECT_LT(cv::norm(mappedBy(views, inside), mappedBy(views->getSheet(1), inside), NORM_INF),
              1e-3);
    for (int copy = 1; copy <= 3; ++copy)
        EXPECT_EQ(1, shareFollowed(views->inverse(), swapped(scene), copy));
}

TEST(Svmcv_Transform, is_valid_only_among_the_matches)
{
    const Scene whole = standardScene(2, 3000, 0.7);
    const Point2f hole(300, 375);
    const Scene scene = selectedIf(whole, [&](int i) {
        return whole.points1[i].x < 650 && cv::norm(whole.points1[i] - hole) > 150;
    });
    const Views views = viewsOf(scene);
    for (const Point2f& point : PointVector{hole, {720, 375}, {300, -70}, {-1e6f, 1e6f}})
        EXPECT_FALSE(isValid(views, point)) << point;
    const Labels labels = labelsOf(*views);
    for (int i = 0; i < scene.count(); ++i)
        ASSERT_TRUE(labels[i] == 0 || isValid(views, scene.points1[i])) << i;
}

//! The matches at which the views are valid, and yet err by more than a limit.
int countValidMisses(const CorrespondenceViews& views, const Scene& scene, double limit)
{
    PointVector mapped;
    std::vector<uchar> valid;
    views.transform(scene.points1, mapped, valid);
    int misses = 0;
    for (size_t i = 0; i < mapped.size(); ++i)
        misses += valid[i] && cv::norm(mapped[i] - scene.points2[i]) > limit;
    return misses;
}

TEST(Svmcv_Transform, of_scattered_depths_is_valid_only_where_it_predicts_them)
{
    for (int seed = 0; seed < 40; ++seed)
        for (const int method : {METHOD_SHEETS, METHOD_RIGID})
        {
            const Scene scene = foliageScene(seed, 300);
            const Views views = viewsOf(scene, method);
            // On some seeds a sheet holds the commonest depths, and passes for a surface.
            ASSERT_GT(countNonZero(labelsOf(*views)), seed == 1 ? 270 : 100) << seed;
            for (const Views& way : {views, views->refine(), views->refine(REFINE_SEAMLESS)})
                EXPECT_LT(countValidMisses(*way, scene, 8), 6) << seed << ", " << method;
        }
}

TEST(Svmcv_Transform, of_a_seamless_map_is_hardly_valid_on_the_movers_that_it_leaves_out)
{
    for (int seed = 0; seed < 3; ++seed)
    {
        const Scene scene = moversScene(seed, 300, 30);
        EXPECT_LT(countValidMisses(*viewsOf(scene)->refine(REFINE_SEAMLESS), scene, 20),
                  scene.count() / 40)
            << seed;
    }
}

TEST(Svmcv_Transform, is_finite_for_any_point)
{
    const double inf = std::numeric_limits<double>::infinity();
    const std::vector<Point2d> points = {{NAN, 1},     {1, -inf},    {DBL_MAX, -DBL_MAX},
                                         {-1e30, 1e9}, {1e7, -1e12}, {-1e5, -1e5}};
    const Scene plane = planarScene(3, 300, 0.8);
    for (const Views& views : {viewsOf(plane), viewsOf(plane, METHOD_GLOBAL),
                               viewsOf(discsScene(3, 2))->refine(), CorrespondenceViews::create()})
    {
        Mat mapped, valid;
        views->transform(points, mapped, valid);
        EXPECT_EQ(0, countNonZero(valid));
        EXPECT_EQ(12, countNonZero(cv::abs(mapped.reshape(1)) <= DBL_MAX));
        for (const Point2f& point : mappedBy(views, points))
            EXPECT_TRUE(std::isfinite(point.x) && std::isfinite(point.y));
    }
}

TEST(Svmcv_Transform, takes_every_layout_and_its_own_output)
{
    const Views views = viewsOf(discsScene(4, 2));
    const std::vector<Point> points = {{10, 20}, {500, 400}, {900, 100}, {333, 700}};
    const Mat column = Mat(points, true).reshape(2, 4);
    Mat expected, doubles, wide(4, 3, CV_32F, Scalar(1));
    views->transform(points, expected);
    ASSERT_EQ(CV_32FC2, expected.type());
    ASSERT_EQ(Size(1, 4), expected.size());
    column.reshape(1).convertTo(wide.colRange(0, 2), CV_32F);
    for (const Mat& layout : {column.reshape(1), column.reshape(2, 1), wide, wide.colRange(0, 2)})
        EXPECT_EQ(PointVector(expected), mappedBy(views, layout));

    column.convertTo(doubles, CV_64F);
    EXPECT_EQ(PointVector(expected), mappedBy(views, doubles));
    views->transform(doubles, doubles);
    EXPECT_EQ(CV_64FC2, doubles.type());
    PointVector inPlace(points.begin(), points.end());
    views->transform(inPlace, inPlace);
    EXPECT_EQ(PointVector(expected), inPlace);
    UMat onDevice, valid;
    column.copyTo(onDevice);
    views->transform(onDevice, onDevice, valid);
    EXPECT_EQ(0, cv::norm(expected, onDevice, NORM_INF));
    EXPECT_EQ(4u, valid.total());

    views->transform(PointVector(), inPlace, valid);
    EXPECT_TRUE(inPlace.empty() && valid.empty());
}

TEST(Svmcv_Mapping, malformed_calls_throw)
{
    const Views views = viewsOf(planarScene(5, 100, 1));
    Mat result;
    std::vector<float> floats;
    EXPECT_THROW(views->transform(Mat::zeros(20, 30, CV_8U), result), cv::Exception);
    EXPECT_THROW(views->transform(PointVector(2), floats), cv::Exception);
    EXPECT_THROW(views->transform(PointVector(2), result, floats), cv::Exception);
    EXPECT_THROW(views->buildMap(Size(4, 4), floats), cv::Exception);
    for (const Size size : {Size(), Size(-4, -4), Size(5, 0), Size(65536, 65536), Size(INT_MAX, 2)})
        EXPECT_THROW(views->buildMap(size, result), cv::Exception) << size;
    for (const int label : {-1, 0, views->getNumSheets() + 1})
        EXPECT_THROW(views->getSheet(label), cv::Exception) << label;
    EXPECT_TRUE(result.empty());
}

TEST(Svmcv_BuildMap, equals_transform)
{
    const Size size(1100, 421);
    const Scene waves = standardScene(6, 500, 0.7, 0.5, size);
    expectMapIsTransform(viewsOf(waves)->refine(), size);
    expectMapIsTransform(viewsOf(waves, METHOD_GLOBAL), Size(333, 77));
    expectMapIsTransform(viewsOf(discsScene(6, 3, Size(500, 400)))->refine(), Size(517, 409));
    expectMapIsTransform(viewsOf(moversScene(6, 12, 40)), Size(400, 300));
    expectMapIsTransform(viewsOf(standardScene(6, 300, 1, 0.02, Size(40, 30)))->refine(),
                         Size(40, 30));
    for (const Size thin : {Size(1, 1), Size(1, 70), Size(2049, 1)})
        expectMapIsTransform(viewsOf(waves), thin);
    expectMapIsTransform(CorrespondenceViews::create(), Size(9, 5));
}

TEST(Svmcv_BuildMap, takes_any_rectangle)
{
    const Views layers = viewsOf(parallaxScene(6, 800, 15));
    for (const Views& views :
         {layers, layers->refine(REFINE_SEAMLESS), CorrespondenceViews::create()})
        for (const Rect& area :
             {Rect(-600, 97, 1130, 45), Rect(131, -150, 33, 700), Rect(5000, -9000, 3, 2)})
        {
            Mat map, valid, mapped, flags;
            views->buildMap(area, map, valid);
            views->transform(pixelsOf(area.size()) + Scalar(area.x, area.y), mapped, flags);
            EXPECT_LT(cv::norm(map, mapped.reshape(2, area.height), NORM_INF), 0.05) << area;
            EXPECT_EQ(0, cv::norm(valid, flags.reshape(1, area.height), NORM_INF)) << area;
        }
    Mat map;
    for (const int corner : {INT_MIN, INT_MAX})
    {
        layers->buildMap(Rect(corner, corner, 40, 40), map);
        EXPECT_TRUE(checkRange(map));
    }
    for (const Rect& area : {Rect(3, 3, 0, 5), Rect(0, 0, -2, -2), Rect(-9, -9, 65536, 65536)})
        expectRefusal([&] { layers->buildMap(area, map); }, {"area", "pixels"});
}

TEST(Svmcv_BuildMap, every_instruction_set_writes_the_same_row_and_no_more)
{
    const Matx33f homography(0.9f, 0.2f, 5, -0.1f, 1.1f, -3, 1e-3f, 2e-4f, 1);
    Mat_<float> data(9, 40 + PADDING);
    seededRng(7).fill(data, RNG::UNIFORM, -100, 100);
    const RowOffsets coarse = {data[1], data[3], data.cols, 0.25f},
                     fine = {data[5], data[7], data.cols, 0.5f};
    for (int set = 0; set < ISA_COUNT; ++set)
        for (int size = 0; kernelsFor(set) && size < 40; ++size)
        {
            const bool detailed = size % 3 == 0;
            const MapRow row = {
                homography.val, data[0], 30, coarse, detailed ? fine : RowOffsets(), 2, 10, 20};
            PointVector map(size + 1, Point2f(-7, -7));
            kernelsFor(set)->mapRow(row, size, &map[0].x);
            ASSERT_EQ(Point2f(-7, -7), map[size]);
            for (int i = 0; i < size; ++i)
            {
                const Point2d bend(0.75 * data(1, i) + 0.25 * data(2, i),
                                   0.75 * data(3, i) + 0.25 * data(4, i));
                const Point2d detail(data(5, i) + data(6, i), data(7, i) + data(8, i));
                const Point2f expected = Point2d(10, 20) +
                                         2 * (project(homography, Point2d(data(0, i), 30)) + bend) +
                                         (detailed ? detail : Point2d());
                ASSERT_LT(cv::norm(expected - map[i]), 1e-3) << "set " << set;
            }
        }
}

TEST(Svmcv_BuildMap, fills_umats_and_vectors)
{
    const Views views = viewsOf(planarScene(7, 100, 1));
    const Size size(70, 50);
    Mat map, valid;
    UMat deviceMap, deviceValid;
    PointVector list;
    std::vector<uchar> flags;
    views->buildMap(size, map, valid);
    views->buildMap(size, deviceMap, deviceValid);
    views->buildMap(size, list, flags);
    EXPECT_EQ(0, cv::norm(map, deviceMap, NORM_INF) + cv::norm(valid, deviceValid, NORM_INF));
    EXPECT_EQ(PointVector(map.begin<Point2f>(), map.end<Point2f>()), list);
    EXPECT_EQ(std::vector<uchar>(valid.begin<uchar>(), valid.end<uchar>()), flags);
}

TEST(Svmcv_Inverse, swaps_the_images)
{
    const Scene scene = discsScene(8, 2);
    const Views views = viewsOf(scene), inverse = views->inverse();
    EXPECT_EQ(labelsOf(*views), labelsOf(*inverse));
    EXPECT_EQ(residualsOf(*views, scene), residualsOf(*inverse, swapped(scene)));
    EXPECT_EQ(mappedBy(views, scene.points1), mappedBy(inverse->inverse(), scene.points1));
    EXPECT_TRUE(CorrespondenceViews::create()->inverse()->refine()->empty());
}

TEST(Svmcv_Inverse, keeps_the_threshold_a_bound_at_any_scale)
{
    for (const double scale : {0.25, 4.})
    {
        SceneBuilder builder(1, STANDARD_SIZE, Size(4000, 3000));
        builder.addPlane(300, evenIn(frameOf(STANDARD_SIZE)),
                         Matx33d(scale, 0, 0, 0, scale, 0, 0, 0, 1), 0.6);
        const Scene scene = builder.finish();
        for (const int method :
             {METHOD_HOMOGRAPHY, METHOD_AFFINE, METHOD_SIMILARITY, METHOD_RIGID, METHOD_SHEETS})
        {
            const Views views = findCorrespondenceViews(scene.points1, scene.points2, method, 2);
            const Views inverse = views->inverse();
            const Labels labels = labelsOf(*views);
            const Scene kept = swapped(selectedIf(scene, [&](int i) { return labels[i] == 1; }));
            ASSERT_GT(kept.points1.size(), 100u);
            for (const Views& back :
                 {inverse, inverse->getSheet(1), inverse->refine(), views->refine()->inverse()})
                EXPECT_LE(cv::norm(residualsOf(*back, kept), NORM_INF), back->getThreshold())
                    << scale << ", " << method;
            EXPECT_LE(inverse->getThreshold(), std::max(2 / scale, 2.) * 1.01) << method;
        }
    }
}

TEST(Svmcv_Sheet, holds_one_object_and_its_outline)
{
    const Scene scene = discsScene(9, 3);
    const Views views = viewsOf(scene);
    const Labels labels = labelsOf(*views);
    ASSERT_GE(views->getNumSheets(), 4);
    for (int label = 1; label <= views->getNumSheets(); ++label)
    {
        const Views sheet = views->getSheet(label);
        const Labels own = labelsOf(*sheet);
        ASSERT_EQ(1, sheet->getNumSheets());
        for (int i = 0; i < scene.count(); ++i)
            ASSERT_EQ(labels[i] == label ? 1 : 0, own[i]);
        EXPECT_LE(sheet->getSignificance(), views->getSignificance());

        PointVector outline, hull;
        sheet->getOutline(outline);
        convexHull(selectedIf(scene, [&](int i) { return own[i] == 1; }).points1, hull);
        EXPECT_EQ(hull.size(), outline.size());
        EXPECT_NEAR(1, contourArea(outline, true) / contourArea(hull, true), 1e-5);
        for (const Point2f& corner : hull)
            EXPECT_NEAR(0, pointPolygonTest(outline, corner, true), 1e-3);
    }
    PointVector outline(3);
    CorrespondenceViews::create()->getOutline(outline);
    EXPECT_TRUE(outline.empty());
}

TEST(Svmcv_Sheet, reports_its_own_threshold)
{
    SceneBuilder builder(1, STANDARD_SIZE, STANDARD_SIZE);
    builder.addPlane(300, evenIn(Rect2d(0, 0, 400, 750)), Matx33d::eye(), 0.1, 1);
    builder.addPlane(200, evenIn(Rect2d(600, 0, 300, 600)), translation(Point2d(50, 90)), 1.5, 2);
    const Scene scene = builder.finish();
    const Scene still = selectedIf(scene, [&](int i) { return scene.labels[i] == 1; });
    const Views views = viewsOf(scene);
    ASSERT_GT(views->getThreshold(), 3);
    for (const Views& whole : {views, views->refine(), views->refine(REFINE_SEAMLESS)})
    {
        const Views sheet = whole->getSheet(1);
        EXPECT_EQ(cv::norm(residualsOf(*sheet, still), NORM_INF), sheet->getThreshold());
        EXPECT_LT(sheet->getThreshold(), 0.5);
    }
    const Views given = findCorrespondenceViews(scene.points1, scene.points2, METHOD_SHEETS, 7);
    EXPECT_EQ(7, given->getSheet(1)->getThreshold());
}

TEST(Svmcv_Residuals, of_many_sheets_are_the_least_of_each_alone)
{
    Scene scene = withWarpedImage2(moversScene(3, 260, 20, 0.1),
                                   warpOf(similarity(Point2d(), Point2d(), 1, 2.5)));
    const Views views = viewsOf(scene);
    ASSERT_GT(views->getNumSheets(), 200);
    // Whole objects that no view explains fill cells too, at every distance from the views.
    for (int i = 0; i < scene.count(); ++i)
        if (scene.labels[i] % 3 == 1)
            scene.points2[i].x += static_cast<float>(scene.labels[i]);
    scene.points1[0] = Point2f(1e30f, NAN);
    scene.points2[1] = Point2f(-1e9f, 1e9f);
    std::vector<float> least(scene.count(), FLT_MAX);
    for (int label = 1; label <= views->getNumSheets(); ++label)
    {
        const std::vector<float> own = residualsOf(*views->getSheet(label), scene);
        for (int i = 0; i < scene.count(); ++i)
            least[i] = std::min(least[i], own[i]);
    }
    EXPECT_TRUE(least == residualsOf(*views, scene));
}

TEST(Svmcv_Mapping, outline_of_a_grid_is_its_corners)
{
    const Mat grid = pixelsOf(Size(30, 20)) * 10;
    PointVector outline;
    findCorrespondenceViews(grid, grid + Scalar(5, 7))->getOutline(outline);
    EXPECT_EQ(4u, outline.size());
    EXPECT_NEAR(290 * 190, contourArea(outline), 0.1);
}

TEST(Svmcv_Mapping, every_shape_of_input_gives_finite_answers)
{
    std::vector<Scene> scenes;
    for (const Shape& shape : timingShapes())
        scenes.push_back(shape.make(150));
    SceneBuilder line(10, STANDARD_SIZE, STANDARD_SIZE);
    line.addPlane(
        100, [](RNG& rng) { return Point2d(rng.uniform(0., 900.), 50); },
        translation(Point2d(3, 4)), 0);
    scenes.push_back(line.finish());
    for (const Scene& scene : scenes)
        for (const int method : ALL_METHODS)
            for (const int mode : {REFINE_SHEETS, REFINE_SEAMLESS})
            {
                const Views views = viewsOf(scene, method)->refine(mode);
                Mat map, valid;
                views->buildMap(Size(64, 48), map, valid);
                EXPECT_TRUE(checkRange(map));
                EXPECT_TRUE(checkRange(mappedBy(views->inverse(), scene.points2)));
            }
}

//! The first call learns the backward views.
Mat backwardMapOf(const Views& views, Size size)
{
    Mat map;
    views->inverse()->buildMap(size, map);
    return map;
}

TEST(Svmcv_Mapping, threads_share_views_and_change_no_bit)
{
    const Scene scene = discsScene(11, 2);
    const Size size(300, 200);
    const int usual = getNumThreads();
    setNumThreads(1);
    Mat expected, maps[4];
    viewsOf(scene)->refine()->buildMap(size, expected);
    expected.push_back(backwardMapOf(viewsOf(scene)->refine(), size));
    setNumThreads(usual);
    const Views views = viewsOf(scene)->refine();
    std::vector<std::thread> threads;
    for (Mat& map : maps)
        threads.emplace_back([&] {
            views->buildMap(size, map);
            map.push_back(backwardMapOf(views, size));
        });
    for (std::thread& thread : threads)
        thread.join();
    for (const Mat& map : maps)
        EXPECT_EQ(0, cv::norm(expected, map, NORM_INF));
}

} // namespace
} // namespace opencv_test
