// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "perf_precomp.hpp"

#include "../test/support/image_pairs.hpp"

namespace opencv_test {
namespace {

//! The width of the images, and the number of matches.
using Svmcv_Images = TestBaseWithParam<tuple<int, int>>;

PERF_TEST_P(Svmcv_Images, align,
            Values(make_tuple(320, 100), make_tuple(1000, 100), make_tuple(1000, 4000),
                   make_tuple(4000, 4000), make_tuple(4000, 100000)))
{
    const Size size(get<0>(GetParam()), get<0>(GetParam()) * 3 / 4);
    RNG rng = seededRng(0);
    const WarpedImages pair(texturedImage(0, size), standardWarp(rng, size), size);
    const Ptr<CorrespondenceViews> views = pair.roughViews(get<1>(GetParam()), 0.7);
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create();
    TEST_CYCLE() filter->align(pair.image1, pair.image2, views)->isAligned();
    SANITY_CHECK_NOTHING();
}

//! The width of the images, and what image 2 is to image 1.
using Svmcv_Pairs = TestBaseWithParam<tuple<int, std::string>>;

PERF_TEST_P(Svmcv_Pairs, matchImages,
            Combine(Values(320, 1000, 4000), Values("warped", "negative", "unrelated")))
{
    const Size size(get<0>(GetParam()), get<0>(GetParam()) * 3 / 4);
    RNG rng = seededRng(0);
    const WarpedImages pair(texturedImage(0, size), standardWarp(rng, size), size);
    const std::string kind = get<1>(GetParam());
    const Mat second = kind == "warped"     ? pair.image2
                       : kind == "negative" ? Mat(~pair.image2)
                                            : texturedImage(1, size);
    TEST_CYCLE() matchImages(pair.image1, second);
    SANITY_CHECK_NOTHING();
}

using Svmcv_Width = TestBaseWithParam<int>;

PERF_TEST_P(Svmcv_Width, channelFeatures, Values(320, 1000, 4000))
{
    const Mat image = texturedImage(0, Size(GetParam(), GetParam() * 3 / 4));
    const Ptr<Feature2D> detector = ChannelFeatures::create();
    std::vector<KeyPoint> keypoints;
    Mat descriptors;
    TEST_CYCLE() detector->detectAndCompute(image, noArray(), keypoints, descriptors);
    SANITY_CHECK_NOTHING();
}

} // namespace
} // namespace opencv_test
