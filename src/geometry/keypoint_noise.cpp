// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "keypoint_noise.hpp"

#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Keypoints of this many typical sizes have twice the variance of the smallest.
const float BLURRED_SIZE = 1;

//! Beyond this many typical sizes, a size is more likely unsound than true.
const float MAX_SIZE = 10;

const int SIZE_SAMPLE = 31;

} // namespace

void estimatePrecisions(const Matches& matches, const std::vector<int>& list, float* precision)
{
    const int count = static_cast<int>(list.size()), sampled = std::min(count, SIZE_SAMPLE);
    if ((!matches.list && matches.deviation.empty()) || count == 0)
    {
        std::fill_n(precision, count, 1.f);
        return;
    }
    for (int k = 0; k < count; ++k)
    {
        const Vec2f sizes =
            matches.list ? keypointSizes(matches, list[k]) : Vec2f::all(matches.deviation[list[k]]);
        precision[k] = sizes[0] * sizes[1];
    }
    float sample[SIZE_SAMPLE];
    for (int k = 0; k < sampled; ++k)
        sample[k] = precision[sampleIndex(k, sampled, count)];
    const float perTypical = 1 / median(sample, sampled), blurred2 = square(BLURRED_SIZE);
    for (int k = 0; k < count; ++k)
        precision[k] =
            (blurred2 + 1) / (blurred2 + std::min(precision[k] * perTypical, square(MAX_SIZE)));
}

} // namespace svmcv
} // namespace cv
