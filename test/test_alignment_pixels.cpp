// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Which pixels align uses, and how far it trusts them.

#include "test_precomp.hpp"

#include "support/image_pairs.hpp"

namespace opencv_test {
namespace {

using Views = Ptr<CorrespondenceViews>;
using Points = std::vector<Point2d>;

const Size SIZE(320, 240);
const Point2d CENTRE(160, 120);

WarpedImages usualPair()
{
    return WarpedImages(texturedImage(0, SIZE),
                        warpOf(similarity(CENTRE, CENTRE + Point2d(5, -3), 0.2, 0.85)), SIZE);
}

Views aligned(const WarpedImages& pair, const Views& views, const Mat& mask1 = Mat(),
              const Mat& mask2 = Mat())
{
    return CorrespondenceViewFilter::create()->align(pair.image1, pair.image2, views, mask1, mask2);
}

Points pointsOf(const Views& views, int image)
{
    Points points1, points2;
    views->getPoints(points1, points2);
    return image == 1 ? points1 : points2;
}

Mat maskWithout(const Rect& hidden)
{
    Mat mask(SIZE, CV_8U, Scalar(1));
    mask(hidden).setTo(0);
    return mask;
}

TEST(Svmcv_Align, does_not_use_masked_pixels)
{
    WarpedImages pair = usualPair();
    const Views views = pair.roughViews(100, 0.7);
    const Rect hidden1(30, 40, 80, 70), hidden2(200, 100, 70, 90);
    const Mat mask1 = maskWithout(hidden1), mask2 = Mat1f(maskWithout(hidden2));
    const Views before = aligned(pair, views, mask1, mask2);
    pair.image1(hidden1).setTo(255);
    texturedImage(7, hidden2.size()).copyTo(pair.image2(hidden2));
    const Views after = aligned(pair, views, mask1, mask2);
    EXPECT_EQ(pointsOf(after, 2), pointsOf(before, 2));
    EXPECT_EQ(mask1.at<uchar>(0, 0), 1);

    const Points points1 = pointsOf(after, 1), points2 = pointsOf(after, 2);
    const std::vector<double> errors = pair.errorsOf(*after);
    ASSERT_GT(points1.size(), 500u);
    for (size_t i = 100; i < points1.size(); ++i)
    {
        EXPECT_FALSE(shrunk(hidden1, 2).contains(points1[i]) ||
                     shrunk(hidden2, 2).contains(points2[i]));
        EXPECT_LT(errors[i], 0.7) << "the deviation of the matches";
    }
    EXPECT_EQ(pointsOf(aligned(pair, views, Mat::zeros(SIZE, CV_8U)), 2), pointsOf(views, 2));
}

TEST(Svmcv_Align, takes_a_fill_value_for_a_mask)
{
    const WarpedImages original = usualPair();
    const Views views = original.roughViews(100, 0.7);
    const std::pair<int, double> fills[] = {
        {CV_32F, -9999},  {CV_32F, NAN},   {CV_32F, -FLT_MAX}, {CV_64F, DBL_MAX},
        {CV_16S, -32768}, {CV_16U, 65535}, {CV_32F, INFINITY}, {CV_16S, -999}};
    for (const int margin : {6, 130})
    {
        const Rect top(0, 0, SIZE.width, margin), left(0, 0, margin, SIZE.height);
        const Points expected =
            pointsOf(aligned(original, views, maskWithout(top), maskWithout(left)), 2);
        ASSERT_GT(expected.size(), 200u);
        for (const auto& fill : fills)
        {
            SCOPED_TRACE(cv::format("%d px of %g", margin, fill.second));
            WarpedImages pair = original;
            original.image1.convertTo(pair.image1, fill.first);
            original.image2.convertTo(pair.image2, fill.first);
            pair.image1(top).setTo(fill.second);
            pair.image2(left).setTo(fill.second);
            const Points points = pointsOf(aligned(pair, views), 2);
            ASSERT_EQ(points.size(), expected.size());
            EXPECT_LT(cv::norm(points, expected, NORM_INF), 0.05);
        }
    }
}

TEST(Svmcv_Align, names_both_sizes_of_a_mask_that_does_not_fit)
{
    try
    {
        aligned(usualPair(), CorrespondenceViews::create(), Mat(), Mat::ones(320, 240, CV_8U));
        FAIL();
    }
    catch (const cv::Exception& error)
    {
        EXPECT_EQ(error.err.find("mask2 is 320 x 240"), 0u);
        EXPECT_NE(error.err.find("240 x 320"), String::npos);
    }
}

} // namespace
} // namespace opencv_test
