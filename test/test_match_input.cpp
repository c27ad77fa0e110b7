// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "match_checks.hpp"

namespace opencv_test {
namespace matching {
namespace {

const float NOT_A_NUMBER = std::numeric_limits<float>::quiet_NaN();

void expectRefusal(const Features& features, const std::string& words)
{
    opencv_test::expectRefusal([&] { const Found found(features); }, {words});
}

TEST(Svmcv_MatchInput, features_that_are_not_finite_are_left_out)
{
    const Features sound = described(standardScene(12, 500, 0.6), CV_32F, 12);
    Features features = sound;
    for (const float bad : {NOT_A_NUMBER, HUGE_VALF, -HUGE_VALF})
    {
        features.keypoints1.emplace_back(bad, 5.f, 1.f);
        features.descriptors1.push_back(sound.descriptors2.row(0));
        features.keypoints2.push_back(sound.keypoints2[1]);
        features.descriptors2.push_back(sound.descriptors1.row(1));
        features.descriptors2.at<float>(features.descriptors2.rows - 1, 7) = bad;
    }
    expectSame(Found(sound).matches, Found(features).matches);

    features.descriptors2 = Mat(features.descriptors2.size(), CV_32F, NOT_A_NUMBER);
    EXPECT_TRUE(Found(features).matches.empty());
}

TEST(Svmcv_MatchInput, wild_keypoints_and_descriptors_harm_no_others)
{
    Scene scene = standardScene(13, 600, 0.6);
    Features features = described(scene, CV_32F, 13);
    RNG rng = seededRng(13);
    for (int i = 0; i < 12; ++i)
    {
        const float wild = i % 2 ? FLT_MAX : -1e9f;
        (i % 4 < 2 ? features.keypoints1 : features.keypoints2)[i].pt = Point2f(wild, -wild);
        features.descriptors1.at<float>(12 + i, rng.uniform(0, 64)) = wild;
        scene.labels[i] = scene.labels[12 + i] = WRONG;
    }
    const Found found(features);
    EXPECT_GE(countTrue(scene, found.matches), 0.95 * scene.countRight());
    for (const DMatch& match : found.matches)
        EXPECT_TRUE(match.queryIdx >= 12 && std::isfinite(match.distance));
}

TEST(Svmcv_MatchInput, arbitrary_numbers_give_sound_matches)
{
    const float odd[] = {0, -1, FLT_MIN, 1e19f, -FLT_MAX, HUGE_VALF, NOT_A_NUMBER};
    size_t total = 0;
    for (int seed = 0; seed < 180; ++seed)
    {
        RNG rng = seededRng(seed);
        const int count = rng.uniform(1, 150), width = rng.uniform(1, 32);
        Features features = described(planarScene(seed, count, 0.8), CV_32F, seed);
        features.descriptors1 = features.descriptors1.colRange(0, width);
        features.descriptors2 = features.descriptors2.colRange(0, width);
        for (int left = rng.uniform(0, 2 * count); left > 0; --left)
        {
            const int i = rng.uniform(0, count);
            float* const places[] = {
                &features.keypoints1[i].pt.x,        &features.keypoints2[i].pt.y,
                &features.keypoints1[i].angle,       &features.keypoints2[i].size,
                features.descriptors1.ptr<float>(i), features.descriptors2.ptr<float>(i)};
            float* const place = places[rng.uniform(0, 6)];
            *place = odd[rng.uniform(0, 7)];
        }
        const Found found(
            features, CorrespondenceViewFilter::create(ALL_METHODS[seed / 2 % 6], seed % 2 * 3));
        total += found.matches.size();
        EXPECT_TRUE(std::isfinite(found.views->getThreshold())) << seed;
        for (const DMatch& match : found.matches)
            EXPECT_TRUE(std::isfinite(features.keypoints1.at(match.queryIdx).pt.x) &&
                        std::isfinite(features.keypoints2.at(match.trainIdx).pt.y) &&
                        std::isfinite(match.distance))
                << seed;
    }
    EXPECT_GT(total, 2000u);
}

TEST(Svmcv_MatchInput, coordinates_may_be_normalised_or_large)
{
    const Scene scene = standardScene(14, 600, 0.6);
    for (const float scale : {0.001f, 8.f})
    {
        Features features = described(scene, CV_8U, 14);
        for (int i = 0; i < scene.count(); ++i)
        {
            features.keypoints1[i].pt = (scene.points1[i] - Point2f(500, 375)) * scale;
            features.keypoints2[i].pt = (scene.points2[i] - Point2f(500, 375)) * scale;
        }
        EXPECT_GE(countTrue(scene, Found(features).matches), 0.95 * scene.countRight()) << scale;
    }
}

TEST(Svmcv_MatchInput, malformed_calls_name_the_argument)
{
    const Features sound = described(standardScene(15, 50, 1), CV_32F, 15);
    const auto withSecond = [&](const Mat& descriptors) {
        return Features{sound.keypoints1, sound.keypoints2, sound.descriptors1, descriptors};
    };
    const int cube[] = {50, 8, 8};
    expectRefusal(withSecond(Mat::zeros(50, 64, CV_8U)), "descriptors2 is 50 x 64 CV_8UC1");
    expectRefusal(withSecond(Mat::zeros(50, 63, CV_32F)), "the same type and width");
    expectRefusal(withSecond(Mat::zeros(50, 64, CV_64F)), "CV_32FC1 or CV_8UC1");
    expectRefusal(withSecond(Mat::zeros(50, 32, CV_32FC2)), "descriptors2 is 50 x 32 CV_32FC2");
    expectRefusal(withSecond(Mat::zeros(3, cube, CV_32F)), "descriptors2 is 50 x 8 x 8");
    expectRefusal(withSecond(Mat::zeros(49, 64, CV_32F)), "50 entries of keypoints2");
    expectRefusal(withSecond(Mat()), "descriptors2 is empty");
    expectRefusal({{}, sound.keypoints2, sound.descriptors1, sound.descriptors2}, "keypoints1");
}

TEST(Svmcv_MatchInput, descriptors_may_have_any_width_and_scale)
{
    const Scene scene = planarScene(18, 1100, 0.8, 0.5);
    for (const int type : {CV_32F, CV_8U})
        for (const int width : {12, 33, 100, 129, 520})
        {
            Features features = described(scene, type, 18, 0.3);
            const double scale = type == CV_8U ? 1 : width % 2 ? 1e12 : 1e-12;
            for (Mat* descriptors : {&features.descriptors1, &features.descriptors2})
                *descriptors = repeat(*descriptors, 1, 17).colRange(0, width) * scale;
            EXPECT_GE(countTrue(scene, Found(features).matches), 0.95 * scene.countRight())
                << type << " " << width;
        }
}

TEST(Svmcv_MatchInput, descriptors_that_are_all_alike_or_too_large_give_nothing)
{
    const Scene scene = planarScene(19, 1100, 1);
    for (const int type : {CV_32F, CV_8U})
        for (const int width : {1, 128})
            for (const double value : {0., 7.5, 1e18, 3e38})
            {
                const Mat descriptors(scene.count(), width, type, Scalar(value));
                EXPECT_TRUE(Found({scene.keypoints1, scene.keypoints2, descriptors, descriptors})
                                .matches.empty());
            }
}

TEST(Svmcv_MatchInput, a_leading_batch_axis_is_ignored)
{
    Features features = described(planarScene(20, 200, 0.8), CV_32F, 20);
    const Found expected(features);
    const int shape[] = {1, 200, features.descriptors1.cols};
    features.descriptors1 = features.descriptors1.reshape(1, 3, shape);
    features.descriptors2 = features.descriptors2.reshape(shape[2], 1);
    expectSame(expected.matches, Found(features).matches);
}

TEST(Svmcv_MatchInput, only_whole_numbers_up_to_255_become_bytes)
{
    RNG rng = seededRng(4);
    std::vector<KeyPoint> keypoints(300);
    const auto heldType = [&](const Mat& descriptors) {
        Mat held;
        FeatureIndex::create(keypoints, descriptors)->getFeatures(keypoints, held);
        return held.type();
    };
    for (const int width : {3, 64, 133})
    {
        Mat bytes(300, width, CV_8U);
        rng.fill(bytes, RNG::UNIFORM, 0, 256);
        EXPECT_EQ(CV_8U, heldType(Mat1f(bytes)));
        for (const float odd : {-1.f, 0.5f, 256.f, 1e30f, HUGE_VALF, NAN})
            for (const int row : {0, bytes.rows - 1})
            {
                Mat1f values = bytes;
                values(row, rng.uniform(0, width)) = odd;
                EXPECT_EQ(CV_32F, heldType(values)) << odd;
            }
    }
}

} // namespace
} // namespace matching
} // namespace opencv_test
