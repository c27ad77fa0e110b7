// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "matches.hpp"

#include "parallel.hpp"
#include "sampling.hpp"

#include <atomic>

namespace cv {
namespace svmcv {
namespace {

//! A point is wild beyond this many median distances from the centre: three widths of an even
//! spread.
const double WILD_DISTANCE = 8;

//! Between these diagonals, coordinates are taken as pixels. Beyond them the unit scales along, so
//! that normalised coordinates and huge images behave like ordinary ones.
const double SMALL_DIAGONAL = 400;
const double LARGE_DIAGONAL = 2000;

//! With a smaller diagonal, coordinates are normalised and no pixels.
const double NORMALISED_DIAGONAL = 12;

bool isWhole(const Point2d& point)
{
    return point.x == std::floor(point.x) && point.y == std::floor(point.y);
}

struct InputRow
{
    Point2d source, target;
    float angle; //!< in degrees
    float distance;
};

//! Fills the matches from the rows that they list. False if one of those is not finite.
template <typename Reader>
bool fill(Matches& matches, const Reader& read)
{
    const int count = static_cast<int>(matches.row.size());
    Point2d sources[FRAME_SAMPLE], targets[FRAME_SAMPLE];
    const int sampled = std::min(count, FRAME_SAMPLE);
    const InputRow first = count ? read(matches.row[0]) : InputRow();
    float distances[FRAME_SAMPLE] = {};
    bool cuesVary = false;
    matches.whole = true;
    for (int i = 0; i < sampled; ++i)
    {
        const InputRow row = read(matches.row[sampleIndex(i, sampled, count)]);
        if (!isFinite(row.source) || !isFinite(row.target))
            return false;
        sources[i] = row.source;
        targets[i] = row.target;
        matches.whole = matches.whole && isWhole(row.source) && isWhole(row.target);
        distances[i] = std::isnan(row.distance) ? 0 : row.distance;
        cuesVary = cuesVary || row.angle != first.angle || row.distance != first.distance;
    }
    matches.frame1 = estimateFrame(sources, sampled);
    matches.frame2 = estimateFrame(targets, sampled);
    matches.pairs.resize(count);
    matches.cues.resize(cuesVary ? count : 0);
    float* const close = distances + static_cast<int>(CLOSE_SHARE * static_cast<float>(sampled));
    std::nth_element(distances, close, distances + sampled);

    std::atomic<bool> finite(true);
    forEachRun(count, [&](const Range& run) {
        const Frame frame1 = matches.frame1, frame2 = matches.frame2;
        const float closeDistance = *close;
        // It stays 0 unless a coordinate is not finite.
        double probe = 0;
        for (int i = run.start; i < run.end; ++i)
        {
            const InputRow row = read(matches.row[i]);
            probe += (row.source.x * 0 + row.source.y * 0) + (row.target.x * 0 + row.target.y * 0);
            const Point2f p = frame1.toWorking(row.source), q = frame2.toWorking(row.target);
            matches.pairs.set(i, p.x, p.y, q.x, q.y);
            if (cuesVary)
                matches.cues[i] = makeCues(row.angle, row.distance < closeDistance);
        }
        if (probe != 0)
            finite = false;
    });
    return finite;
}

//! `read` gives an InputRow by its number.
template <typename Reader>
Matches collect(int size, const Reader& read)
{
    Matches matches;
    matches.inputSize = size;
    matches.row.resize(size);
    forEachRun(size, [&](const Range& run) {
        std::iota(matches.row.begin() + run.start, matches.row.begin() + run.end, run.start);
    });
    // Rows that are not finite are rare, so the first try assumes that there is none.
    if (fill(matches, read))
        return matches;
    matches.row.erase(std::remove_if(matches.row.begin(), matches.row.end(),
                                     [&](int i) {
                                         return !isFinite(read(i).source) ||
                                                !isFinite(read(i).target);
                                     }),
                      matches.row.end());
    fill(matches, read);
    return matches;
}

} // namespace

float Frame::pixel() const
{
    // Normalised coordinates are taken to come from an image midway between small and large.
    return static_cast<float>(unit * SMALL_DIAGONAL < NORMALISED_DIAGONAL
                                  ? std::sqrt(SMALL_DIAGONAL / LARGE_DIAGONAL)
                                  : 1 / std::min(unit, 1.0));
}

Frame estimateFrame(Point2d* sample, int sampled)
{
    // Copies, such as a tracker's mark for lost points, say nothing of the extent.
    int count = 0;
    for (int i = 0; i < sampled; ++i)
        if (std::find(sample, sample + count, sample[i]) == sample + count)
            sample[count++] = sample[i];
    Frame frame;
    if (count == 0)
        return frame;
    double xs[FRAME_SAMPLE], ys[FRAME_SAMPLE], distances[FRAME_SAMPLE];
    for (int i = 0; i < count; ++i)
    {
        xs[i] = sample[i].x;
        ys[i] = sample[i].y;
    }
    const Point2d centre(median(xs, count), median(ys, count));
    const auto distance = [&](int i) {
        return std::max(std::abs(sample[i].x - centre.x), std::abs(sample[i].y - centre.y));
    };
    const auto widened = [&](double fence, int least) {
        int beyond = 0;
        for (int i = 0; i < count; ++i)
            if (distance(i) > fence)
                distances[beyond++] = distance(i);
        return beyond < least ? fence : std::min(WILD_DISTANCE * median(distances, beyond), 1e150);
    };
    double fence = widened(0, 1);
    // If most points crowd in one spot, enough others to match are the image, and not wild.
    if (fence < SMALL_DIAGONAL)
        fence = widened(fence, std::max<int>(MIN_MATCHES, count / 10));

    Point2d low, high;
    for (int i = 0; i < count; ++i)
        if (distance(i) <= fence)
        {
            const Point2d offset = sample[i] - centre;
            low = Point2d(std::min(low.x, offset.x), std::min(low.y, offset.y));
            high = Point2d(std::max(high.x, offset.x), std::max(high.y, offset.y));
        }
    const double diagonal = norm(high - low);
    frame.origin = centre + (low + high) / 2;
    if (diagonal > 0)
        frame.unit = std::min(std::max(1.0, diagonal / LARGE_DIAGONAL), diagonal / SMALL_DIAGONAL);
    frame.extent = Size2f(static_cast<float>(std::max((high.x - low.x) / frame.unit, 1.0)),
                          static_cast<float>(std::max((high.y - low.y) / frame.unit, 1.0)));
    return frame;
}

Matches makeMatches(const PointList& sources, const PointList& targets, const float* deviations)
{
    Matches matches = collect(sources.size(), [&](int i) {
        return InputRow{sources[i], targets[i], 0, 0};
    });
    for (size_t i = 0; deviations && i < matches.row.size(); ++i)
        matches.deviation.push_back(deviations[matches.row[i]]);
    return matches;
}

Matches makeMatches(const KeypointList& keypoints1, const KeypointList& keypoints2,
                    const std::vector<DMatch>& list)
{
    const auto read = [&](int i) {
        const int from = list[i].queryIdx, to = list[i].trainIdx;
        return InputRow{keypoints1.place(from), keypoints2.place(to),
                        keypoints2[to].angle - keypoints1[from].angle, list[i].distance};
    };
    Matches matches = collect(static_cast<int>(list.size()), read);
    matches.keypoints1 = keypoints1;
    matches.keypoints2 = keypoints2;
    matches.list = list.data();
    return matches;
}

} // namespace svmcv
} // namespace cv
