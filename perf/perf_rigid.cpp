// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "perf_precomp.hpp"

#include "../test/support/map_scenes.hpp"
#include "../test/support/rigid_scenes.hpp"

namespace opencv_test {
namespace {

//! The number of matches, and the percentage that is wrong.
using Svmcv_RigidPoints = TestBaseWithParam<tuple<int, int>>;

PERF_TEST_P(Svmcv_RigidPoints, find_correspondence_views,
            Combine(Values(100, 1000, 10000, 100000), Values(10, 50, 90)))
{
    const int count = get<0>(GetParam()), wrong = count / 100 * get<1>(GetParam());
    const Scene scene = courtyardScene(0, count - wrong, wrong);
    Mat mask;
    TEST_CYCLE() findCorrespondenceViews(scene.points1, scene.points2, METHOD_RIGID, 0, mask);
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_RigidPoints, find_relative_pose,
            Combine(Values(100, 1000, 10000, 100000), Values(10, 50, 90)))
{
    const int count = get<0>(GetParam()), wrong = count / 100 * get<1>(GetParam());
    const Scene scene = courtyardScene(0, count - wrong, wrong);
    Mat mask;
    TEST_CYCLE()
    findRelativePose(scene.points1, scene.points2, scene.K1, noArray(), scene.K2, noArray(), 0,
                     mask);
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_RigidPoints, get_pose_covariance, Combine(Values(100, 1000, 100000), Values(10)))
{
    const int count = get<0>(GetParam()), wrong = count / 100 * get<1>(GetParam());
    const Scene scene = courtyardScene(0, count - wrong, wrong);
    const auto views =
        findRelativePose(scene.points1, scene.points2, scene.K1, noArray(), scene.K2, noArray());
    TEST_CYCLE() views->getPoseCovariance();
    SANITY_CHECK_NOTHING();
}

//! The method, the number of matches, of which half are wrong, and whether the lenses distort.
using Svmcv_Lens = TestBaseWithParam<tuple<int, int, bool>>;

PERF_TEST_P(Svmcv_Lens, filter,
            Combine(Values<int>(METHOD_HOMOGRAPHY, METHOD_RIGID), Values(100, 2000, 50000),
                    Values(false, true)))
{
    const int method = get<0>(GetParam()), count = get<1>(GetParam());
    const Mat lens(Vec4d(-0.28, 0.08, 0, 0) * (get<2>(GetParam()) ? 1 : 0), true);
    const Scene courtyard = courtyardScene(0, count / 2, count / 2);
    Scene scene = method == METHOD_RIGID ? courtyard : planarScene(0, count, 0.5);
    scene.K1 = scene.K2 = courtyard.K1;
    scene = withLens(scene, lens);
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create(method);
    filter->setCameras(scene.K1, lens, scene.K2, lens);
    TEST_CYCLE() filter->filter(scene.points1, scene.points2, noArray());
    SANITY_CHECK_NOTHING();
}

//! The method, and the number of matches, of which half are wrong.
using Svmcv_Matrix = TestBaseWithParam<tuple<int, int>>;

PERF_TEST_P(Svmcv_Matrix, find_correspondence_views,
            Combine(Values(+METHOD_HOMOGRAPHY, +METHOD_AFFINE, +METHOD_SIMILARITY,
                           +METHOD_EUCLIDEAN, +METHOD_TRANSLATION),
                    Values(20, 2000, 100000)))
{
    const int method = get<0>(GetParam());
    const Scene scene = mapScene(method, 0, get<1>(GetParam()), 0.5);
    Mat mask;
    TEST_CYCLE() findCorrespondenceViews(scene.points1, scene.points2, method, 0, mask);
    SANITY_CHECK_NOTHING();
}

//! The number of a scene in rigidKinds().
using Svmcv_RigidKind = TestBaseWithParam<int>;

PERF_TEST_P(Svmcv_RigidKind, filter_matches,
            testing::Range(0, static_cast<int>(rigidKinds().size())))
{
    const Scene scene = rigidKinds()[GetParam()].make(0);
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create(METHOD_RIGID);
    const std::vector<DMatch> matches = scene.matches();
    std::vector<DMatch> inliers;
    TEST_CYCLE() filter->filterMatches(scene.keypoints1, scene.keypoints2, matches, inliers);
    SANITY_CHECK_NOTHING();
}

} // namespace
} // namespace opencv_test
