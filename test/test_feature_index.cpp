// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "match_checks.hpp"

#include "../src/features.hpp"
#include "filter_checks.hpp"

#include "opencv2/imgcodecs.hpp"
#ifdef SVMCV_HAVE_XFEATURES2D
#include "opencv2/xfeatures2d.hpp"
#endif

#include <thread>

namespace opencv_test {
namespace matching {
namespace {

using Index = Ptr<FeatureIndex>;

std::vector<DMatch> matchesOf(const Index& first, const Index& second)
{
    std::vector<DMatch> matches;
    CorrespondenceViewFilter::create()->match(first, second, matches);
    return matches;
}

std::vector<DMatch> matchesOf(const Features& features, int norm1, int norm2)
{
    return matchesOf(FeatureIndex::create(features.keypoints1, features.descriptors1, norm1),
                     FeatureIndex::create(features.keypoints2, features.descriptors2, norm2));
}

Index rebuilt(const Index& index)
{
    std::vector<KeyPoint> keypoints;
    Mat descriptors;
    index->getFeatures(keypoints, descriptors);
    return FeatureIndex::create(keypoints, descriptors, index->getNormType());
}

void expectDistances(const Features& features, const std::vector<DMatch>& matches, int normType)
{
    ASSERT_FALSE(matches.empty());
    for (const DMatch& match : matches)
        ASSERT_NEAR(cv::norm(features.descriptors1.row(match.queryIdx),
                             features.descriptors2.row(match.trainIdx), normType),
                    match.distance, 1e-5 * match.distance);
}

std::vector<Features> everyKind(const Scene& scene)
{
    return {described(scene, CV_32F, 1), described(scene, CV_8U, 1), describedLikeSift(scene, 1)};
}

TEST(Svmcv_FeatureIndex, owns_its_data_and_matches_as_raw_features_do)
{
    for (Features features : everyKind(standardScene(1, 1100, 0.5)))
    {
        const Found expected(features);
        const Index first = FeatureIndex::create(features.keypoints1, features.descriptors1);
        const Index second = FeatureIndex::create(features.keypoints2, features.descriptors2);
        EXPECT_EQ(1100, first->size());
        features.descriptors1.setTo(0);
        std::fill(features.keypoints1.begin(), features.keypoints1.end(), KeyPoint());
        expectSame(expected.matches, matchesOf(first, second));
        expectSame(expected.matches, matchesOf(rebuilt(first), rebuilt(second)));
        expectSame(expected.matches, matchesOf(rebuilt(first), second));
    }
}

TEST(Svmcv_FeatureIndex, is_shared_by_threads)
{
    const Features features = describedLikeSift(standardScene(2, 300, 0.6), 2);
    const Index first = FeatureIndex::create(features.keypoints1, features.descriptors1);
    const Index second = FeatureIndex::create(features.keypoints2, features.descriptors2);
    std::vector<std::vector<DMatch>> results(4);
    std::vector<std::thread> threads;
    threads.reserve(results.size());
    for (std::vector<DMatch>& result : results)
        threads.emplace_back([&] { result = matchesOf(first, second); });
    for (std::thread& thread : threads)
        thread.join();
    for (const std::vector<DMatch>& result : results)
        expectSame(Found(features).matches, result);
}

TEST(Svmcv_FeatureIndex, whole_numbers_are_held_as_bytes_and_match_in_either_type)
{
    const Scene scene = standardScene(3, 400, 0.6);
    Features features = describedLikeSift(scene, 3);
    const Found expected(features);
    expectDistances(features, expected.matches, NORM_L2);
    std::vector<KeyPoint> keypoints;
    Mat bytes;
    FeatureIndex::create(features.keypoints1, features.descriptors1)->getFeatures(keypoints, bytes);
    ASSERT_EQ(CV_8U, bytes.type());
    EXPECT_EQ(0, cv::norm(Mat1f(bytes), features.descriptors1));

    features.descriptors1 = bytes;
    expectSame(expected.matches, Found(features).matches);
    features.descriptors2.at<float>(0, 0) += 0.5f;
    EXPECT_GE(countTrue(scene, Found(features).matches), 0.95 * scene.countRight());
    features.descriptors2.at<float>(0, 0) -= 0.5f;
    features.descriptors2.convertTo(features.descriptors2, CV_8U);
    expectSame(expected.matches, Found(features).matches);
}

TEST(Svmcv_FeatureIndex, a_given_norm_rules_both_images)
{
    const Scene scene = standardScene(4, 400, 0.6);
    const Features features = described(scene, CV_8U, 4, 0.2);
    for (const int normType : {NORM_HAMMING, NORM_HAMMING2, NORM_L2})
    {
        const std::vector<DMatch> matches = matchesOf(features, normType, normType);
        expectDistances(features, matches, normType);
        EXPECT_GE(countTrue(scene, matches), 0.95 * scene.countRight());
        expectSame(matches, matchesOf(features, 0, normType));
        expectSame(matches, matchesOf(features, normType, 0));
    }
}

TEST(Svmcv_FeatureIndex, malformed_calls_name_the_argument)
{
    const Scene scene = standardScene(5, 50, 1);
    const Features bits = described(scene, CV_8U, 5), floats = described(scene, CV_32F, 5);
    expectRefusal([&] { matchesOf(bits, NORM_HAMMING, NORM_HAMMING2); },
                  {"index1 has NORM_HAMMING ", "NORM_HAMMING2"});
    expectRefusal([&] { matchesOf(bits, NORM_L1, 0); }, {"normType is 2", "NORM_L2"});
    expectRefusal([&] { matchesOf(floats, NORM_HAMMING, 0); },
                  {"descriptors is 50 x 64 CV_32FC1", "CV_8UC1"});
    expectRefusal([&] { FeatureIndex::create({}, bits.descriptors1); },
                  {"descriptors is 50 x 32", "0 entries of keypoints"});
    const Index empty = FeatureIndex::create({}, noArray());
    expectRefusal([&] { matchesOf(empty, Index()); }, {"index2 is null"});
    EXPECT_TRUE(matchesOf(rebuilt(empty), FeatureIndex::create(bits.keypoints2, bits.descriptors2))
                    .empty());
}

TEST(Svmcv_FeatureIndex, positions_keep_double_precision)
{
    // Floats are half a metre apart there, which is 25 of these pixels.
    const Scene scene = standardScene(6, 600, 0.6);
    Features features = described(scene, CV_32F, 6);
    std::vector<Point2d> places;
    for (KeyPoint& keypoint : features.keypoints2)
    {
        places.push_back(Point2d(keypoint.pt) * 0.02 + Point2d(612345, 5412345));
        keypoint.pt = places.back();
    }
    const Index onMap = makeFeatureIndex(KeypointList(features.keypoints2, places.data()),
                                         features.descriptors2, 0);
    EXPECT_EQ(places, placesOf(*onMap));
    const std::vector<DMatch> matches =
        matchesOf(FeatureIndex::create(features.keypoints1, features.descriptors1), onMap);
    EXPECT_GE(countTrue(scene, matches), 0.97 * scene.countRight());
    EXPECT_GE(countTrue(scene, matches), 0.99 * matches.size());
}

//! Expects the norm to be inferred for descriptors of a photograph, matched to themselves with the
//! same two bits flipped in each.
void expectNorm(int normType, const std::vector<KeyPoint>& keypoints, const Mat& descriptors)
{
    ASSERT_GE(descriptors.rows, 20);
    Mat changed = descriptors.clone();
    bitwise_xor(descriptors.col(0), 5, changed.col(0));
    const Features features = {keypoints, keypoints, descriptors, changed};
    expectDistances(features, Found(features).matches, normType);
}

struct Extractor
{
    const char* name;
    Ptr<Feature2D> extractor;
    bool detects;
    int normType;
};

//! Every descriptor of OpenCV. Those that give floats are scaled to bytes, as users store them.
std::vector<Extractor> everyExtractor()
{
    std::vector<Extractor> all = {
        {"SIFT", SIFT::create(150, 3, 0.04, 10, 1.6, CV_8U), true, NORM_L2},
        {"ORB", ORB::create(150), true, NORM_HAMMING},
        {"ORB 3", ORB::create(150, 1.2f, 8, 31, 0, 3), true, NORM_HAMMING},
        {"ORB 4", ORB::create(150, 1.2f, 8, 31, 0, 4), true, NORM_HAMMING}};
#ifdef SVMCV_HAVE_XFEATURES2D
    using namespace xfeatures2d;
    all.insert(
        all.end(),
        {{"BRIEF", BriefDescriptorExtractor::create(), false, NORM_HAMMING},
         {"FREAK", FREAK::create(true, false), false, NORM_HAMMING},
         {"LATCH", LATCH::create(), false, NORM_HAMMING},
         {"BEBLID", BEBLID::create(1), false, NORM_HAMMING},
         {"BinBoost", BoostDesc::create(BoostDesc::BINBOOST_256, true, 0.75f), false, NORM_HAMMING},
         {"BGM", BoostDesc::create(BoostDesc::BGM, true, 0.75f), false, NORM_HAMMING},
         {"LBGM", BoostDesc::create(BoostDesc::LBGM, true, 0.75f), false, NORM_L2},
         {"VGG", VGG::create(VGG::VGG_120, 1.4f, true, true, 0.75f), false, NORM_L2},
         {"DAISY", DAISY::create(), false, NORM_L2},
         {"LUCID", LUCID::create(), false, NORM_L2}});
#if CV_VERSION_MAJOR >= 5 || CV_VERSION_MINOR >= 7
    all.push_back({"TEBLID", TEBLID::create(1), false, NORM_HAMMING});
#endif
#endif
#if CV_VERSION_MAJOR < 5 || defined(SVMCV_HAVE_XFEATURES2D)
    all.insert(
        all.end(),
        {{"BRISK", BRISK::create(), true, NORM_HAMMING},
         {"AKAZE", AKAZE::create(), true, NORM_HAMMING},
         {"AKAZE upright", AKAZE::create(AKAZE::DESCRIPTOR_MLDB_UPRIGHT), true, NORM_HAMMING},
         {"AKAZE 64 bits", AKAZE::create(AKAZE::DESCRIPTOR_MLDB, 64), true, NORM_HAMMING},
         {"KAZE", KAZE::create(), true, NORM_L2}});
#endif
    return all;
}

TEST(Svmcv_FeatureIndex, tells_numbers_from_bits_in_every_descriptor_of_opencv)
{
    const std::vector<Extractor> extractors = everyExtractor();
    for (const char* name : {"graf1.png", "sudoku.png"})
    {
        const Mat photograph = imread(samples::findFile(name, false, true));
        if (photograph.empty())
            throw SkipTestException("OpenCV's sample images are missing");
        const Mat image = photograph(Rect(150, 150, 256, 224)).clone();
        for (const Extractor& kind : extractors)
        {
            SCOPED_TRACE(std::string(kind.name) + " on " + name);
            std::vector<KeyPoint> keypoints;
            Mat descriptors;
            (kind.detects ? kind.extractor : extractors[1].extractor)->detect(image, keypoints);
            kind.extractor->compute(image, keypoints, descriptors);
            if (descriptors.depth() != CV_8U)
                normalize(descriptors, descriptors, 0, 255, NORM_MINMAX, CV_8U);
            expectNorm(kind.normType, keypoints, descriptors);
        }
    }
}

} // namespace
} // namespace matching
} // namespace opencv_test
