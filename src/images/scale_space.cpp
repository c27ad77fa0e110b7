// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "scale_space.hpp"

#include "../base/homography.hpp"
#include "../base/parallel.hpp"
#include "../matching/feature_set.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Each level gets this share of the keypoints of the one before, though it has half the area:
//! coarse ones survive blur and a change of scale.
const double LEVEL_SHARE = 0.55;

//! A weaker blob is under a thousandth of the contrast deep, and so lost in rounding.
const float LEAST_STRENGTH = 0.05f;

//! A level is upright, so it is mostly empty if the image is thin and turned. It may have this many
//! times the area of what it shows, which keeps memory linear.
const float MAX_BOX = 8;

//! A weighted mean of cells, whose weights add up to at most 256. Each of the two words sums
//! every other direction, in 16 bits.
class CellMean
{
public:
    void add(const uchar* cell, int weight)
    {
        uint64 bytes = 0;
        std::memcpy(&bytes, cell, DIRECTIONS);
        low_ += (bytes & inEachSum(0xff)) * weight;
        high_ += (bytes >> 8 & inEachSum(0xff)) * weight;
    }

    void write(uchar* cell) const
    {
        const uint64 bytes = (low_ >> 8 & inEachSum(0xff)) | (high_ & inEachSum(0xff00));
        std::memcpy(cell, &bytes, DIRECTIONS);
    }

private:
    static constexpr uint64 inEachSum(uint64 value) { return value * 0x0001000100010001; }

    uint64 low_ = inEachSum(128), high_ = inEachSum(128); // halves, for rounding
};

//! Bilinear. Beyond the border the channels stay as they are on it.
CellMean interpolate(const Channels& channels, const Point2f& cell)
{
    const auto fixedPoint = [](float place, int size) {
        return std::min(std::max(static_cast<int>(place * 256), 0), (size - 1) * 256 - 1);
    };
    const int x = fixedPoint(cell.x, channels.directions.cols);
    const int y = fixedPoint(cell.y, channels.directions.rows);
    const uchar* above = channels.directions(y >> 8, x >> 8).val;
    const uchar* below = above + channels.directions.step[0];
    const int right = x & 255, down = y & 255, both = right * down >> 8;
    CellMean mean;
    mean.add(above, 256 - right - down + both);
    mean.add(above + DIRECTIONS, right - both);
    mean.add(below, down - both);
    mean.add(below + DIRECTIONS, both);
    return mean;
}

//! The determinant of the Hessian, for a contrast of 1,024. It is 0 at the border, where the
//! brightness lacks its surroundings.
Mat1f measureBlobs(const Mat1f& brightness, float contrast)
{
    const int border = 3;
    const float gain = 1 / square(contrast);
    Mat1f blobs = Mat1f::zeros(brightness.rows, brightness.cols + PADDING);
    for (int y = border; y < brightness.rows - border; ++y)
    {
        const float *above = brightness[y - 1], *row = brightness[y], *below = brightness[y + 1];
        for (int x = border; x < brightness.cols - border; ++x)
        {
            const float xx = (row[x - 1] - row[x]) + (row[x + 1] - row[x]);
            const float yy = (above[x] - row[x]) + (below[x] - row[x]);
            const float xy = (above[x - 1] - above[x + 1]) + (below[x + 1] - below[x - 1]);
            blobs(y, x) = (xx * yy - xy * xy / 16) * gain;
        }
    }
    return blobs.colRange(0, brightness.cols);
}

//! Puts the pattern in the place of the directions. Its values seldom exceed 1.
void storePattern(const Mat4f& pattern, Channels& channels)
{
    Mat bytes, directions = channels.directions;
    pattern.convertTo(bytes, CV_8U, SCHAR_MAX, SCHAR_MAX);
    const int twice[] = {0, 0, 1, 1, 2, 2, 3, 3, 0, 4, 1, 5, 2, 6, 3, 7};
    mixChannels(&bytes, 1, &directions, 1, twice, DIRECTIONS);
}

} // namespace

ScaleSpace::ScaleSpace(const Pyramid& image, const Matx22f& first, int count, const Layout& layout)
    : layout_(layout), contrast_(image.contrast())
{
    for (int n = 0; n < count && image.levels() > 0; ++n)
    {
        const Matx22f linear = first * std::exp2(static_cast<float>(n) / 2), back = linear.inv();
        const Point2f end = Point(image.size() - Size(1, 1));
        const Rect2f box =
            boxAround({Point2f(), back * Point2f(end.x, 0), back * Point2f(0, end.y), back * end});
        const float area = static_cast<float>(image.size().area() * std::abs(determinant(back)));
        if (!(std::min(box.width, box.height) >= layout.width() && box.area() < MAX_BOX * area))
            break;
        levels_.emplace_back(image, affineMap(linear, linear * box.tl()),
                             Size(cvFloor(box.width) + 1, cvFloor(box.height) + 1),
                             layout.signless);
        if (layout.signless)
            storePattern(levels_.back().pattern(), levels_.back().channels);
    }
}

float ScaleSpace::sizeOn(int octave) const
{
    return layout_.width() * std::sqrt(squaredScaleAt(levels_[octave].toImage, Point2f()));
}

Point2f ScaleSpace::cellOf(const KeyPoint& keypoint) const
{
    const Matx33f toLevel = levels_[keypoint.octave].toImage.inv();
    return (project(toLevel, keypoint.pt) - Channels::pixelOf(Point2f())) / 2;
}

std::vector<KeyPoint> ScaleSpace::detectOn(int octave, int count) const
{
    const Level& level = levels_[octave];
    const Mat1f blobs = measureBlobs(level.channels.brightness, contrast_);
    std::vector<int> columns(blobs.cols);
    std::vector<Point> peaks;
    std::vector<float> strengths;
    for (int y = 1; y < blobs.rows - 1; ++y)
    {
        const int found = kernels().channels->listPeaks(
            blobs[y], blobs.cols, static_cast<int>(blobs.step1()), LEAST_STRENGTH, columns.data());
        for (int k = 0; k < found; ++k)
            if (level.valid.empty() || level.valid(y, columns[k]))
            {
                peaks.emplace_back(columns[k], y);
                strengths.push_back(blobs(y, columns[k]));
            }
    }
    const int total = static_cast<int>(peaks.size());
    const float weakest =
        count < total ? quantile(strengths.data(), total, (total - count + 0.5) / total) : 0;
    const float size = sizeOn(octave);
    std::vector<KeyPoint> keypoints;
    for (const Point& peak : peaks)
    {
        const int x = peak.x, y = peak.y;
        if (blobs(peak) < weakest || static_cast<int>(keypoints.size()) == count)
            continue;
        const Point2f offset(peakOffset(blobs(y, x - 1), blobs(peak), blobs(y, x + 1)),
                             peakOffset(blobs(y - 1, x), blobs(peak), blobs(y + 1, x)));
        const Point2f pixel = Channels::pixelOf(Point2f(peak) + offset);
        keypoints.emplace_back(project(level.toImage, pixel), size, 0.f, blobs(peak), octave);
    }
    return keypoints;
}

std::vector<KeyPoint> ScaleSpace::detect(int count) const
{
    // From the coarsest level on, so that finer ones take what those cannot fill.
    std::vector<KeyPoint> keypoints;
    for (int n = static_cast<int>(levels_.size()); n-- > 0;)
    {
        const double share =
            std::pow(LEVEL_SHARE, n) * (1 - LEVEL_SHARE) / (1 - std::pow(LEVEL_SHARE, n + 1));
        const int left = count - static_cast<int>(keypoints.size());
        const std::vector<KeyPoint> found = detectOn(n, n > 0 ? cvRound(share * left) : left);
        keypoints.insert(keypoints.begin(), found.begin(), found.end());
    }
    return keypoints;
}

std::vector<KeyPoint> ScaleSpace::detectOriented(int count) const
{
    std::vector<KeyPoint> keypoints = detect(count);
    for (KeyPoint& keypoint : keypoints)
    {
        // Every other cell of a disc about as wide as the descriptor, weighted by a paraboloid.
        const auto& directions = levels_[keypoint.octave].channels.directions;
        const Point cell = cellOf(keypoint);
        CellMean mean;
        for (int dy = -4; dy <= 4; dy += 2)
            for (int dx = -4; dx <= 4; dx += 2)
                mean.add(directions(std::min(std::max(cell.y + dy, 0), directions.rows - 1),
                                    std::min(std::max(cell.x + dx, 0), directions.cols - 1))
                             .val,
                         std::max(24 - dx * dx - dy * dy, 0));
        uchar roots[DIRECTIONS];
        mean.write(roots);
        const int best = static_cast<int>(std::max_element(roots, roots + DIRECTIONS) - roots);
        const auto at = [&](int k) {
            return square<float>(roots[(best + k + DIRECTIONS) % DIRECTIONS]);
        };
        const float direction = static_cast<float>(best) + peakOffset(at(-1), at(0), at(1));
        keypoint.angle = direction * (360.f / DIRECTIONS) + (direction < 0 ? 360.f : 0.f);
    }
    return keypoints;
}

int ScaleSpace::octaveOf(float size) const
{
    return cvRound(
        clamped(2 * std::log2(size / sizeOn(0)), 0, static_cast<float>(levels_.size() - 1)));
}

Mat1b ScaleSpace::describe(const std::vector<KeyPoint>& keypoints) const
{
    Mat1b descriptors(static_cast<int>(keypoints.size()), layout_.bytes());
    const int side = layout_.side, bytes = layout_.bytes(), directions = layout_.directions();
    const auto describeRun = [&](const Range& run) {
        // Each place has its directions twice, so that they can be read from any one on.
        std::vector<Vec<uchar, 2 * DIRECTIONS>> samples(square<size_t>(side));
        std::vector<uchar> turned(bytes + DIRECTIONS);
        for (int i = run.start; i < run.end; ++i)
        {
            const KeyPoint& keypoint = keypoints[i];
            const Channels& channels = levels_[keypoint.octave].channels;
            const Point2f right = rotationBy(keypoint.angle) * Point2f(layout_.spacing / 2, 0);
            const Point2f down(-right.y, right.x);
            const Point2f first = cellOf(keypoint) - (right + down) * (side - 1) / 2;
            auto* sample = samples.data();
            for (int y = 0; y < side; ++y)
                for (int x = 0; x < side; ++x, ++sample)
                {
                    const CellMean mean = interpolate(channels, first + right * x + down * y);
                    mean.write(sample->val);
                    mean.write(sample->val + DIRECTIONS);
                }

            const int turn = cvRound(keypoint.angle * (DIRECTIONS * 256.f / 360));
            uchar* place = turned.data();
            for (const auto& twice : samples)
            {
                CellMean mean;
                mean.add(twice.val + turn / 256 % DIRECTIONS, 256 - turn % 256);
                mean.add(twice.val + turn / 256 % DIRECTIONS + 1, turn % 256);
                mean.write(place);
                place += directions;
            }
            // The length is that of SIFT's descriptors, at which hardly any byte saturates.
            const int length2 = std::inner_product(turned.data(), place, turned.data(), 1);
            const float scale = layout_.signless ? 1 : 512 / std::sqrt(static_cast<float>(length2));
            std::transform(turned.data(), place, descriptors[i], [=](float value) {
                return static_cast<uchar>(std::min(static_cast<int>(value * scale), UCHAR_MAX));
            });
        }
    };
    forEachRun(descriptors.rows, describeRun, FEATURE_BLOCKS);
    return descriptors;
}

} // namespace svmcv
} // namespace cv
