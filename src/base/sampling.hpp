// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Stratified samples, with no random generator.

#ifndef OPENCV_SVMCV_SAMPLING_HPP
#define OPENCV_SVMCV_SAMPLING_HPP

#include "pairs.hpp"

namespace cv {
namespace svmcv {

//! Entry `i` of a sample of `count` from `total`: one from each equal run, at an uneven place in
//! it, so that the sample cannot fall in step with a grid.
inline int sampleIndex(int i, int count, int total)
{
    if (count >= total)
        return i;
    const double step = static_cast<double>(total) / count;
    const int first = static_cast<int>(i * step), run = static_cast<int>((i + 1) * step) - first;
    const uint32_t goldenFraction = static_cast<uint32_t>(i) * 2654435769u;
    return first + static_cast<int>((static_cast<int64>(goldenFraction) * run) >> 32);
}

//! At most `limit` of the indices below `total`, spread evenly and in order.
inline std::vector<int> evenSample(int total, int limit)
{
    std::vector<int> sample(std::max(std::min(total, limit), 0));
    for (int k = 0, count = static_cast<int>(sample.size()); k < count; ++k)
        sample[k] = sampleIndex(k, count, total);
    return sample;
}

//! The same of the entries of a list, and of pairs.
template <typename Allocator>
std::vector<int> evenSample(const std::vector<int, Allocator>& list, int limit)
{
    std::vector<int> sample = evenSample(static_cast<int>(list.size()), limit);
    for (int& entry : sample)
        entry = list[entry];
    return sample;
}

inline Pairs evenSample(const PairSpan& pairs, int limit)
{
    return Pairs(pairs, evenSample(pairs.size, limit));
}

} // namespace svmcv
} // namespace cv

#endif
