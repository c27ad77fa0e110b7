// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"

// The figures that the manual gives for the standard scene, from points alone. The true warp has
// an F1 of about 1 there, so each bound is the share of that which is required, or the paper's own.

namespace opencv_test {
namespace {

const int SEEDS = 40;

struct Means
{
    double recall = 0, wrongAmongKept = 0, f1 = 0;
};

Means meansOver(int seeds, const std::function<Scene(int seed)>& make, int method = METHOD_SHEETS,
                double threshold = 0)
{
    const Ptr<CorrespondenceViewFilter> filter =
        CorrespondenceViewFilter::create(method, threshold);
    Means means;
    for (int seed = 0; seed < seeds; ++seed)
    {
        const Scene scene = make(seed);
        const Score score = scoreOf(scene, runFilter(scene, BY_FUNCTION, filter).kept);
        means.recall += score.recall() / seeds;
        means.wrongAmongKept += score.wrongAmongKept() / seeds;
        means.f1 += score.f1() / seeds;
    }
    return means;
}

Means standardMeans(int count, double rightShare, int method = METHOD_SHEETS)
{
    return meansOver(
        SEEDS, [=](int seed) { return standardScene(seed, count, rightShare); }, method);
}

TEST(Svmcv_Paper, global_method_meets_the_published_figures)
{
    const Means means = standardMeans(399, 1 - 0.436, METHOD_GLOBAL);
    // The paper keeps 210 matches, 3.33% of them outliers, and so 90% of its 225 inliers.
    EXPECT_GE(means.recall, 0.9);
    EXPECT_LE(means.wrongAmongKept, 0.0333);
}

TEST(Svmcv_Paper, default_method_is_as_clean_as_the_published_ransac)
{
    const Means means = standardMeans(399, 1 - 0.436);
    EXPECT_GE(means.recall, 0.97);
    EXPECT_LE(means.wrongAmongKept, 0.0095);
}

TEST(Svmcv_Paper, default_method_tolerates_80_percent_outliers)
{
    EXPECT_GE(standardMeans(399, 1 - 0.796).f1, 0.97);
}

TEST(Svmcv_Figures, of_20_matches_with_80_percent_inliers)
{
    EXPECT_GE(standardMeans(20, 0.8).f1, 0.95);
}

TEST(Svmcv_Figures, of_50_matches_with_50_percent_inliers)
{
    EXPECT_GE(standardMeans(50, 0.5).f1, 0.95);
}

TEST(Svmcv_Figures, of_2000_matches_with_5_percent_inliers)
{
    EXPECT_GE(standardMeans(2000, 0.05).f1, 0.97);
}

TEST(Svmcv_Figures, of_2000_matches_with_2_percent_inliers)
{
    EXPECT_GE(standardMeans(2000, 0.02).f1, 0.85);
}

void expectNearTheBestFixedThreshold(double noise, Size size)
{
    const int seeds = 10;
    const auto make = [=](int seed) { return standardScene(seed, 1000, 0.5, noise, size); };
    const double automatic = meansOver(seeds, make).f1;
    for (double sigmas : {3, 4, 6, 10, 20})
        EXPECT_GE(automatic, meansOver(seeds, make, METHOD_SHEETS, sigmas * noise).f1 - 0.005)
            << "against " << sigmas * noise << " px";
}

TEST(Svmcv_AutomaticThreshold, is_near_the_best_on_precise_matches)
{
    expectNearTheBestFixedThreshold(0.2, STANDARD_SIZE);
}

TEST(Svmcv_AutomaticThreshold, is_near_the_best_on_large_noisy_images)
{
    expectNearTheBestFixedThreshold(3, Size(4000, 3000));
}

//! Whether the points are clumped, and whether they come with keypoints.
using Svmcv_RandomSets = TestWithParam<tuple<bool, bool>>;

TEST_P(Svmcv_RandomSets, give_nothing_999_times_in_1000)
{
    std::vector<int> fooledBy;
    for (int seed = 0; seed < 1000; ++seed)
    {
        const Scene scene = randomSet(seed, get<0>(GetParam()));
        if (!runFilter(scene, get<1>(GetParam()) ? BY_MATCHES : BY_POINTS).views->empty())
            fooledBy.push_back(seed);
    }
    EXPECT_LE(fooledBy.size(), 1u) << "seeds " << testing::PrintToString(fooledBy);
}

INSTANTIATE_TEST_CASE_P(/**/, Svmcv_RandomSets, Combine(testing::Bool(), testing::Bool()));

} // namespace
} // namespace opencv_test
