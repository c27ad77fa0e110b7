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

//! Texture below, and above it stripes that fix only x.
Mat stripedImage(int seed)
{
    Mat photo = texturedImage(seed, SIZE);
    const Mat row = photo.row(SIZE.height - 1).clone();
    repeat(row, 140, 1).copyTo(photo.rowRange(0, 140));
    return photo;
}

TEST(Svmcv_Align, does_not_bend_a_rigid_scene_on_stripes_and_blur)
{
    for (int seed = 0; seed < 6; ++seed)
    {
        Mat photo = stripedImage(seed);
        GaussianBlur(photo.rowRange(0, 170), photo.rowRange(0, 170), Size(), 2);
        WarpedImages pair(photo, warpOf(similarity(CENTRE, CENTRE, 0.02, 1.01)), SIZE, seed);
        GaussianBlur(pair.image1, pair.image1, Size(), 0.8);
        GaussianBlur(pair.image2, pair.image2, Size(), 0.5 + 0.3 * seed);
        const Views rough = pair.roughViews(200, 0.3, seed), fine = aligned(pair, rough);
        ASSERT_TRUE(fine->isAligned());
        const std::vector<double> before = pair.errorsOf(*rough);
        const Points points = pointsOf(fine, 1);
        Points mapped;
        fine->refine(REFINE_SEAMLESS)->transform(points, mapped);
        double worst = 0;
        for (size_t i = 0; i < points.size(); ++i)
            worst = std::max(worst, cv::norm(mapped[i] - pair.warp(points[i])));
        EXPECT_LT(worst, *std::max_element(before.begin(), before.end())) << seed;
    }
}

//! Blurred by an aperture of this radius.
Mat1f defocused(const Mat1f& image, int radius)
{
    Mat1f aperture = Mat1f::zeros(2 * radius + 1, 2 * radius + 1), blurred;
    circle(aperture, Point(radius, radius), radius, Scalar(1), FILLED);
    cv::filter2D(image, blurred, -1, aperture / sum(aperture)[0]);
    return blurred;
}

TEST(Svmcv_Align, does_not_bend_a_focus_stack_on_its_blurred_background)
{
    // Nothing moves. The matches lie on the foreground, below a background of streaks.
    const Size size(640, 480);
    const Rect front(0, 300, 640, 180);
    const double noise = 0.5;
    std::vector<double> worst;
    for (int seed = 0; seed < 9; ++seed)
    {
        RNG rng = seededRng(seed);
        Mat1f streaks(4, 53), texture(front.size()), grain(size);
        rng.fill(streaks, RNG::UNIFORM, 0, 255);
        resize(streaks, streaks, size);
        rng.fill(texture, RNG::NORMAL, 128, 100);
        const auto frame = [&](int backBlur, double frontBlur) -> Mat {
            const Mat1f image = defocused(streaks, backBlur);
            GaussianBlur(texture, image(front), Size(), frontBlur);
            rng.fill(grain, RNG::NORMAL, 0, 1);
            return image + grain;
        };
        const Mat image1 = frame(10, 2.1), image2 = frame(6, 1.5);
        Points points1, points2;
        for (int i = 0; i < 200; ++i)
        {
            points1.push_back(evenPoint(rng, shrunk(front, 10)));
            points2.push_back(points1.back() + gaussianStep(rng, noise));
        }
        const Views fine = CorrespondenceViewFilter::create()->align(
            image1, image2, findCorrespondenceViews(points1, points2));
        ASSERT_TRUE(fine->isAligned()) << seed;
        fine->refine(REFINE_SEAMLESS)->transform(pointsOf(fine, 1), points2);
        worst.push_back(cv::norm(pointsOf(fine, 1), points2, NORM_INF));
    }
    std::sort(worst.begin(), worst.end());
    EXPECT_LT(worst[worst.size() / 2], noise);
}

TEST(Svmcv_Align, drops_the_aligned_remnant_of_a_sheet_and_nothing_else)
{
    // Twelve matches move on their own, beside a still scene. The pixels confirm only the first.
    const Size size(640, 480);
    const Point motion(60, 0), half(7, 7);
    for (int seed = 0; seed < 4; ++seed)
    {
        RNG rng = seededRng(seed);
        Mat1f image1(size), grain(size);
        rng.fill(image1, RNG::NORMAL, 128, 100);
        GaussianBlur(image1, image1, Size(), 1);
        rng.fill(grain, RNG::NORMAL, 0, 10);
        const Mat1f image2 = image1 + grain;
        Mat1b mask1 = Mat1b::zeros(size);
        mask1(Rect(Point(), SIZE)) = 1;
        Points points1, points2;
        for (int i = 0; i < 112; ++i)
        {
            const Point p = i < 12 ? Point(400 + i % 4 * 40, 320 + i / 4 * 40)
                                   : Point(evenPoint(rng, shrunk(frameOf(SIZE), 10)));
            const Point q = i < 12 ? p + motion : p;
            mask1(Rect(p - half, p + half)) = 1;
            if (i == 0)
                image1(Rect(p - half, p + half)).copyTo(image2(Rect(q - half, q + half)));
            points1.push_back(p);
            points2.push_back(Point2d(q) + gaussianStep(rng, 0.5));
        }
        const Views rough = findCorrespondenceViews(points1, points2);
        ASSERT_EQ(rough->getNumSheets(), 2) << seed;
        const Views fine = CorrespondenceViewFilter::create()->align(image1, image2, rough, mask1);
        ASSERT_TRUE(fine->isAligned()) << seed;
        EXPECT_GT(pointsOf(fine, 1).size(), points1.size()) << seed;
        EXPECT_LT(cv::norm(pointsOf(fine, 1), pointsOf(fine, 2), NORM_INF), 1) << seed;
    }
}

TEST(Svmcv_Align, keeps_still_dust_out_of_a_sheet_that_moved)
{
    const Size tile(1280, 480);
    const Point2d motion(-1100, 0);
    const Mat slide = texturedImage(0, Size(tile.width + 1100, tile.height));
    const Mat image1 = slide.colRange(0, tile.width).clone();
    const Mat image2 = slide.colRange(1100, slide.cols).clone();
    RNG rng = seededRng(0);
    Points points1, points2;
    for (int i = 0; i < 160; ++i)
    {
        const bool dust = i < 40;
        const Point p =
            evenPoint(rng, dust ? Rect2d(20, 20, 1240, 440) : Rect2d(1110, 10, 160, 460));
        for (const Mat& image : {image1, image2})
            if (dust)
                texturedImage(i, Size(20, 20)).copyTo(image(Rect(p.x - 10, p.y - 10, 20, 20)));
        points1.push_back(p);
        points2.push_back(Point2d(p) + (dust ? Point2d() : motion) + gaussianStep(rng, 0.5));
    }
    const Views views = CorrespondenceViewFilter::create()->align(
        image1, image2, findCorrespondenceViews(points1, points2));
    int moving = 0;
    for (int sheet = 1; sheet <= views->getNumSheets(); ++sheet)
    {
        views->getSheet(sheet)->getPoints(points1, points2);
        int moved = 0;
        for (size_t i = 0; i < points1.size(); ++i)
            moved += cv::norm(points2[i] - points1[i] - motion) < 10;
        EXPECT_TRUE(moved == 0 || moved == static_cast<int>(points1.size())) << sheet;
        moving += moved;
    }
    EXPECT_GT(moving, 120);
}

TEST(Svmcv_Align, joins_no_remnant_of_a_moved_sheet_to_still_dust)
{
    // Both obey one fundamental matrix. The pixels refute 4 of the 7 moved matches.
    const Point motion(-1100, 0), half(4, 4);
    for (int seed = 0; seed < 10; ++seed)
    {
        RNG rng = seededRng(seed);
        const Mat image1(960, 1280, CV_8U, Scalar(128)), image2 = image1.clone();
        const Mat specks = texturedImage(seed, SIZE);
        Points points1, points2;
        for (int i = 0; i < 15; ++i)
        {
            const bool dust = i < 8;
            const int left = dust ? 20 : 1120;
            const Point p = evenPoint(rng, Rect2d(left, 20, 1260 - left, 920));
            const Point q = dust ? p : p + motion;
            const Rect speck(Point(20 * i, 0), Size(half * 2)), other = speck + Point(0, 100);
            if (i < 12)
            {
                specks(speck).copyTo(image1(Rect(p - half, p + half)));
                specks(dust ? speck : other).copyTo(image2(Rect(q - half, q + half)));
            }
            points1.push_back(p);
            points2.push_back(Point2d(q) + gaussianStep(rng, 0.3));
        }
        const Views views = CorrespondenceViewFilter::create()->align(
            image1, image2, findCorrespondenceViews(points1, points2));
        ASSERT_TRUE(views->isAligned()) << seed;
        views->getSheet(1)->getPoints(points1, points2);
        EXPECT_LT(cv::norm(points1, points2, NORM_INF), 10) << seed;
    }
}

TEST(Svmcv_Align, confirms_only_views_that_the_pixels_fix)
{
    WarpedImages pair = usualPair();
    const Views views = pair.roughViews(100, 0.7);
    EXPECT_FALSE(views->isAligned());
    EXPECT_TRUE(aligned(pair, views)->isAligned());
    warpAffine(pair.image2.clone(), pair.image2, Matx23d(1, 0, 25, 0, 1, 0), SIZE);
    EXPECT_FALSE(aligned(pair, views)->isAligned()) << "the scene has moved on";

    pair.warp = warpOf(Matx33d(1, 0, 0, 0, 1, 20, 0, 0, 1));
    pair.image1 = pair.image2 = repeat(texturedImage(0, SIZE).row(0), SIZE.height, 1);
    EXPECT_FALSE(aligned(pair, pair.roughViews(100, 0.7))->isAligned()) << "along stripes";
}

TEST(Svmcv_Align, follows_the_edges_where_brightness_does_not_carry_over)
{
    const WarpedImages original = usualPair();
    const Views views = original.roughViews(200, 0.7);
    Mat folded;
    absdiff(original.image2, 128, folded);
    for (const Mat& other : {Mat(255 - original.image2), folded})
    {
        WarpedImages pair = original;
        pair.image2 = other;
        const Views result = aligned(pair, views);
        EXPECT_TRUE(result->isAligned());
        EXPECT_LT(pair.rmsErrorOf(*result), pair.rmsErrorOf(*views) / 2);
    }
}

//! As from another sensor: half of the edges change their sign, and the grain is its own.
Mat fromOtherSensor(const Mat& image, double noise)
{
    Mat1f folded, grain(image.size());
    absdiff(Mat1f(image), 128, folded);
    seededRng(1).fill(grain, RNG::NORMAL, 0, noise);
    return folded + grain;
}

TEST(Svmcv_Align, follows_a_bent_view_on_the_channels_of_a_noisy_sensor)
{
    for (int seed = 0; seed < 4; ++seed)
    {
        RNG rng = seededRng(seed);
        const Warp bent = withWaves(rng, warpOf(similarity(CENTRE, CENTRE, seed, 0.9)), SIZE);
        WarpedImages pair(texturedImage(seed, SIZE), bent, SIZE);
        pair.image2 = fromOtherSensor(pair.image2, 15);
        Points points1, points2;
        pair.roughMatches(300, 0.7, seed, points1, points2);
        for (Point2d& point : points2)
            point += Point2d(3, -2);
        const Views views = findCorrespondenceViews(points1, points2), fine = aligned(pair, views);
        ASSERT_TRUE(fine->isAligned()) << seed;
        std::vector<double> errors = pair.errorsOf(*fine);
        ASSERT_GT(errors.size(), 600u) << seed;
        std::sort(errors.begin(), errors.end());
        EXPECT_LT(errors[errors.size() / 2], 0.7) << seed << ": the noise of the matches";
    }
}

TEST(Svmcv_Align, confirms_neither_a_lost_view_nor_noisy_stripes)
{
    WarpedImages pair = usualPair();
    warpAffine(fromOtherSensor(pair.image2, 5), pair.image2, Matx23d(1, 0, 30, 0, 1, 20), SIZE);
    EXPECT_FALSE(aligned(pair, pair.roughViews(100, 0.7))->isAligned()) << "the scene has moved on";

    pair.warp = warpOf(Matx33d(1, 0, 0, 0, 1, 20, 0, 0, 1));
    const Mat1f stripes = repeat(texturedImage(0, SIZE).row(0), SIZE.height, 1);
    Mat1f grain(SIZE);
    seededRng(0).fill(grain, RNG::NORMAL, 0, 2);
    pair.image1 = stripes + grain;
    for (const Mat& other : {Mat(stripes), Mat(255 - stripes)})
    {
        seededRng(1).fill(grain, RNG::NORMAL, 0, 2);
        pair.image2 = other + grain;
        EXPECT_FALSE(aligned(pair, pair.roughViews(100, 0.7))->isAligned()) << "along stripes";
    }
}

} // namespace
} // namespace opencv_test
