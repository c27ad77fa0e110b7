// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "curve.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Pairs per box: a few vectors, so that testing a box is cheap beside scanning its run.
constexpr int RUN = 64;

} // namespace

void CurveOrder::sort(const float* x, const float* y, int size, const Size2f& extent)
{
    const int buckets = 1 << CURVE_BITS;
    // The extent comes from a sample, so it falls a little short.
    const float side = 1.1f * std::max({extent.width, extent.height, 1.f});
    int* word = roomFor(words_, size);
    int* other = roomFor(scratch_, size);
    kernels().curveKeys(x, y, size, -side / 2, -side / 2, buckets / side, word);

    // A radix sort of two digits.
    ushort low[buckets] = {}, high[buckets] = {};
    for (int i = 0; i < size; ++i)
    {
        ++low[word[i] & (buckets - 1)];
        ++high[word[i] >> CURVE_BITS];
    }
    int lowStart = 0, highStart = 0;
    for (int b = 0; b < buckets; ++b)
    {
        const int lowCount = low[b], highCount = high[b];
        low[b] = static_cast<ushort>(lowStart);
        high[b] = static_cast<ushort>(highStart);
        lowStart += lowCount;
        highStart += highCount;
    }
    for (int i = 0; i < size; ++i)
        other[low[word[i] & (buckets - 1)]++] = (word[i] << INDEX_BITS) + i;
    for (int i = 0; i < size; ++i)
        word[high[other[i] >> (INDEX_BITS + CURVE_BITS)]++] = other[i];
}

std::vector<int> curveOrder(const PairSpan& pairs)
{
    const Box box = boundsOf(pairs);
    const float side = std::max({box.right - box.left, box.bottom - box.top, 1.f});
    std::vector<int> keys;
    kernels().curveKeys(pairs.x, pairs.y, pairs.size, box.left, box.top, (1 << CURVE_BITS) / side,
                        roomFor(keys, pairs.size));
    const int digits = 1 << CURVE_BITS;
    const Buckets low(pairs.size, digits, [&](int i) { return keys[i] % digits; });
    Buckets high(pairs.size, digits, [&](int k) { return keys[low.order[k]] / digits; });
    for (int& k : high.order)
        k = low.order[k];
    return std::move(high.order);
}

std::vector<std::vector<int>> groupNeighbours(const PairSpan& pairs, int most)
{
    const std::vector<int> order = curveOrder(pairs);
    std::vector<std::vector<int>> groups(divUp(pairs.size, most));
    for (size_t k = 0; k < order.size(); ++k)
        groups[k * groups.size() / order.size()].push_back(order[k]);
    return groups;
}

void RunBoxes::build(const PairSpan& pairs)
{
    const Kernels& simd = kernels();
    boxes_.resize(divUp(pairs.size, RUN));
    for (int first = 0; first < pairs.size; first += RUN)
        boxes_[first / RUN] =
            simd.bounds(pairs.x + first, pairs.y + first, std::min(RUN, pairs.size - first));
}

int RunBoxes::select(const PairSpan& pairs, const Box& box, const float* homography, float radius2,
                     int* selected, int* inBox) const
{
    const Kernels& simd = kernels();
    const int runs = static_cast<int>(boxes_.size());
    int count = 0;
    *inBox = 0;
    for (int run = 0; run < runs; ++run)
    {
        const int first = run * RUN;
        while (run < runs && overlap(boxes_[run], box))
            ++run;
        if (run * RUN == first)
            continue;
        int inside = 0;
        const PairSpan stretch = slice(pairs, first, std::min(run * RUN, pairs.size) - first);
        const int end =
            count + simd.selectNear(stretch, box, homography, radius2, selected + count, &inside);
        for (; count < end; ++count)
            selected[count] += first;
        *inBox += inside;
    }
    return count;
}

} // namespace svmcv
} // namespace cv
