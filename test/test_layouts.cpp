// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"

// The forms in which points and masks come, and the calls that are malformed.

namespace opencv_test {
namespace {

using PointCall = std::function<Ptr<CorrespondenceViews>(InputArray, InputArray, OutputArray)>;

const int EVERY_METHOD[] = {METHOD_SHEETS,     METHOD_GLOBAL, METHOD_RIGID,
                            METHOD_HOMOGRAPHY, METHOD_AFFINE, METHOD_SIMILARITY};

//! Runs a check on each entry point that takes points, with every method.
void forEachPointCall(const std::function<void(const PointCall&)>& check)
{
    for (int method : EVERY_METHOD)
    {
        SCOPED_TRACE(cv::format("method %d", method));
        check([=](InputArray src, InputArray dst, OutputArray mask) {
            return findCorrespondenceViews(src, dst, method, 0, mask);
        });
        check([=](InputArray src, InputArray dst, OutputArray mask) {
            return CorrespondenceViewFilter::create(method)->filter(src, dst, mask);
        });
    }
    SCOPED_TRACE("findRelativePose");
    check([](InputArray src, InputArray dst, OutputArray mask) {
        const Matx33d camera(800, 0, 400, 0, 800, 300, 0, 0, 1);
        return findRelativePose(src, dst, camera, noArray(), camera, noArray(), 0, mask);
    });
}

//! Whole coordinates, which every depth holds exactly, under a motion that every method finds.
class Svmcv_Layouts : public testing::Test
{
protected:
    Svmcv_Layouts()
    {
        const Scene scene = standardScene(0, COUNT, 0);
        for (int i = 0; i < COUNT; ++i)
        {
            *src.ptr<Point>(i) = scene.points1[i];
            *dst.ptr<Point>(i) =
                i % 10 < 7 ? scene.points1[i] * 0.9f + Point2f(30, 20) : scene.points2[i];
        }
    }

    static Labels maskOf(const PointCall& call, InputArray points1, InputArray points2)
    {
        Mat mask;
        call(points1, points2, mask);
        EXPECT_EQ(CV_8U, mask.type());
        EXPECT_EQ(Size(1, COUNT), mask.size());
        return Labels(mask.begin<uchar>(), mask.end<uchar>());
    }

    template <typename Convert>
    void expectSameMask(const std::string& layout, Convert convert) const
    {
        forEachPointCall([&](const PointCall& call) {
            const Labels expected = maskOf(call, src, dst);
            ASSERT_GT(countKept(expected), COUNT / 2);
            EXPECT_EQ(expected, maskOf(call, convert(src), convert(dst))) << layout;
            EXPECT_EQ(expected, maskOf(call, convert(src), dst)) << layout << ", mixed";
        });
    }

    enum
    {
        COUNT = 120
    };
    Mat src = Mat(COUNT, 2, CV_32S), dst = Mat(COUNT, 2, CV_32S);
};

Mat withDepth(const Mat& points, int depth)
{
    Mat converted;
    points.convertTo(converted, depth);
    return converted;
}

template <typename T>
std::vector<Point_<T>> asVector(const Mat& points)
{
    const Mat pairs = points.reshape(2);
    return std::vector<Point_<T>>(pairs.begin<Point>(), pairs.end<Point>());
}

TEST_F(Svmcv_Layouts, matrices_of_any_depth_give_the_same_mask)
{
    for (int depth : {CV_32S, CV_32F, CV_64F})
    {
        SCOPED_TRACE(cv::format("depth %d", depth));
        expectSameMask("N x 2", [=](const Mat& m) { return withDepth(m, depth); });
        expectSameMask("N x 1 x 2", [=](const Mat& m) { return withDepth(m, depth).reshape(2); });
        expectSameMask("1 x N x 2",
                       [=](const Mat& m) { return withDepth(m, depth).reshape(2, 1); });
    }
}

TEST_F(Svmcv_Layouts, narrow_depths_give_the_same_mask)
{
    for (Mat* points : {&src, &dst})
        normalize(*points, *points, 0, 127, NORM_MINMAX);
    for (int depth : {CV_8U, CV_8S, CV_16U, CV_16S, CV_16F})
        expectSameMask(depthToString(depth), [=](const Mat& m) { return withDepth(m, depth); });
}

TEST_F(Svmcv_Layouts, vectors_and_umats_give_the_same_mask)
{
    expectSameMask("Point2i", asVector<int>);
    expectSameMask("Point2f", asVector<float>);
    expectSameMask("Point2d", asVector<double>);
    expectSameMask("UMat", [](const Mat& m) {
        UMat copy;
        m.convertTo(copy, CV_32F);
        return copy;
    });
}

TEST_F(Svmcv_Layouts, columns_of_a_wider_matrix_give_the_same_mask)
{
    const auto widened = [](const Mat& m) {
        Mat wide(m.rows, 6, CV_32F, Scalar(-7));
        m.convertTo(wide.colRange(2, 4), CV_32F);
        return wide;
    };
    expectSameMask("two columns", [&](const Mat& m) { return widened(m).colRange(2, 4); });
    expectSameMask("a column of pairs", [&](const Mat& m) { return widened(m).reshape(2).col(1); });
}

TEST_F(Svmcv_Layouts, a_constant_third_column_divides)
{
    const auto homogeneous = [](const Mat& m) {
        Mat1f points(m.rows, 3);
        for (int i = 0; i < m.rows; ++i)
        {
            const float w = -0.25f; // Divides exactly.
            points(i, 0) = w * static_cast<float>(m.at<int>(i, 0));
            points(i, 1) = w * static_cast<float>(m.at<int>(i, 1));
            points(i, 2) = w;
        }
        return Mat(points);
    };
    expectSameMask("N x 3", homogeneous);
    expectSameMask("N x 1 x 3", [&](const Mat& m) { return homogeneous(m).reshape(3); });
}

TEST_F(Svmcv_Layouts, points_in_columns_are_refused_with_a_hint)
{
    const Mat columns1 = src.t(), columns2 = dst.t();
    forEachPointCall([&](const PointCall& call) {
        expectRefusal([&]() { call(columns1, columns2, noArray()); }, {"srcPoints", "ranspose"});
    });
}

TEST_F(Svmcv_Layouts, unequal_counts_are_refused_with_both)
{
    const Mat fifty = src.rowRange(0, 50), fewer = dst.rowRange(0, 49);
    forEachPointCall([&](const PointCall& call) {
        expectRefusal([&]() { call(fifty, fewer, noArray()); }, {"dstPoints", "50", "49"});
        expectRefusal([&]() { call(fifty, Mat(), noArray()); }, {"dstPoints", "50"});
        expectRefusal([&]() { call(std::vector<Point2f>(), fewer, noArray()); },
                      {"srcPoints", "49"});
    });
}

TEST_F(Svmcv_Layouts, an_image_is_refused_with_its_shape)
{
    for (int type : {CV_8UC1, CV_8UC3, CV_32FC1, CV_32FC2})
    {
        const Mat image = Mat::zeros(48, 64, type);
        forEachPointCall([&](const PointCall& call) {
            expectRefusal([&]() { call(image, image, noArray()); }, {"srcPoints", "48", "64"});
            expectRefusal([&]() { call(src, image, noArray()); }, {"dstPoints", "48", "64"});
        });
    }
}

TEST_F(Svmcv_Layouts, any_mask_is_rewritten_whole)
{
    forEachPointCall([&](const PointCall& call) {
        const Labels expected = maskOf(call, src, dst);
        for (Mat mask : {Mat(COUNT, 1, CV_8U, Scalar(255)), Mat(7, 9, CV_32F, Scalar(1))})
        {
            call(src, dst, mask);
            ASSERT_EQ(CV_8U, mask.type());
            EXPECT_EQ(expected, Labels(mask.begin<uchar>(), mask.end<uchar>()));
        }
        std::vector<uchar> bytes(3 * COUNT, 9);
        std::vector<char> letters(2, 'x');
        call(src, dst, bytes);
        call(src, dst, letters);
        EXPECT_EQ(expected, Labels(bytes.begin(), bytes.end()));
        EXPECT_EQ(expected, Labels(letters.begin(), letters.end()));
        EXPECT_EQ(countKept(expected), countKept(labelsOf(*call(src, dst, noArray()))));

        call(src.row(0), dst.row(0), bytes);
        EXPECT_EQ(std::vector<uchar>(1, 0), bytes);
        call(Mat(), Mat(), bytes);
        EXPECT_TRUE(bytes.empty());
    });
}

TEST_F(Svmcv_Layouts, a_mask_in_a_wider_matrix_spares_its_neighbours)
{
    forEachPointCall([&](const PointCall& call) {
        const Mat table(COUNT, 3, CV_8U, Scalar(9));
        Mat mask = table.col(1);
        call(src, dst, mask);
        EXPECT_EQ(maskOf(call, src, dst), Labels(mask.begin<uchar>(), mask.end<uchar>()));
        EXPECT_EQ(0, countNonZero(table.col(0) != 9) + countNonZero(table.col(2) != 9));
    });
}

void expectRefusalOfMatches(const Scene& scene, const std::vector<std::vector<DMatch>>& rows,
                            const std::vector<std::string>& words)
{
    std::vector<DMatch> inliers;
    for (int method : EVERY_METHOD)
    {
        const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create(method);
        expectRefusal(
            [&]() { filter->filterMatches(scene.keypoints1, scene.keypoints2, rows[0], inliers); },
            words);
        expectRefusal(
            [&]() { filter->filterKnnMatches(scene.keypoints1, scene.keypoints2, rows, inliers); },
            words);
    }
}

TEST(Svmcv_Indices, outside_the_keypoints_are_refused)
{
    Scene scene = standardScene(0, 60, 1);
    scene.keypoints2.resize(75);
    for (bool negative : {false, true})
    {
        std::vector<DMatch> badQuery = scene.matches(), badTrain = badQuery;
        badQuery[37].queryIdx = negative ? -1 : 60;
        badTrain[42].trainIdx = negative ? -1 : 75;
        expectRefusalOfMatches(scene, {badQuery}, {"queryIdx", "37", "60"});
        expectRefusalOfMatches(scene, {badTrain}, {"trainIdx", "42", "75"});
    }
}

TEST(Svmcv_Indices, into_several_train_images_are_refused)
{
    const Scene scene = standardScene(0, 60, 1);
    std::vector<DMatch> matches = scene.matches(), inliers;
    for (size_t i = 20; i < matches.size(); ++i)
        matches[i].imgIdx = 4;
    CorrespondenceViewFilter::create()->filterMatches(scene.keypoints1, scene.keypoints2, matches,
                                                      inliers);
    EXPECT_GT(inliers.size(), 55u);
    matches[51].imgIdx = 0;
    expectRefusalOfMatches(scene, {matches}, {"imgIdx", "51", "Group them"});
}

TEST(Svmcv_Limit, more_matches_are_refused)
{
    const std::string limit = std::to_string(static_cast<int>(MAX_MATCHES));
    const Mat points(MAX_MATCHES + 1, 2, CV_32F); // Never read, so never given memory.
    forEachPointCall([&](const PointCall& call) {
        expectRefusal([&]() { call(points, points, noArray()); }, {limit});
    });
    std::vector<std::vector<DMatch>> rows(1);
    rows[0].assign(MAX_MATCHES + 1, DMatch(0, 0, 0.f));
    expectRefusalOfMatches(standardScene(0, 10, 1), rows, {limit});
}

} // namespace
} // namespace opencv_test
