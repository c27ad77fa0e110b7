// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "test_precomp.hpp"

#include "support/image_pairs.hpp"

namespace opencv_test {
namespace {

const Size SIZE(360, 280);

//! About the centre, after squeezing along x.
Matx33d mapOf(double angle, double scale, double squeeze = 1)
{
    const Point2d centre = centreOf(frameOf(SIZE));
    return similarity(Point2d(), centre + Point2d(7, -4), angle, scale) *
           Matx33d(squeeze, 0, 0, 0, 1, 0, 0, 0, 1) * translation(-centre);
}

WarpedImages pairOf(const Matx33d& truth)
{
    return WarpedImages(texturedImage(0, SIZE), warpOf(truth), SIZE);
}

//! As from another sensor: the middle greys are darkest, so half the edges change their sign.
Mat folded(const Mat& image)
{
    Mat result;
    absdiff(image, 128, result);
    return result;
}

//! The largest error of the homography around the centre of image 1.
double errorOf(const CorrespondenceViews& views, const Matx33d& truth, double side = 100)
{
    double error = views.empty() || !views.isAligned() ? HUGE_VAL : 0;
    for (const Point2d& p : cornersOf(boxAround(centreOf(frameOf(SIZE)), side, side)))
        if (!views.empty())
            error =
                std::max(error, cv::norm(project(views.getHomography(), p) - project(truth, p)));
    return error;
}

TEST(Svmcv_ChannelFeatures, are_matched_by_a_ratio_test_under_rotation_and_scale)
{
    const Ptr<Feature2D> detector = ChannelFeatures::create(500);
    for (const double angle : {0., 0.4, 2., 4.3})
    {
        const WarpedImages pair = pairOf(mapOf(angle, 1 - angle / 10));
        std::vector<KeyPoint> first, second;
        Mat descriptors1, descriptors2;
        detector->detectAndCompute(pair.image1, noArray(), first, descriptors1);
        detector->detectAndCompute(pair.image2, noArray(), second, descriptors2);
        ASSERT_EQ(descriptors1.size(), Size(detector->descriptorSize(), 500));
        ASSERT_EQ(descriptors1.type(), detector->descriptorType());
        std::vector<std::vector<DMatch>> rows;
        BFMatcher(detector->defaultNorm()).knnMatch(descriptors1, descriptors2, rows, 2);
        std::vector<Point2f> errors;
        int passed = 0;
        for (const std::vector<DMatch>& row : rows)
        {
            if (row[0].distance > 0.8 * row[1].distance)
                continue;
            ++passed;
            const Point2d error =
                pair.warp(first[row[0].queryIdx].pt) - Point2d(second[row[0].trainIdx].pt);
            if (cv::norm(error) < 3)
                errors.push_back(error);
        }
        EXPECT_GT(errors.size(), 50u) << angle;
        EXPECT_GT(errors.size(), 0.8 * passed) << angle;
        // A shift of all keypoints would show under rotation.
        EXPECT_LT(cv::norm(cv::mean(errors)), 0.25) << angle;
    }
}

TEST(Svmcv_ChannelFeatures, describe_given_keypoints_as_their_own)
{
    const Mat image = texturedImage(0, SIZE);
    const Ptr<Feature2D> detector = ChannelFeatures::create();
    std::vector<KeyPoint> keypoints;
    Mat expected, actual;
    detector->detectAndCompute(image, noArray(), keypoints, expected);
    for (KeyPoint& keypoint : keypoints)
        keypoint.octave = 1 << 20;
    keypoints.emplace_back(-5.f, 10.f, 20.f);
    keypoints.emplace_back(NAN, 10.f, 20.f);
    keypoints.emplace_back(0.f, 0.f, NAN, NAN);
    keypoints.emplace_back(359.f, 279.f, 1e30f, -1.f);
    detector->compute(image, keypoints, actual);
    ASSERT_EQ(actual.rows, expected.rows + 2);
    ASSERT_EQ(keypoints.size(), static_cast<size_t>(actual.rows));
    EXPECT_EQ(cv::norm(actual.rowRange(0, expected.rows), expected, NORM_INF), 0);
    EXPECT_THROW(ChannelFeatures::create(0), cv::Exception);
}

TEST(Svmcv_ChannelFeatures, do_not_depend_on_masked_pixels)
{
    Mat image = texturedImage(0, SIZE), mask(SIZE, CV_8U, Scalar(1)), before, after;
    const Rect hidden(100, 0, 120, 200);
    mask(hidden) = 0;
    std::vector<KeyPoint> keypoints;
    ChannelFeatures::create()->detectAndCompute(image, mask, keypoints, before);
    texturedImage(1, hidden.size()).copyTo(image(hidden));
    ChannelFeatures::create()->detectAndCompute(image, mask, keypoints, after);
    ASSERT_GT(keypoints.size(), 300u);
    ASSERT_EQ(before.size(), after.size());
    EXPECT_EQ(cv::norm(before, after, NORM_INF), 0);
    for (const KeyPoint& keypoint : keypoints)
        ASSERT_FALSE(hidden.contains(keypoint.pt));
}

TEST(Svmcv_MatchImages, follows_a_bent_surface_to_a_fraction_of_a_pixel)
{
    RNG rng = seededRng(0);
    const WarpedImages pair(texturedImage(0, SIZE), standardWarp(rng, SIZE), SIZE);
    const Ptr<CorrespondenceViews> views = matchImages(pair.image1, pair.image2);
    EXPECT_TRUE(views->isAligned());
    EXPECT_GT(pair.errorsOf(*views).size(), 300u);
    EXPECT_LT(pair.rmsErrorOf(*views), 0.3);
}

TEST(Svmcv_MatchImages, finds_any_rotation_a_zoom_and_a_steep_angle)
{
    for (const Matx33d& truth : {mapOf(2.5, 1), mapOf(1, 0.4), mapOf(4, 2), mapOf(0.5, 1, 0.2)})
    {
        const WarpedImages pair = pairOf(truth);
        EXPECT_LT(errorOf(*matchImages(pair.image1, pair.image2, METHOD_HOMOGRAPHY), truth), 0.5)
            << truth;
    }
}

TEST(Svmcv_MatchImages, registers_other_sensors_at_any_rotation)
{
    for (const double angle : {0., 1., 3.5})
    {
        const WarpedImages pair = pairOf(mapOf(angle, 0.9));
        for (const Mat& other : {Mat(~pair.image2), folded(pair.image2)})
            EXPECT_LT(
                errorOf(*matchImages(pair.image1, other, METHOD_HOMOGRAPHY), mapOf(angle, 0.9)), 1)
                << angle;
    }
}

TEST(Svmcv_MatchImages, answers_in_the_pixels_of_large_images)
{
    const Matx33d enlarged(6, 0, 2.5, 0, 6, 2.5, 0, 0, 1), truth = mapOf(0.3, 1.1);
    const WarpedImages pair = pairOf(truth);
    Mat large;
    resize(pair.image2, large, Size(), 6, 6, INTER_CUBIC);
    EXPECT_LT(errorOf(*matchImages(pair.image1, large, METHOD_HOMOGRAPHY), enlarged * truth),
              6 * 0.3);
}

TEST(Svmcv_MatchImages, uses_only_pixels_that_are_unmasked_and_finite)
{
    // Most of image 1 shows image 2 as it is, and only the rest follows the truth.
    const Matx33d truth = mapOf(0.2, 1);
    const WarpedImages pair = pairOf(truth);
    const Rect still(0, 0, 220, SIZE.height);
    Mat image = pair.image1.clone(), mask(SIZE, CV_8U, Scalar(1)), floats;
    pair.image2(still).copyTo(image(still));
    mask(still) = 0;
    image.convertTo(floats, CV_32F, 1e-3);
    floats(still) = NAN;
    EXPECT_LT(errorOf(*matchImages(image, pair.image2, METHOD_HOMOGRAPHY, mask), truth), 1);
    EXPECT_LT(errorOf(*matchImages(floats, pair.image2, METHOD_HOMOGRAPHY), truth), 1);
    EXPECT_THROW(matchImages(image, pair.image2, METHOD_SHEETS, noArray(), mask(still)),
                 cv::Exception);
    EXPECT_THROW(matchImages(Mat(), image), cv::Exception);
}

TEST(Svmcv_MatchImages, refuses_unrelated_images)
{
    for (const int method : {METHOD_SHEETS, METHOD_GLOBAL, METHOD_RIGID, METHOD_HOMOGRAPHY})
        EXPECT_TRUE(
            matchImages(texturedImage(method, SIZE), texturedImage(method + 10, SIZE), method)
                ->empty());
}

TEST(Svmcv_MatchImages, finds_nothing_in_blank_tiny_thin_or_non_finite_images)
{
    const Mat photo = texturedImage(0, Size(160, 120));
    std::vector<Mat> images = {Mat::zeros(SIZE, CV_8UC3), Mat(SIZE, CV_16U, Scalar(7)),
                               Mat(SIZE, CV_32F, Scalar(NAN)), Mat(SIZE, CV_64F, Scalar(HUGE_VAL))};
    RNG rng = seededRng(0);
    for (const Size size :
         {Size(1, 1), Size(17, 16), Size(1, 100000), Size(100000, 1), Size(24, 20000)})
    {
        images.emplace_back(size, CV_8U);
        rng.fill(images.back(), RNG::UNIFORM, 0, 256);
    }
    for (const Mat& image : images)
    {
        EXPECT_TRUE(matchImages(image, photo)->empty()) << image.size();
        EXPECT_TRUE(matchImages(photo, image)->empty()) << image.size();
        std::vector<KeyPoint> keypoints;
        ChannelFeatures::create()->detect(image, keypoints);
        EXPECT_TRUE(keypoints.empty() || image.cols == 24) << image.size();
    }
}

TEST(Svmcv_MatchImages, gives_the_same_bits_on_any_number_of_threads)
{
    const WarpedImages pair = pairOf(mapOf(1, 0.9));
    const int threads = getNumThreads();
    Mat points[2][2];
    for (int run = 0; run < 2; ++run)
    {
        setNumThreads(1 + 2 * run);
        matchImages(pair.image1, folded(pair.image2))->getPoints(points[run][0], points[run][1]);
    }
    setNumThreads(threads);
    ASSERT_FALSE(points[0][1].empty());
    ASSERT_EQ(points[0][1].size(), points[1][1].size());
    EXPECT_EQ(cv::norm(points[0][1], points[1][1], NORM_INF), 0);
}

} // namespace
} // namespace opencv_test
