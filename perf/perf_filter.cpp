// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "perf_precomp.hpp"

#include "../test/support/near_misses.hpp"

namespace opencv_test {
namespace {

const int METHODS[] = {METHOD_SHEETS, METHOD_GLOBAL};

std::vector<std::string> shapeNames()
{
    std::vector<std::string> names;
    for (const Shape& shape : timingShapes())
        names.push_back(shape.name);
    return names;
}

Scene sceneOfShape(const std::string& name, int count)
{
    const std::vector<Shape> shapes = timingShapes();
    const auto named = [&](const Shape& shape) { return shape.name == name; };
    return std::find_if(shapes.begin(), shapes.end(), named)->make(count);
}

//! The method, the number of matches, and the percentage that is wrong.
using Svmcv_Points = TestBaseWithParam<tuple<int, int, int>>;

PERF_TEST_P(Svmcv_Points, find_correspondence_views,
            Combine(testing::ValuesIn(METHODS), Values(100, 1000, 10000, 100000),
                    Values(10, 50, 90)))
{
    const int method = get<0>(GetParam());
    const Scene scene = standardScene(0, get<1>(GetParam()), 1 - get<2>(GetParam()) / 100.);
    Mat mask;
    TEST_CYCLE() findCorrespondenceViews(scene.points1, scene.points2, method, 0, mask);
    SANITY_CHECK_NOTHING();
}

//! The number of matches.
using Svmcv_NearMisses = TestBaseWithParam<int>;

PERF_TEST_P(Svmcv_NearMisses, find_correspondence_views, Values(500, 3000, 100000))
{
    const Scene scene = nearMissWaves(0, GetParam(), 30, 0.8);
    TEST_CYCLE() findCorrespondenceViews(scene.points1, scene.points2);
    SANITY_CHECK_NOTHING();
}

//! The number of matches, and the percentage that is wrong.
using Svmcv_Keypoints = TestBaseWithParam<tuple<int, int>>;

PERF_TEST_P(Svmcv_Keypoints, filter_matches,
            Combine(Values(50, 1000, 10000, 100000), Values(10, 50, 90)))
{
    const Scene scene = standardScene(0, get<0>(GetParam()), 1 - get<1>(GetParam()) / 100.);
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create();
    const std::vector<DMatch> matches = scene.matches();
    std::vector<DMatch> inliers;
    TEST_CYCLE() filter->filterMatches(scene.keypoints1, scene.keypoints2, matches, inliers);
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_Keypoints, filter_knn_matches, Combine(Values(1000, 10000), Values(50)))
{
    const Scene scene = standardScene(0, get<0>(GetParam()), 1 - get<1>(GetParam()) / 100.);
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create();
    std::vector<std::vector<DMatch>> rows = asRows(scene.matches());
    for (int i = 0; i < scene.count(); ++i)
        rows[i].emplace_back(i, (i + 1) % scene.count(), 1.f);
    std::vector<DMatch> inliers;
    TEST_CYCLE() filter->filterKnnMatches(scene.keypoints1, scene.keypoints2, rows, inliers);
    SANITY_CHECK_NOTHING();
}

//! The method, the shape, and the number of matches.
using Svmcv_Shape = TestBaseWithParam<tuple<int, std::string, int>>;

PERF_TEST_P(Svmcv_Shape, find_correspondence_views,
            Combine(testing::ValuesIn(METHODS), testing::ValuesIn(shapeNames()),
                    Values(4000, 100000)))
{
    const int method = get<0>(GetParam());
    const Scene scene = sceneOfShape(get<1>(GetParam()), get<2>(GetParam()));
    Mat mask;
    TEST_CYCLE() findCorrespondenceViews(scene.points1, scene.points2, method, 0, mask);
    SANITY_CHECK_NOTHING();
}

//! The number of matches, and of threads.
using Svmcv_Parallel = TestBaseWithParam<tuple<int, int>>;

PERF_TEST_P(Svmcv_Parallel, find_correspondence_views,
            Combine(Values(1000, 100000, 1000000), Values(1, 2)))
{
    const Scene scene = standardScene(0, get<0>(GetParam()), 0.5);
    const int threads = getNumThreads();
    setNumThreads(get<1>(GetParam()));
    Mat mask;
    TEST_CYCLE() findCorrespondenceViews(scene.points1, scene.points2, METHOD_SHEETS, 0, mask);
    setNumThreads(threads);
    SANITY_CHECK_NOTHING();
}

} // namespace
} // namespace opencv_test
