// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "level.hpp"

#include "../base/homography.hpp"
#include "../base/parallel.hpp"

#include "opencv2/imgproc.hpp"

namespace cv {
namespace svmcv {
namespace {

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
