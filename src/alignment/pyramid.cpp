// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "pyramid.hpp"

#include "../base/point_list.hpp"
#include "../base/sampling.hpp"

#include "opencv2/imgproc.hpp"
#if CV_VERSION_MAJOR >= 5
#include "opencv2/geometry.hpp"
#endif

namespace cv {
namespace svmcv {
namespace {

//! The kernels count pixels in an int, and place them in a float to 0.01 px.
const int MAX_PIXELS = 1 << 30, MAX_SIDE = 1 << 17;

//! The usual range of grey leaves out this share of a sample of pixels at either end.
const int GREY_SAMPLE = 1024;
const double EXTREME_SHARE = 0.01;

//! Lights and stars may lie this many usual ranges beyond it. Further values are clipped, so that
//! the usual range keeps 10 of the 16 bits.
const double HEADROOM = 32;

Mat toGrey(const Mat& image)
{
    Mat grey = image;
    if (grey.depth() != CV_8U && grey.depth() != CV_16U && grey.depth() != CV_32F)
        image.convertTo(grey, CV_32F);
    if (grey.channels() > 1)
        cvtColor(grey, grey, grey.channels() == 3 ? COLOR_BGR2GRAY : COLOR_BGRA2GRAY);
    return grey;
}

struct GreyRange
{
    double low, high;
};

//! Of the valid pixels between the two extremes, of which any number may be saturated or filled in.
//! Both ends are 0 if the sample has none.
GreyRange usualRange(const Mat& grey, const Mat1b& valid, const GreyRange& whole)
{
    std::vector<float> sample;
    const int total = static_cast<int>(grey.total()), count = std::min(total, GREY_SAMPLE);
    for (int k = 0; k < count; ++k)
    {
        const int i = sampleIndex(k, count, total), y = i / grey.cols, x = i % grey.cols;
        const float value = grey.depth() == CV_8U    ? static_cast<float>(grey.at<uchar>(y, x))
                            : grey.depth() == CV_16U ? static_cast<float>(grey.at<ushort>(y, x))
                                                     : grey.at<float>(y, x);
        if (value > whole.low && value < whole.high && (valid.empty() || valid(y, x)))
            sample.push_back(value);
    }
    if (sample.empty())
        return {0, 0};
    const int size = static_cast<int>(sample.size());
    return {quantile(sample.data(), size, EXTREME_SHARE),
            quantile(sample.data(), size, 1 - EXTREME_SHARE)};
}

//! `valid` may be empty for all pixels, and may be the caller's mask, which must not change.
void exclude(const Mat& pixels, Mat& valid)
{
    if (countNonZero(pixels) > 0)
        valid = valid.empty() ? Mat(~pixels) : Mat(valid & ~pixels);
}

//! A mark for missing data, such as -9999, lies far beyond the usual range, and no other value
//! comes half as far. A lens would have blurred a real light into such values.
void excludeFill(const Mat& grey, double extreme, const GreyRange& usual, Mat& valid)
{
    const double nearest = std::min(std::max(extreme, usual.low), usual.high);
    if (std::abs(extreme - nearest) <= usual.high - usual.low)
        return;
    const double half = (extreme + nearest) / 2;
    Mat beyond = extreme > nearest ? grey > half : grey < half;
    if (!valid.empty())
        beyond &= valid;
    if (countNonZero(beyond & (grey != extreme)) == 0)
        exclude(beyond, valid);
}

GreyRange wholeRange(const Mat& grey, const Mat& valid)
{
    GreyRange whole = {0, 0};
    minMaxIdx(grey, &whole.low, &whole.high, nullptr, nullptr, valid);
    return whole;
}

} // namespace

Mat readImage(InputArray image, const char* name)
{
    Mat pixels = image.getMat();
    if (pixels.empty() || pixels.dims > 2 || pixels.channels() == 2 || pixels.channels() > 4)
        CV_Error_(Error::StsBadArg, ("%s is %s; expected an image of 1, 3 or 4 channels, as "
                                     "(height, width, bands) and not (bands, height, width)",
                                     name, describe(pixels).c_str()));
    if (pixels.total() > MAX_PIXELS || std::max(pixels.rows, pixels.cols) > MAX_SIDE)
        CV_Error_(Error::StsOutOfRange, ("%s is %s; expected at most %d pixels, and %d a side",
                                         name, describe(pixels).c_str(), MAX_PIXELS, MAX_SIDE));
    return pixels;
}

Mat readMask(InputArray mask, const Mat& image, const char* name)
{
    const Mat given = mask.getMat();
    if (given.empty())
        return Mat();
    if (given.size != image.size || given.channels() > 1)
        CV_Error_(Error::StsUnmatchedSizes,
                  ("%s is %s; expected one channel of the size of its image, which is %s", name,
                   describe(given).c_str(), describe(image).c_str()));
    return given != 0;
}

Pyramid::Pyramid(const Mat& image, const Mat& mask)
{
    if (std::min(image.rows, image.cols) < PATCH_SIDE)
        return;
    Mat grey = toGrey(image), valid = mask;
    if (grey.depth() == CV_32F)
        exclude(~(abs(grey) <= FLT_MAX), valid);
    GreyRange whole = wholeRange(grey, valid), usual = usualRange(grey, valid, whole);
    if (usual.high == usual.low) // a few marks on an even ground
        usual = whole;
    excludeFill(grey, whole.low, usual, valid);
    excludeFill(grey, whole.high, usual, valid);
    if (usual.high == usual.low)
        return;
    if (!valid.empty())
    {
        whole = wholeRange(grey, valid);
        grey = grey.clone();
        grey.setTo((usual.low + usual.high) / 2, ~valid);
        distanceTransform(valid, clearance_, DIST_L1, DIST_MASK_3, CV_8U);
    }

    const double room = HEADROOM * (usual.high - usual.low);
    const GreyRange kept = {std::max(whole.low, usual.low - room),
                            std::min(whole.high, usual.high + room)};
    // Whole numbers saturate by themselves, but a float may overflow on the way.
    if (grey.depth() == CV_32F)
        grey = Mat(min(max(grey, kept.low), kept.high));
    const double gain = USHRT_MAX / (kept.high - kept.low);
    contrast_ = static_cast<float>(gain * (usual.high - usual.low));

    levels_.emplace_back();
    grey.convertTo(levels_[0], CV_16U, gain, -gain * kept.low);
    while (std::min(levels_.back().rows, levels_.back().cols) >= 2 * PATCH_SIDE)
    {
        Mat1w coarser;
        pyrDown(levels_.back(), coarser);
        levels_.push_back(coarser);
    }
}

} // namespace svmcv
} // namespace cv
