// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "perf_precomp.hpp"

#include "../test/support/image_pairs.hpp"

namespace opencv_test {
namespace {

WarpedImages pairOfWidth(int width)
{
    const Size size(width, width * 3 / 4);
    RNG rng = seededRng(0);
    return WarpedImages(texturedImage(0, size), standardWarp(rng, size), size);
}

//! The width of the images, and the number of matches.
using Svmcv_Images = TestBaseWithParam<tuple<int, int>>;

PERF_TEST_P(Svmcv_Images, align,
            Values(make_tuple(320, 100), make_tuple(1000, 100), make_tuple(1000, 4000),
                   make_tuple(4000, 4000), make_tuple(4000, 100000)))
{
    const WarpedImages pair = pairOfWidth(get<0>(GetParam()));
    const Ptr<CorrespondenceViews> views = pair.roughViews(get<1>(GetParam()), 0.7);
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create();
    TEST_CYCLE() filter->align(pair.image1, pair.image2, views)->isAligned();
    SANITY_CHECK_NOTHING();
}

//! The width of the images, and the percentage of each that its mask leaves in.
using Svmcv_Masks = TestBaseWithParam<tuple<int, int>>;

Mat leftPart(Size size, int percent)
{
    Mat mask = Mat::zeros(size, CV_8U);
    mask.colRange(0, size.width * percent / 100) = 255;
    return mask;
}

PERF_TEST_P(Svmcv_Masks, align, Combine(Values(320, 1000, 4000), Values(70, 100)))
{
    const WarpedImages pair = pairOfWidth(get<0>(GetParam()));
    const Mat mask = leftPart(pair.image1.size(), get<1>(GetParam()));
    const Ptr<CorrespondenceViews> views = pair.roughViews(mask.cols, 0.7);
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create();
    TEST_CYCLE() filter->align(pair.image1, pair.image2, views, mask, mask);
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_Masks, filter_match_images, Combine(Values(320, 1000), Values(70, 100)))
{
    const WarpedImages pair = pairOfWidth(get<0>(GetParam()));
    const Mat mask = leftPart(pair.image1.size(), get<1>(GetParam()));
    const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create();
    TEST_CYCLE() filter->matchImages(pair.image1, pair.image2, mask, mask);
    SANITY_CHECK_NOTHING();
}

//! The width of the images, and what image 2 is to image 1.
using Svmcv_Pairs = TestBaseWithParam<tuple<int, std::string>>;

PERF_TEST_P(Svmcv_Pairs, matchImages,
            Combine(Values(320, 1000, 4000), Values("warped", "negative", "unrelated")))
{
    const WarpedImages pair = pairOfWidth(get<0>(GetParam()));
    const std::string kind = get<1>(GetParam());
    const Mat second = kind == "warped"     ? pair.image2
                       : kind == "negative" ? Mat(~pair.image2)
                                            : texturedImage(1, pair.image1.size());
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

PERF_TEST_P(Svmcv_Width, channelFeatures_compute, Values(320, 1000, 4000))
{
    const Mat image = texturedImage(0, Size(GetParam(), GetParam() * 3 / 4));
    const Ptr<Feature2D> detector = ChannelFeatures::create();
    std::vector<KeyPoint> keypoints;
    Mat descriptors;
    detector->detect(image, keypoints);
    TEST_CYCLE() detector->compute(image, keypoints, descriptors);
    SANITY_CHECK_NOTHING();
}

} // namespace
} // namespace opencv_test
