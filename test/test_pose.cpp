// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// METHOD_RIGID with known cameras. Poses are held to those of the true inliers.

#include "filter_checks.hpp"
#include "true_fits.hpp"

#include <map>

namespace opencv_test {
namespace {

const int SEEDS = 30;

TEST(Svmcv_Pose, every_kind_of_scene_gets_its_geometry_and_its_pose)
{
    // Camera 2 may hardly see a small object, and a few of many repeated windows may lie along the
    // epipolar lines by chance. Every other scene must get its true geometry.
    std::map<std::string, int> ambiguous = {{"one_object", 2}, {"plane_repeated", 2}};
    for (const RigidKind& kind : rigidKinds())
    {
        PairedErrors errors;
        int mistaken = 0;
        for (int seed = 0; seed < SEEDS; ++seed)
        {
            const Scene scene = kind.make(seed);
            const Outcome outcome = runWithCameras(scene, seed % 2 ? BY_POINTS : BY_MATCHES);
            errors.add(poseError(scene, *outcome.views),
                       poseErrorOfTrueInliers(scene, kind.geometry));
            mistaken += outcome.views->getGeometry() != kind.geometry;
        }
        EXPECT_LE(errors.ratio(), ERROR_FACTOR) << kind.name;
        EXPECT_LE(mistaken, ambiguous[kind.name]) << kind.name;
    }
}

TEST(Svmcv_Pose, each_geometry_fixes_its_own_matrices)
{
    const Ptr<CorrespondenceViews> general = runWithCameras(courtyardScene(0)).views;
    const Ptr<CorrespondenceViews> planar = runWithCameras(wallScene(0, 0, 0)).views;
    const Ptr<CorrespondenceViews> rotating = runWithCameras(tripodScene(0, 0.1)).views;
    const Ptr<CorrespondenceViews> none = runFilter(courtyardScene(0), BY_POINTS).views;
    const auto fixed = [](const Ptr<CorrespondenceViews>& views) {
        std::string names;
        const Mat matrices[] = {views->getFundamentalMat(), views->getHomography(),
                                views->getEssentialMat(), views->getRotation(),
                                views->getTranslation()};
        for (int k = 0; k < 5; ++k)
            names.append(matrices[k].empty() ? 0 : 1, "FHERt"[k]);
        return names;
    };
    EXPECT_EQ(fixed(general), "FERt");
    EXPECT_EQ(fixed(planar), "HERt");
    EXPECT_EQ(fixed(rotating), "HR");
    EXPECT_EQ(fixed(none), "");
    EXPECT_EQ(fixed(planar->getSheet(1)->refine()), "HERt");
    EXPECT_EQ(none->getGeometry(), GEOMETRY_NONE);
}

TEST(Svmcv_Pose, the_matrices_agree_and_inverse_inverts_them)
{
    const Scene scene = croppedScene(1);
    std::vector<uchar> mask;
    const Ptr<CorrespondenceViews> views = findRelativePose(
        scene.points1, scene.points2, scene.K1, noArray(), scene.K2, noArray(), 0, mask);
    const Matx33d R = views->getRotation(), E = views->getEssentialMat();
    const Vec3d t = views->getTranslation();
    EXPECT_NEAR(cv::norm(t), 1, 1e-9);
    EXPECT_LT(cv::norm(R * R.t() - Matx33d::eye()), 1e-9);
    EXPECT_LT(cv::norm(E - svmcv_test::crossMatrix(t) * R), 1e-9);
    const Matx33d fromF =
        Matx33d(scene.K2).t() * Matx33d(views->getFundamentalMat()) * Matx33d(scene.K1);
    EXPECT_NEAR(std::abs(fromF.dot(E)), cv::norm(fromF) * cv::norm(E), 1e-9 * cv::norm(fromF));

    const Ptr<CorrespondenceViews> back = views->inverse();
    EXPECT_LT(cv::norm(Matx33d(back->getRotation()) - R.t()), 1e-12);
    EXPECT_LT(cv::norm(R * Vec3d(back->getTranslation()) + t), 1e-12);
    EXPECT_LT(cv::norm(Matx33d(back->getEssentialMat()) - E.t()), 1e-9);

    std::vector<Point2d> points1, points2;
    views->getPoints(points1, points2);
    const Scene kept = selectedIf(scene, [&](int i) { return mask[i] != 0; });
    ASSERT_EQ(points1.size(), kept.points1.size());
    for (size_t k = 0; k < points1.size(); ++k)
        ASSERT_LT(cv::norm(points1[k] - Point2d(kept.points1[k])) +
                      cv::norm(points2[k] - Point2d(kept.points2[k])),
                  1e-3);
}

TEST(Svmcv_Pose, a_plane_that_faces_the_cameras_gives_the_true_pose_first)
{
    for (int seed = 0; seed < 10; ++seed)
    {
        const Scene scene = wallScene(seed, 0, 0);
        const Outcome outcome = runWithCameras(scene);
        // The plane's other pose swaps the baseline and the normal, so it is tens of degrees off.
        EXPECT_LT(poseError(scene, outcome.views->getRotation(), outcome.views->getTranslation()),
                  1)
            << seed;
        expectInliersOfHomography(scene, outcome);
    }
}

TEST(Svmcv_Pose, a_lens_changes_neither_the_geometry_nor_the_pose)
{
    const Mat distortion(Matx<double, 1, 5>(-0.25, 0.08, 0.002, -0.001, 0), true);
    for (const int geometry : {GEOMETRY_GENERAL, GEOMETRY_PLANAR, GEOMETRY_ROTATION})
    {
        SCOPED_TRACE(geometry);
        PairedErrors errors;
        std::vector<double> f1s;
        for (int seed = 0; seed < SEEDS; ++seed)
        {
            const Scene straight = geometry == GEOMETRY_GENERAL  ? courtyardScene(seed)
                                   : geometry == GEOMETRY_PLANAR ? wallScene(seed, 0, 0)
                                                                 : tripodScene(seed, 0.15);
            const Scene scene = withLens(straight, distortion);
            const Outcome outcome = runWithCameras(scene, BY_MATCHES, distortion);
            expectConsistent(scene, outcome);
            EXPECT_EQ(outcome.views->getGeometry(), geometry) << seed;
            errors.add(poseError(scene, *outcome.views),
                       poseErrorOfTrueInliers(straight, geometry));
            f1s.push_back(scoreOf(scene, outcome.kept).f1());
        }
        EXPECT_LE(errors.ratio(), ERROR_FACTOR);
        EXPECT_GT(meanOf(f1s), 0.97);
    }
}

TEST(Svmcv_Pose, any_rotation_of_a_camera_about_its_axis_keeps_the_accuracy)
{
    PairedErrors errors;
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        const Scene upright = sparseScene(seed, 25);
        const Matx33d roll = rotationOf(Vec3d(0, 0, CV_2PI * seed / SEEDS)), K = upright.K2;
        Scene scene = withWarpedImage2(upright, warpOf(K * roll * K.inv()));
        scene.R = Mat(Mat(roll) * upright.R);
        scene.t = Mat(Mat(roll) * upright.t);
        errors.add(poseError(scene, *runWithCameras(scene, BY_POINTS).views),
                   poseErrorOfTrueInliers(upright, GEOMETRY_GENERAL));
    }
    EXPECT_LE(errors.ratio(), ERROR_FACTOR);
}

TEST(Svmcv_Pose, one_image_may_come_in_normalised_coordinates)
{
    PairedErrors errors;
    std::vector<double> f1s;
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        const Scene pixels = courtyardScene(seed);
        Scene scene = withWarpedImage2(pixels, warpOf(Matx33d(pixels.K2).inv()));
        scene.K2 = Mat(Matx33d::eye());
        const Outcome outcome = runWithCameras(scene, BY_POINTS);
        expectConsistent(scene, outcome);
        errors.add(poseError(scene, *outcome.views),
                   poseErrorOfTrueInliers(pixels, GEOMETRY_GENERAL));
        f1s.push_back(scoreOf(scene, outcome.kept).f1());
    }
    EXPECT_LE(errors.ratio(), ERROR_FACTOR);
    EXPECT_GT(meanOf(f1s), 0.98);
}

TEST(Svmcv_Pose, random_matches_give_none)
{
    for (int seed = 0; seed < 40; ++seed)
    {
        Scene scene = randomSet(seed, seed % 2 != 0, 20 + seed * seed);
        scene.K1 = scene.K2 = Mat(Matx33d(1000, 0, 500, 0, 1000, 375, 0, 0, 1));
        const Ptr<CorrespondenceViews> views = runWithCameras(scene).views;
        EXPECT_TRUE(views->empty() && views->getRotation().empty()) << seed;
    }
}

TEST(Svmcv_Pose, bad_cameras_are_refused_by_name)
{
    const Scene scene = sparseScene(0, 30);
    const Mat K = scene.K1, none;
    const auto call = [&](const Mat& K1, const Mat& D1, const Mat& K2, const Mat& D2) {
        return [=] { findRelativePose(scene.points1, scene.points2, K1, D1, K2, D2); };
    };
    Mat spoilt = K.clone();
    spoilt.at<double>(0, 2) = NAN;
    expectRefusal(call(spoilt, none, K, none), {"cameraMatrix1", "finite"});
    expectRefusal(call(K, none, Mat(Matx33d(0, 0, 5, 0, 9, 5, 0, 0, 1)), none),
                  {"cameraMatrix2", "singular"});
    expectRefusal(call(K, none, K.t(), none), {"cameraMatrix2", "Transpose"});
    expectRefusal(call(Mat::eye(3, 4, CV_64F), none, K, none), {"cameraMatrix1", "3 x 4", "3 x 3"});
    expectRefusal(call(K, none, none, none), {"cameraMatrix2", "empty"});
    expectRefusal(call(none, none, none, none), {"cameraMatrix1", "METHOD_RIGID"});
    expectRefusal(call(K, Mat::zeros(1, 3, CV_64F), K, none),
                  {"distCoeffs1", "1 x 3", "4, 5, 8, 12 or 14"});
    expectRefusal(call(K, none, K, Mat(4, 1, CV_32F, Scalar(INFINITY))), {"distCoeffs2", "finite"});
}

TEST(Svmcv_Pose, a_camera_may_have_rounding_errors_for_its_zeros)
{
    const Scene scene = sparseScene(0, 30);
    const auto translationWith = [&](const Mat& K) {
        return findRelativePose(scene.points1, scene.points2, K, noArray(), scene.K2, noArray())
            ->getTranslation();
    };
    const Mat rounded = scene.K1 + Mat(Matx33d(0, 0, 0, 1e-13, 0, 0, -1e-17, 1e-17, 0));
    ASSERT_FALSE(translationWith(rounded).empty());
    EXPECT_EQ(cv::norm(translationWith(rounded), translationWith(scene.K1)), 0);
}

TEST(Svmcv_Pose, empty_cameras_are_unknown_again)
{
    const Scene scene = courtyardScene(2);
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create(METHOD_RIGID);
    filter->setCameras(scene.K1, noArray(), scene.K2, noArray());
    EXPECT_FALSE(runFilter(scene, BY_KNN_MATCHES, filter).views->getRotation().empty());
    filter->setCameras(noArray(), noArray(), noArray(), noArray());
    const Ptr<CorrespondenceViews> views = runFilter(scene, BY_KNN_MATCHES, filter).views;
    EXPECT_TRUE(views->getRotation().empty());
    EXPECT_EQ(views->getGeometry(), GEOMETRY_GENERAL);
}

} // namespace
} // namespace opencv_test
