// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "perf_precomp.hpp"

#include "../test/support/features.hpp"

namespace opencv_test {
namespace {

//! The kind of descriptor, the number of features, and the percentage with a partner.
using Svmcv_Features = TestBaseWithParam<tuple<std::string, int, int>>;

Features featuresOf(const tuple<std::string, int, int>& parameters)
{
    const Scene scene = standardScene(0, get<1>(parameters), get<2>(parameters) / 100.);
    const std::string& kind = get<0>(parameters);
    return kind == "sift" ? describedLikeSift(scene, 0)
                          : described(scene, kind == "bits" ? CV_8U : CV_32F, 0);
}

const std::string KINDS[] = {"sift", "bits", "floats"};

PERF_TEST_P(Svmcv_Features, match,
            Combine(testing::ValuesIn(KINDS), Values(500, 4000, 20000), Values(0, 50)))
{
    const Features features = featuresOf(GetParam());
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create();
    std::vector<DMatch> matches;
    TEST_CYCLE() features.match(*filter, matches);
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_Features, match_indexes,
            Combine(testing::ValuesIn(KINDS), Values(4000), Values(50)))
{
    const Features features = featuresOf(GetParam());
    const Ptr<FeatureIndex> first =
        FeatureIndex::create(features.keypoints1, features.descriptors1);
    const Ptr<FeatureIndex> second =
        FeatureIndex::create(features.keypoints2, features.descriptors2);
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create();
    std::vector<DMatch> matches;
    TEST_CYCLE() filter->match(first, second, matches);
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_Features, create_index,
            Combine(testing::ValuesIn(KINDS), Values(4000), Values(50)))
{
    const Features features = featuresOf(GetParam());
    TEST_CYCLE() FeatureIndex::create(features.keypoints1, features.descriptors1);
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_Features, full_search,
            Combine(testing::ValuesIn(KINDS), Values(500, 4000), Values(50)))
{
    const Features features = featuresOf(GetParam());
    TEST_CYCLE() features.fullSearch();
    SANITY_CHECK_NOTHING();
}

} // namespace
} // namespace opencv_test
