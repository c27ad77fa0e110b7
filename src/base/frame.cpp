// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "frame.hpp"

#include "numeric.hpp"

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

} // namespace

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

} // namespace svmcv
} // namespace cv
