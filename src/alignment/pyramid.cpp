// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "pyramid.hpp"

#include "../base/homography.hpp"
#include "../base/point_list.hpp"
#include "../base/sampling.hpp"

#include "opencv2/imgproc.hpp"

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

GreyRange wholeRange(const Mat& grey, const Mat& valid)
{
    GreyRange whole = {0, 0};
    minMaxIdx(grey, &whole.low, &whole.high, nullptr, nullptr, valid);
    return whole;
}

//! A mark for missing data, such as -9999, lies far beyond the usual range, and no other value
//! comes half as far. A lens would have blurred a real light into such values.
void excludeFill(const Mat& grey, const GreyRange& usual, GreyRange& whole, Mat& valid)
{
    for (const double extreme : {whole.low, whole.high})
    {
        const double nearest = std::min(std::max(extreme, usual.low), usual.high);
        if (std::abs(extreme - nearest) <= usual.high - usual.low)
            continue;
        Mat others = grey != extreme;
        if (!valid.empty())
            others &= valid;
        const GreyRange rest = wholeRange(grey, others);
        const double half = (extreme + nearest) / 2;
        if (extreme > nearest ? rest.high > half : rest.low < half)
            continue;
        whole = rest;
        valid = others;
    }
}

//! Half of an L1 distance transform: from the first pixel on if STEP is 1, and from the last if -1.
//! cv::distanceTransform takes five times as long: it has no branch, so each pixel awaits the last.
template <int STEP>
void sweepDistances(Mat1b& distances)
{
    const int width = distances.cols;
    for (int k = 0; k < distances.rows; ++k)
    {
        const int y = STEP > 0 ? k : distances.rows - 1 - k;
        uchar* row = distances[y];
        std::transform(
            row, row + width, distances[k > 0 ? y - STEP : y], row,
            [](uchar own, uchar other) { return uchar(std::min(own, other) + (own > other)); });
        for (int x = STEP > 0 ? 1 : width - 2; x >= 0 && x < width; x += STEP)
            if (row[x] > row[x - STEP] + 1)
                row[x] = static_cast<uchar>(row[x - STEP] + 1);
    }
}

//! `steps` holds the pixels of the image for one of the result, along x and along y.
Mat1w resample(const Pyramid& image, const Matx33f& toImage, Size size, const Vec2f& steps)
{
    const int octave =
        std::min(std::ilogb(clamped(std::min(steps[0], steps[1]), 1, FLT_MAX)), image.levels() - 1);
    const PixelSpan source = image.level(octave);
    const float shrink = std::ldexp(1.f, -octave);
    const Matx33f map = affineMap(Matx22f::eye() * shrink) * toImage;
    if (map == Matx33f::eye() && size.width <= source.width && size.height <= source.height)
        return Mat1w(source.height, source.width,
                     const_cast<ushort*>(source.pixels))(Rect(Point(), size));

    // Against aliasing, a pixel is the mean of samples at most about 2 of the source apart.
    const auto samples = [&](float step) {
        return cvCeil(clamped(step * shrink / 2 - 0.1f, 1, 4));
    };
    const int across = samples(steps[0]), down = samples(steps[1]);
    const auto offset = [](int k, int count) {
        return (static_cast<float>(k) + 0.5f) / static_cast<float>(count) - 0.5f;
    };
    Mat1w result(size);
    const ChannelKernels& kernel = *kernels().channels;
    const auto resampleRows = [&](const Range& run) {
        std::vector<float> sums(size.width + PADDING);
        const float share = 1.f / static_cast<float>(across * down);
        for (int y = run.start; y < run.end; ++y)
        {
            std::fill(sums.begin(), sums.end(), 0.f);
            for (int k = 0; k < across * down; ++k)
                kernel.addSamples(source, map.val, offset(k % across, across),
                                  static_cast<float>(y) + offset(k / across, down), size.width,
                                  sums.data());
            std::transform(sums.begin(), sums.begin() + size.width, result[y],
                           [=](float sum) { return static_cast<ushort>(sum * share); });
        }
    };
    forEachRun(size.height, resampleRows, ROW_BLOCKS);
    return result;
}

//! The cells whose pixels, which span `reach` in the image, are all to be used.
Mat1b validCells(const Pyramid& image, const Matx33f& toImage, Size size, float reach)
{
    const Mat1b& clearance = image.clearance();
    const uchar least = saturate_cast<uchar>(reach);
    const Rect2f inside = image.bounds();
    const auto isValid = [&](int x, int y) {
        const Point2f place = Channels::pixelOf(Point(x, y));
        const Vec3f ray = toImage * Vec3f(place.x, place.y, 1);
        const Point2f point = Point2f(ray[0], ray[1]) * (1 / ray[2]);
        return ray[2] > 0 && inside.contains(point) &&
               (clearance.empty() || clearance(Point(point)) >= least);
    };
    const int right = size.width / 2 - 2, bottom = size.height / 2 - 2;
    if (clearance.empty() && isValid(0, 0) && isValid(right, 0) && isValid(0, bottom) &&
        isValid(right, bottom))
        return Mat1b();
    Mat1b valid(bottom + 1, right + 1);
    for (int y = 0; y <= bottom; ++y)
        for (int x = 0; x <= right; ++x)
            valid(y, x) = isValid(x, y);
    return valid;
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
    {
        Mat finite;
        inRange(grey, -FLT_MAX, FLT_MAX, finite);
        valid = mask.empty() ? finite : Mat(finite & mask);
    }
    if (!valid.empty() && countNonZero(valid) == valid.size().area())
        valid.release();
    GreyRange whole = wholeRange(grey, valid), usual = usualRange(grey, valid, whole);
    if (usual.high == usual.low) // a few marks on an even ground
        usual = whole;
    if (usual.high == usual.low)
        return;
    excludeFill(grey, usual, whole, valid);

    const double room = HEADROOM * (usual.high - usual.low);
    const GreyRange kept = {std::max(whole.low, usual.low - room),
                            std::min(whole.high, usual.high + room)};
    // Whole numbers saturate by themselves, but a large float may overflow on the way.
    if (grey.depth() == CV_32F && whole.high > kept.high)
        grey = Mat(min(grey, kept.high));
    const double gain = USHRT_MAX / (kept.high - kept.low);
    contrast_ = static_cast<float>(gain * (usual.high - usual.low));

    levels_.emplace_back();
    grey.convertTo(levels_[0], CV_16U, gain, -gain * kept.low);
    if (!valid.empty())
    {
        levels_[0].setTo(gain * ((usual.low + usual.high) / 2 - kept.low), ~valid);
        clearance_ = valid.clone();
        sweepDistances<1>(clearance_);
        sweepDistances<-1>(clearance_);
    }
    while (std::min(levels_.back().rows, levels_.back().cols) >= 2 * PATCH_SIDE)
    {
        Mat1w coarser;
        pyrDown(levels_.back(), coarser);
        levels_.push_back(coarser);
    }
}

Level::Level(const Pyramid& image, const Matx33f& map, Size size, bool signless) : toImage(map)
{
    const Matx22f slope = jacobian(map, Point(size / 2));
    const Vec2f steps(std::hypot(slope(0, 0), slope(1, 0)), std::hypot(slope(0, 1), slope(1, 1)));
    // A cell reads 1.5 pixels either way, and each of those is blurred over about one more.
    valid = validCells(image, map, size, 2.5f * (steps[0] + steps[1]));
    channels =
        computeChannels(resample(image, map, size, steps), valid, image.contrast(), signless);
}

Mat4f Level::pattern() const
{
    Mat bytes(channels.directions.size(), CV_8UC4), around;
    const Mat directions = channels.directions;
    const int firstHalf[] = {0, 0, 1, 1, 2, 2, 3, 3};
    mixChannels(&directions, 1, &bytes, 1, firstHalf, 4);
    const Size window(SHIFTS, SHIFTS); // so that a pattern tells a block from those in its search
    boxFilter(bytes, around, CV_32F, window);
    Mat4f result;
    bytes.convertTo(result, CV_32F);
    subtract(result, around, result);
    if (!valid.empty())
        result.setTo(0, valid == 0);
    Mat1f energy(result.size());
    std::transform(result[0], result[0] + result.total(), energy[0],
                   [](const Vec4f& cell) { return cell.dot(cell); });
    blur(energy, energy, window);
    // Noise on a plain area must stay fainter than the texture elsewhere.
    const float least = static_cast<float>(mean(energy)[0] / 10) + 1;
    std::transform(
        result[0], result[0] + result.total(), energy[0], result[0],
        [=](const Vec4f& cell, float own) { return cell * (1 / std::sqrt(own + least)); });
    return result;
}

Matx22f commonFrame(const Matx22f& shape)
{
    Vec2f scales;
    Matx22f u, vt;
    SVD::compute(shape, scales, u, vt);
    const auto step = [](float scale) { return 1 / clamped(scale, FLT_EPSILON, 1); };
    return vt.t() * Matx22f::diag(Vec2f(step(scales[0]), step(scales[1]))) * vt;
}

Rect2f boxAround(const std::vector<Point2f>& points)
{
    Point2f low = points[0], high = low;
    for (const Point2f& point : points)
    {
        low = Point2f(std::min(low.x, point.x), std::min(low.y, point.y));
        high = Point2f(std::max(high.x, point.x), std::max(high.y, point.y));
    }
    return Rect2f(low, high);
}

} // namespace svmcv
} // namespace cv
