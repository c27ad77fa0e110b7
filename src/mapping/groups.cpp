// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "groups.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The range of the values at a few of the indices.
float spreadOf(const float* values, const int* indices, int count)
{
    float low = FLT_MAX, high = -FLT_MAX;
    for (int k = 0; k < count; k += count / 16 + 1)
    {
        low = std::min(low, values[indices[k]]);
        high = std::max(high, values[indices[k]]);
    }
    return high - low;
}

void addGroups(const PairSpan& pairs, int most, int* indices, int count,
               std::vector<std::vector<int>>& groups)
{
    if (count <= most)
    {
        groups.emplace_back(indices, indices + count);
        return;
    }
    const bool wide = spreadOf(pairs.x, indices, count) > spreadOf(pairs.y, indices, count);
    const float* axis = wide ? pairs.x : pairs.y;
    const int half = count / 2;
    std::nth_element(indices, indices + half, indices + count,
                     [axis](int a, int b) { return axis[a] < axis[b]; });
    addGroups(pairs, most, indices, half, groups);
    addGroups(pairs, most, indices + half, count - half, groups);
}

} // namespace

std::vector<std::vector<int>> groupNeighbours(const PairSpan& pairs, int most)
{
    std::vector<int> order(pairs.size);
    std::iota(order.begin(), order.end(), 0);
    std::vector<std::vector<int>> groups;
    addGroups(pairs, most, order.data(), pairs.size, groups);
    return groups;
}

} // namespace svmcv
} // namespace cv
