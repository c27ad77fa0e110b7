// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "groups.hpp"

namespace cv {
namespace svmcv {
namespace {

void addGroups(const PairSpan& pairs, int most, int* first, int* last,
               std::vector<std::vector<int>>& groups)
{
    if (last - first <= most)
    {
        groups.emplace_back(first, last);
        return;
    }
    int* middle = cutInHalf(pairs, false, first, last);
    addGroups(pairs, most, first, middle, groups);
    addGroups(pairs, most, middle, last, groups);
}

} // namespace

int* cutInHalf(const PairSpan& pairs, bool bothImages, int* first, int* last)
{
    // A few of the matches show the spread.
    const ptrdiff_t size = last - first, stride = size / 16 + 1;
    const float* const axes[] = {pairs.x, pairs.y, pairs.u, pairs.v};
    const float* widest = pairs.x;
    float most = 0;
    for (int a = 0; a < (bothImages ? 4 : 2); ++a)
    {
        float low = FLT_MAX, high = -FLT_MAX;
        for (ptrdiff_t k = 0; k < size; k += stride)
        {
            low = std::min(low, axes[a][first[k]]);
            high = std::max(high, axes[a][first[k]]);
        }
        widest = high - low > most ? axes[a] : widest;
        most = std::max(most, high - low);
    }
    int* middle = first + size / 2;
    std::nth_element(first, middle, last, [widest](int a, int b) { return widest[a] < widest[b]; });
    return middle;
}

std::vector<std::vector<int>> groupNeighbours(const PairSpan& pairs, int most)
{
    std::vector<int> order(pairs.size);
    std::iota(order.begin(), order.end(), 0);
    std::vector<std::vector<int>> groups;
    addGroups(pairs, most, order.data(), order.data() + pairs.size, groups);
    return groups;
}

} // namespace svmcv
} // namespace cv
