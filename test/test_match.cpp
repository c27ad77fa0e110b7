// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "test_precomp.hpp"

#include "support/features.hpp"

#include "opencv2/imgcodecs.hpp"

#include <set>

namespace opencv_test {
namespace {

using Filter = Ptr<CorrespondenceViewFilter>;

const Rect2d FRAME = frameOf(STANDARD_SIZE);
const float NOT_A_NUMBER = std::numeric_limits<float>::quiet_NaN();

struct Found
{
    Ptr<CorrespondenceViews> views;
    std::vector<DMatch> matches = {DMatch()}; // To be replaced.
    Labels labels;

    explicit Found(const Features& features,
                   const Filter& filter = CorrespondenceViewFilter::create())
    {
        views = features.match(*filter, matches);
        labels = labelsOf(*views);
        EXPECT_EQ(matches.size(), labels.size());
        EXPECT_EQ(static_cast<int>(matches.size()), countKept(labels));
        EXPECT_EQ(matches.empty(), views->empty());
    }
};

//! How many true partners of an object are among the matches.
int countTrue(const Scene& scene, const std::vector<DMatch>& matches, int object = RIGHT)
{
    return static_cast<int>(std::count_if(matches.begin(), matches.end(), [&](const DMatch& m) {
        return m.queryIdx == m.trainIdx && scene.labels[m.queryIdx] == object;
    }));
}

void expectSame(const std::vector<DMatch>& expected, const std::vector<DMatch>& actual)
{
    ASSERT_FALSE(expected.empty());
    ASSERT_EQ(expected.size(), actual.size());
    EXPECT_EQ(0, std::memcmp(expected.data(), actual.data(), actual.size() * sizeof(DMatch)));
}

void expectRefusal(const Features& features, const std::string& words)
{
    try
    {
        const Found found(features);
        ADD_FAILURE() << "no error about " << words;
    }
    catch (const Exception& error)
    {
        EXPECT_NE(std::string::npos, error.err.find(words)) << error.err;
    }
}

//! A still background of 1,000 matches, a mover of 60 px with 20, and 1,000 lone keypoints.
Scene sceneWithMover(int seed)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    const Rect2d mover = boxAround(evenPoint(builder.rng, shrunk(FRAME, 250)), 60, 60);
    const Sampler around =
        avoiding(evenIn(FRAME), [&](const Point2d& point) { return mover.contains(point); });
    builder.addPlane(1000, around, translation(Point2d(3, 2)), 0.5);
    builder.addPlane(20, evenIn(mover), translation(randomStep(builder.rng, 150, 200)), 0.5, 2);
    builder.addEvenClutter(1000);
    return builder.finish();
}

//! The parameter is the type of the descriptors.
using Svmcv_Match = testing::TestWithParam<int>;

TEST_P(Svmcv_Match, findsPartnersThatAreNotTheNearestDescriptor)
{
    for (int seed = 0; seed < 2; ++seed)
    {
        const Scene scene = standardScene(seed, 1500, 0.6);
        const Features features = described(scene, GetParam(), seed, 1);
        std::vector<DMatch> full;
        CorrespondenceViewFilter::create()->filterKnnMatches(scene.keypoints1, scene.keypoints2,
                                                             features.fullSearch(), full);
        const Found found(features);
        EXPECT_GT(countTrue(scene, found.matches), countTrue(scene, full));
        EXPECT_GE(countTrue(scene, found.matches), 0.97 * found.matches.size());
    }
}

TEST_P(Svmcv_Match, followsACurvedSurfaceWhereItsViewIsCoarse)
{
    const Scene scene = standardScene(1, 4000, 0.6);
    const Found found(described(scene, GetParam(), 1, 0.3));
    EXPECT_GE(countTrue(scene, found.matches), 0.98 * scene.countRight());
    EXPECT_GE(countTrue(scene, found.matches), 0.97 * found.matches.size());
}

TEST_P(Svmcv_Match, givesTrueDistancesInTheOrderOfImage1)
{
    const Features features = described(standardScene(2, 600, 0.5), GetParam(), 2);
    const Found found(features);
    ASSERT_GE(found.matches.size(), 285u);
    int previous = -1;
    for (const DMatch& match : found.matches)
    {
        const double distance =
            cv::norm(features.descriptors1.row(match.queryIdx),
                     features.descriptors2.row(match.trainIdx), features.normType());
        EXPECT_NEAR(distance, match.distance, 1e-5 * distance);
        EXPECT_LE(previous, match.queryIdx);
        previous = match.queryIdx;
    }
}

TEST_P(Svmcv_Match, nearnessToThePredictionProvesNothing)
{
    // Every keypoint has one at its predicted place, but in a window the descriptors are unrelated.
    Scene scene = planarScene(3, 2000, 1);
    const Rect2d window = boxAround(centreOf(FRAME), 400, 400);
    for (int i = 0; i < scene.count(); ++i)
        scene.labels[i] = window.contains(scene.points1[i]) ? WRONG : RIGHT;
    const Found found(described(scene, GetParam(), 3));
    EXPECT_GE(countTrue(scene, found.matches), 0.97 * scene.countRight());
    EXPECT_LE(countTrue(scene, found.matches, WRONG), 0.02 * (scene.count() - scene.countRight()));
}

TEST_P(Svmcv_Match, unrelatedFeaturesGiveEmptyViewsWithEveryMethod)
{
    for (int seed = 0; seed < 12; ++seed)
    {
        const Features features = described(randomSet(seed, seed % 2, 500), GetParam(), seed);
        EXPECT_TRUE(Found(features, CorrespondenceViewFilter::create(seed % 3)).matches.empty());
    }
}

TEST_P(Svmcv_Match, findsASmallMover)
{
    for (int seed = 0; seed < 3; ++seed)
    {
        const Scene scene = sceneWithMover(seed);
        const Found found(described(scene, GetParam(), seed));
        EXPECT_GE(countTrue(scene, found.matches), 970) << seed;
        EXPECT_GE(countTrue(scene, found.matches, 2), 18) << seed;
        EXPECT_EQ(2, found.views->getNumSheets()) << seed;
    }
}

TEST_P(Svmcv_Match, findsASmallObjectInUnrelatedImages)
{
    SceneBuilder builder(4, STANDARD_SIZE, STANDARD_SIZE);
    const Rect2d box(700, 100, 90, 90);
    builder.addPlane(20, evenIn(box), randomHomography(builder.rng, box, {200, 500}, 1, 0), 0.5);
    builder.addEvenClutter(1500);
    const Scene scene = builder.finish();
    EXPECT_GE(countTrue(scene, Found(described(scene, GetParam(), 4)).matches), 18);
}

TEST_P(Svmcv_Match, findsASecondCopyThatIsNeverTheNearestDescriptor)
{
    const int count = 300;
    const Scene scene = planarScene(5, count, 1, 0.5, Size(400, 300));
    Features features = described(scene, GetParam(), 5, 0.1);
    features.descriptors2.push_back(described(scene, GetParam(), 5, 0.5).descriptors2);
    for (const KeyPoint& keypoint : scene.keypoints2)
        features.keypoints2.push_back(warped(keypoint, warpOf(translation(Point2d(700, 0)))));
    const Found found(features);
    ASSERT_EQ(2, found.views->getNumSheets());
    std::set<int> sheets[2];
    int partners[2] = {};
    for (size_t i = 0; i < found.matches.size(); ++i)
    {
        const DMatch& match = found.matches[i];
        partners[match.trainIdx / count] += match.trainIdx % count == match.queryIdx;
        sheets[match.trainIdx / count].insert(found.labels[i]);
    }
    for (int copy = 0; copy < 2; ++copy)
    {
        EXPECT_GE(partners[copy], 0.95 * count);
        EXPECT_EQ(1u, sheets[copy].size());
    }
}

TEST_P(Svmcv_Match, aRepeatedPatternIsNotMatchedOnePeriodOff)
{
    // Four windows look alike, and each image misses a third of their keypoints.
    const Scene window = planarScene(17, 300, 1, 0, Size(200, 300));
    std::vector<Mat> looks;
    for (const double change : {0.2, 0.3, 0.4, 0.5})
        looks.push_back(described(window, GetParam(), 17, change).descriptors2);
    const Point2f shift(30, 20);
    RNG rng = seededRng(17);
    Features features;
    for (int i = 0; i < 4 * window.count(); ++i)
    {
        const int row = i / 4;
        KeyPoint keypoint = window.keypoints1[row];
        keypoint.pt.x += static_cast<float>(i % 4 * 200);
        const Mat look = looks[i % 4].row(row);
        if (rng.uniform(0, 3) > 0)
        {
            features.keypoints1.push_back(keypoint);
            features.descriptors1.push_back(look);
        }
        keypoint.pt += shift + Point2f(gaussianStep(rng, 0.5));
        if (rng.uniform(0, 3) > 0)
        {
            features.keypoints2.push_back(keypoint);
            features.descriptors2.push_back(look);
        }
    }
    const Found found(features);
    int right = 0;
    for (const DMatch& match : found.matches)
        right += cv::norm(features.keypoints1[match.queryIdx].pt + shift -
                          features.keypoints2[match.trainIdx].pt) < 3;
    EXPECT_GE(right, 450);
    EXPECT_GE(right, 0.97 * found.matches.size());
}

TEST_P(Svmcv_Match, repeatsExactlyWithAnyNumberOfThreads)
{
    const int threads = getNumThreads();
    for (const double rightShare : {0.5, 0.05})
    {
        const Features features = described(standardScene(6, 1500, rightShare), GetParam(), 6);
        setNumThreads(1);
        const Found serial(features);
        setNumThreads(3);
        const Found parallel(features);
        expectSame(serial.matches, parallel.matches);
        EXPECT_EQ(serial.labels, parallel.labels);
    }
    setNumThreads(threads);
}

TEST_P(Svmcv_Match, takesColumnsOfAWiderMatrixAndUMat)
{
    Features features = described(standardScene(7, 400, 0.5), GetParam(), 7);
    const Found expected(features);
    std::vector<DMatch> matches;
    UMat first, second;
    features.descriptors1.copyTo(first);
    features.descriptors2.copyTo(second);
    CorrespondenceViewFilter::create()->match(features.keypoints1, first, features.keypoints2,
                                              second, matches);
    expectSame(expected.matches, matches);

    Mat wide;
    hconcat(std::vector<Mat>{features.descriptors1.col(0), features.descriptors2}, wide);
    features.descriptors2 = wide.colRange(1, wide.cols);
    expectSame(expected.matches, Found(features).matches);
}

TEST_P(Svmcv_Match, tooFewFeaturesGiveEmptyViews)
{
    const Features all = described(planarScene(8, 100, 1), GetParam(), 8);
    EXPECT_TRUE(Found(Features()).matches.empty());
    for (int count = 0; count < MIN_MATCHES; ++count)
    {
        Features features = all;
        features.keypoints2.resize(count);
        features.descriptors2 = count > 0 ? all.descriptors2.rowRange(0, count) : Mat();
        EXPECT_TRUE(Found(features).matches.empty());
    }
}

TEST_P(Svmcv_Match, matchesADozenFeatures)
{
    const Scene scene = planarScene(9, 12, 1, 0.3);
    EXPECT_EQ(12, countTrue(scene, Found(described(scene, GetParam(), 9, 0.3)).matches));
}

TEST_P(Svmcv_Match, copiesOfOneKeypointOrOneDescriptorAreNoEvidence)
{
    const Features sound = described(planarScene(10, 500, 1), GetParam(), 10);
    Features features = sound;
    features.keypoints2.assign(500, sound.keypoints2[0]);
    EXPECT_TRUE(Found(features).matches.empty());
    features = sound;
    features.descriptors1 = features.descriptors2 = repeat(sound.descriptors1.row(0), 500, 1);
    EXPECT_TRUE(Found(features).matches.empty());
}

INSTANTIATE_TEST_CASE_P(Types, Svmcv_Match, testing::Values(CV_32F, CV_8U));

TEST(Svmcv_MatchSettings, everyMethodKeepsToTheThreshold)
{
    const Scene scene = standardScene(11, 800, 0.7);
    const Features features = described(scene, CV_32F, 11);
    for (const int method : {METHOD_SHEETS, METHOD_GLOBAL, METHOD_RIGID})
    {
        const Found loose(features, CorrespondenceViewFilter::create(method));
        EXPECT_GE(countTrue(scene, loose.matches), 0.9 * scene.countRight()) << method;

        const Found tight(features, CorrespondenceViewFilter::create(method, 1.5));
        std::vector<Point2f> points1, points2;
        for (const DMatch& match : tight.matches)
        {
            points1.push_back(scene.points1[match.queryIdx]);
            points2.push_back(scene.points2[match.trainIdx]);
        }
        std::vector<float> residuals;
        tight.views->computeResiduals(points1, points2, residuals);
        ASSERT_FALSE(residuals.empty()) << method;
        EXPECT_LE(*std::max_element(residuals.begin(), residuals.end()), 1.5f) << method;
        EXPECT_LT(tight.matches.size(), loose.matches.size()) << method;
        EXPECT_EQ(1.5, tight.views->getThreshold());
    }
}

TEST(Svmcv_MatchSettings, guidedMatchesAddNoSignificance)
{
    // A third of the partners are not the nearest descriptor, so only guidance finds them.
    const Scene scene = planarScene(16, 3000, 1);
    const Features features = described(scene, CV_8U, 16, 1);
    const Found found(features);
    const Filter filter = CorrespondenceViewFilter::create();
    std::vector<DMatch> nearest, kept, again;
    BFMatcher(NORM_HAMMING).match(features.descriptors1, features.descriptors2, nearest);
    const double blind =
        filter->filterMatches(scene.keypoints1, scene.keypoints2, nearest, kept)->getSignificance();
    const double all =
        filter->filterMatches(scene.keypoints1, scene.keypoints2, found.matches, again)
            ->getSignificance();
    EXPECT_GT(found.matches.size(), 1.2 * kept.size());
    EXPECT_GT(found.views->getSignificance(), blind / 2);
    EXPECT_LT(found.views->getSignificance(), (blind + all) / 2);
}

TEST(Svmcv_MatchSettings, maxSheetsKeepsTheDominantMotion)
{
    const Scene scene = sceneWithMover(0);
    const Filter filter = CorrespondenceViewFilter::create();
    filter->setMaxSheets(1);
    const Found found(described(scene, CV_8U, 0), filter);
    EXPECT_EQ(1, found.views->getNumSheets());
    EXPECT_GE(countTrue(scene, found.matches), 970);
    EXPECT_EQ(0, countTrue(scene, found.matches, 2));
}

TEST(Svmcv_MatchInput, featuresThatAreNotFiniteAreLeftOut)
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

TEST(Svmcv_MatchInput, wildKeypointsAndDescriptorsHarmNoOthers)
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

TEST(Svmcv_MatchInput, arbitraryNumbersGiveSoundMatches)
{
    const float odd[] = {0, -1, FLT_MIN, 1e19f, -FLT_MAX, HUGE_VALF, NOT_A_NUMBER};
    size_t total = 0;
    for (int seed = 0; seed < 90; ++seed)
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
        const Found found(features, CorrespondenceViewFilter::create(seed % 3, seed % 2 * 3));
        total += found.matches.size();
        EXPECT_TRUE(std::isfinite(found.views->getThreshold())) << seed;
        for (const DMatch& match : found.matches)
            EXPECT_TRUE(std::isfinite(features.keypoints1.at(match.queryIdx).pt.x) &&
                        std::isfinite(features.keypoints2.at(match.trainIdx).pt.y) &&
                        std::isfinite(match.distance))
                << seed;
    }
    EXPECT_GT(total, 1000u);
}

TEST(Svmcv_MatchInput, coordinatesMayBeNormalisedOrLarge)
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

TEST(Svmcv_MatchInput, malformedCallsNameTheArgument)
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

TEST(Svmcv_MatchPhotographs, graffitiHasMoreRightMatchesThanTheFullSearch)
{
    const String truth = samples::findFile("H1to3p.xml", false, true);
    const Mat image1 = imread(samples::findFile("graf1.png", false, true), IMREAD_GRAYSCALE);
    const Mat image2 = imread(samples::findFile("graf3.png", false, true), IMREAD_GRAYSCALE);
    if (truth.empty() || image1.empty() || image2.empty())
        throw SkipTestException("OpenCV's sample images are missing");
    const Matx33d H = FileStorage(truth, FileStorage::READ)["H13"].mat();
    for (const Ptr<Feature2D>& detector :
         {Ptr<Feature2D>(SIFT::create(1500)), Ptr<Feature2D>(ORB::create(1500))})
    {
        Features features;
        detector->detectAndCompute(image1, noArray(), features.keypoints1, features.descriptors1);
        detector->detectAndCompute(image2, noArray(), features.keypoints2, features.descriptors2);
        const auto countWithin = [&](const std::vector<DMatch>& matches, double pixels) {
            return std::count_if(matches.begin(), matches.end(), [&](const DMatch& match) {
                return cv::norm(project(H, features.keypoints1[match.queryIdx].pt) -
                                Point2d(features.keypoints2[match.trainIdx].pt)) <= pixels;
            });
        };
        std::vector<DMatch> full;
        CorrespondenceViewFilter::create()->filterKnnMatches(
            features.keypoints1, features.keypoints2, features.fullSearch(), full);
        const Found found(features);
        // The full search may give a keypoint of image 2 several times.
        std::set<int> targets;
        for (const DMatch& match : full)
            if (countWithin({match}, 3))
                targets.insert(match.trainIdx);
        EXPECT_GT(countWithin(found.matches, 3), static_cast<ptrdiff_t>(targets.size()));
        EXPECT_GE(countWithin(found.matches, 10), 0.97 * found.matches.size());
    }
}

} // namespace
} // namespace opencv_test
