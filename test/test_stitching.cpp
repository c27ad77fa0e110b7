// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "test_precomp.hpp"

#include "opencv2/svmcv/stitching.hpp"

#ifdef HAVE_OPENCV_STITCHING

#include "support/image_pairs.hpp"

#include "opencv2/stitching.hpp"
#include "opencv2/stitching/detail/autocalib.hpp"

namespace opencv_test {
namespace {

const Size SIZE(400, 300), SCENE(1000, 440);
const double FOCAL_LENGTH = 600;

//! From the pixels of a camera that has rotated by this many radians, to the scene's.
Matx33d panned(double angle)
{
    const auto camera = [](const Size& size) {
        return Matx33d(FOCAL_LENGTH, 0, size.width / 2., 0, FOCAL_LENGTH, size.height / 2., 0, 0,
                       1);
    };
    const double c = std::cos(angle), s = std::sin(angle);
    return camera(SCENE) * Matx33d(c, 0, s, 0, 1, 0, -s, 0, c) * camera(SIZE).inv();
}

Matx33d scanned(double x, double angle)
{
    return similarity(centreOf(frameOf(SIZE)), Point2d(x, 220), angle, 1);
}

Mat shotOf(int seed, const Matx33d& toScene)
{
    Mat shot;
    warpPerspective(texturedImage(seed, SCENE), shot, toScene, SIZE,
                    WARP_INVERSE_MAP | INTER_LINEAR);
    cvtColor(shot, shot, COLOR_GRAY2BGR);
    return shot;
}

detail::MatchesInfo matchesOf(const Mat& image1, const Mat& image2, int method)
{
    detail::ImageFeatures features1, features2;
    detail::computeImageFeatures(ORB::create(), image1, features1);
    detail::computeImageFeatures(ORB::create(), image2, features2);
    detail::MatchesInfo info;
    (*createStitchingMatcher(method))(features1, features2, info);
    return info;
}

TEST(Svmcv_Stitching, gives_the_matrix_in_the_coordinates_of_each_mode)
{
    const Matx33d from = scanned(400, 0.1), to = scanned(550, -0.1);
    for (const int method : {METHOD_HOMOGRAPHY, METHOD_AFFINE, METHOD_SIMILARITY})
    {
        const detail::MatchesInfo info = matchesOf(shotOf(0, from), shotOf(0, to), method);
        ASSERT_EQ(info.H.type(), CV_64F);
        EXPECT_GT(info.confidence, 2);
        EXPECT_EQ(info.inliers_mask.size(), info.matches.size());
        EXPECT_EQ(countNonZero(info.inliers_mask), info.num_inliers);
        const Point2d origin = method == METHOD_HOMOGRAPHY ? centreOf(frameOf(SIZE)) : Point2d();
        const Point2d p(280, 100);
        EXPECT_LT(cv::norm(project(info.H, p - origin) + origin - project(to.inv() * from, p)), 1);
    }
}

TEST(Svmcv_Stitching, links_no_unrelated_or_blank_image)
{
    const Mat shot = shotOf(0, panned(0));
    for (const Mat& other : {shotOf(1, panned(0)), Mat(SIZE, CV_8UC3, Scalar::all(9))})
    {
        const detail::MatchesInfo info = matchesOf(shot, other, METHOD_HOMOGRAPHY);
        EXPECT_EQ(info.confidence, 0);
        EXPECT_TRUE(info.H.empty() && info.matches.empty());
    }
}

TEST(Svmcv_Stitching, links_no_images_that_share_one_detail_of_their_overlap)
{
    const Mat first = shotOf(0, panned(0)), second = shotOf(1, panned(0));
    const Rect window(150, 100, 70, 70);
    first(window).copyTo(second(window + Point(20, 10)));
    detail::ImageFeatures features1, features2;
    detail::computeImageFeatures(ChannelFeatures::create(), first, features1);
    detail::computeImageFeatures(ChannelFeatures::create(), second, features2);
    detail::MatchesInfo info;
    (*createStitchingMatcher())(features1, features2, info);
    ASSERT_GT(info.num_inliers, 20) << "enough to link a small overlap";
    EXPECT_LT(info.confidence, 1);
}

TEST(Svmcv_Stitching, finds_the_cameras_of_a_panorama_and_leaves_out_a_stray_image)
{
    const Ptr<Stitcher> stitcher = Stitcher::create();
    stitcher->setFeaturesMatcher(createStitchingMatcher());
    const std::vector<Mat> shots = {shotOf(0, panned(-0.3)), shotOf(1, panned(0)),
                                    shotOf(0, panned(0)), shotOf(0, panned(0.3))};
    ASSERT_EQ(stitcher->estimateTransform(shots), Stitcher::OK);
    ASSERT_EQ(stitcher->component(), std::vector<int>({0, 2, 3}));
    const std::vector<detail::CameraParams> cameras = stitcher->cameras();
    EXPECT_NEAR(cameras[1].focal, FOCAL_LENGTH, 0.05 * FOCAL_LENGTH);
    EXPECT_NEAR(std::acos((trace(cameras[0].R.t() * cameras[2].R)[0] - 1) / 2), 0.6, 0.03);
}

TEST(Svmcv_Stitching, keeps_the_focal_length_from_collapsing_when_the_camera_has_moved)
{
    // The camera steps aside and keeps the middle row in view: near and far rows move apart.
    for (const double shear : {0.1, 0.2})
    {
        const Matx33d from = scanned(450, 0), step(1, shear, -150 * shear, 0, 1, 0, 0, 0, 1);
        const Ptr<Stitcher> stitcher = Stitcher::create();
        stitcher->setFeaturesMatcher(createStitchingMatcher());
        const std::vector<Mat> shots = {shotOf(0, from), shotOf(0, from * step)};
        ASSERT_EQ(stitcher->estimateTransform(shots), Stitcher::OK) << shear;
        EXPECT_GT(stitcher->cameras()[0].focal, 0.25 * SIZE.width) << shear;
    }
}

TEST(Svmcv_Stitching, a_narrow_overlap_implies_about_the_true_focal_length)
{
    for (int seed = 0; seed < 6; ++seed)
    {
        const detail::MatchesInfo info =
            matchesOf(shotOf(seed, panned(-0.2)), shotOf(seed, panned(0.2)), METHOD_HOMOGRAPHY);
        ASSERT_FALSE(info.H.empty()) << seed;
        double focal1 = 0, focal2 = 0;
        bool known1 = false, known2 = false;
        detail::focalsFromHomography(info.H, focal1, focal2, known1, known2);
        EXPECT_TRUE(known1 && known2) << seed;
        EXPECT_NEAR(focal1 / focal2, 1, 0.05) << seed;
        EXPECT_NEAR(std::log(focal1 / FOCAL_LENGTH), 0, std::log(2)) << seed;
    }
}

TEST(Svmcv_Stitching, finds_the_focal_length_with_channel_features_and_either_matcher)
{
    const std::vector<Mat> shots = {shotOf(0, panned(-0.25)), shotOf(0, panned(0)),
                                    shotOf(0, panned(0.25))};
    for (const bool ownMatcher : {false, true})
    {
        const Ptr<Stitcher> stitcher = Stitcher::create();
        stitcher->setFeaturesFinder(ChannelFeatures::create(500));
        if (!ownMatcher)
            stitcher->setFeaturesMatcher(createStitchingMatcher());
        ASSERT_EQ(stitcher->estimateTransform(shots), Stitcher::OK);
        ASSERT_EQ(stitcher->component().size(), 3u);
        EXPECT_NEAR(stitcher->cameras()[0].focal, FOCAL_LENGTH, 0.03 * FOCAL_LENGTH);
    }
}

TEST(Svmcv_Stitching, places_scans)
{
    const Ptr<Stitcher> stitcher = Stitcher::create(Stitcher::SCANS);
    stitcher->setFeaturesMatcher(createStitchingMatcher(METHOD_SIMILARITY));
    const std::vector<Matx33d> places = {scanned(300, 0), scanned(480, 0.1), scanned(660, -0.1)};
    const std::vector<Mat> shots = {shotOf(0, places[0]), shotOf(0, places[1]),
                                    shotOf(0, places[2])};
    ASSERT_EQ(stitcher->estimateTransform(shots), Stitcher::OK);
    const std::vector<detail::CameraParams> cameras = stitcher->cameras();
    ASSERT_EQ(cameras.size(), 3u);
    const Point2d p(300, 150);
    EXPECT_LT(cv::norm(project(Mat(cameras[2].R * cameras[0].R.inv()), p) -
                       project(places[2].inv() * places[0], p)),
              2);
}

TEST(Svmcv_Stitching, refuses_a_method_without_a_matrix)
{
    EXPECT_THROW(createStitchingMatcher(METHOD_SHEETS), cv::Exception);
}

} // namespace
} // namespace opencv_test

#endif
