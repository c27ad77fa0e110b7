// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The one source of every kernel. It is compiled once per instruction set, in namespace SVMCV_ISA.

#include "kernels_channels.hpp"
#include "kernels_descriptors.hpp"
#include "kernels_geometry.hpp"
#include "kernels_patches.hpp"
#include "kernels_lanes.inl.hpp"

#include <cfloat>

namespace cv {
namespace svmcv {
namespace SVMCV_ISA {
namespace {

const float HUGE_VALUE = 1e30f;

inline Floats laneNumbers()
{
    static const float NUMBERS[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(NUMBERS);
}

inline auto firstLanes(int count) -> decltype(laneNumbers() < laneNumbers())
{
    return laneNumbers() < all(static_cast<float>(count));
}

template <int N>
inline void setToZero(Floats (&sums)[N])
{
    for (Floats& entry : sums)
        entry = all(0.f);
}

inline Floats norm2(Floats x, Floats y)
{
    return fma(x, x, y * y);
}

struct Matrix
{
    explicit Matrix(const float* entries)
    {
        for (int i = 0; i < 9; ++i)
            m[i] = all(entries[i]);
    }
    Floats row(int r, Floats x, Floats y) const
    {
        return fma(m[3 * r], x, fma(m[3 * r + 1], y, m[3 * r + 2]));
    }
    Floats column(int c, Floats u, Floats v) const
    {
        return fma(m[c], u, fma(m[3 + c], v, m[6 + c]));
    }

    Floats m[9];
};

struct Homography : Matrix
{
    using Matrix::Matrix;
    Floats denominator(Floats x, Floats y) const { return max(row(2, x, y), all(MIN_DENOMINATOR)); }
};

//! Appends first + the number of each set bit.
inline int appendBits(unsigned bits, int first, int* list, int count)
{
    for (; bits; bits &= bits - 1)
        list[count++] = first + lowestBit(bits);
    return count;
}

int selectNear(const PairSpan& pairs, const Box& box, const float* homography, float radius2,
               int* selected, int* inBox)
{
    const Homography h(homography);
    const Floats left = all(box.left), top = all(box.top);
    const Floats right = all(box.right), bottom = all(box.bottom), zero = all(0.f);
    const PairSpan p = pairs;
    int count = 0, inside = 0;
    // Results are gathered a word at a time, which saves most mispredicted branches.
    for (int first = 0; first < p.size; first += 32)
    {
        unsigned boxed = 0, close = 0;
        for (int lane = 0; lane < 32; lane += LANES)
        {
            const Floats x = load(p.x + first + lane), y = load(p.y + first + lane);
            boxed |= bitsOf(max(max(top - y, y - bottom), max(left - x, x - right)) <= zero)
                     << lane;
        }
        boxed &= p.size - first < 32 ? (1u << (p.size - first)) - 1 : ~0u;
        inside += countBits(boxed);
        if (!boxed || radius2 < 0)
            continue;
        for (int lane = 0; lane < 32; lane += LANES)
        {
            const int i = first + lane;
            const Floats x = load(p.x + i), y = load(p.y + i), w = h.denominator(x, y);
            const Floats error2 =
                norm2(load(p.u + i) * w - h.row(0, x, y), load(p.v + i) * w - h.row(1, x, y));
            close |= bitsOf(error2 <= all(radius2) * w * w) << lane;
        }
        count = appendBits(boxed & close, first, selected, count);
    }
    *inBox = inside;
    return count;
}

int countNear(const float* x, const float* y, int size, float x0, float y0, float radius2)
{
    Floats count = all(0.f);
    for (int i = 0; i < size; i += LANES)
    {
        const Floats distance2 = norm2(load(x + i) - all(x0), load(y + i) - all(y0));
        count =
            count + select((distance2 <= all(radius2)) & firstLanes(size - i), all(1.f), all(0.f));
    }
    return static_cast<int>(sum(count));
}

Box bounds(const float* x, const float* y, int size)
{
    Floats left = all(HUGE_VALUE), top = left, right = all(-HUGE_VALUE), bottom = right;
    for (int i = 0; i < size; i += LANES)
    {
        const auto used = firstLanes(size - i);
        const Floats a = select(used, load(x + i), all(x[0])),
                     b = select(used, load(y + i), all(y[0]));
        left = min(left, a);
        right = max(right, a);
        top = min(top, b);
        bottom = max(bottom, b);
    }
    return {least(left), least(top), greatest(right), greatest(bottom)};
}

void moments(const PairSpan& pairs, const float* weight, const float* centre, Moments& out)
{
    const Floats zero = all(0.f);
    Floats sums[4][6];
    for (auto& row : sums)
        setToZero(row);
    for (int i = 0; i < pairs.size; i += LANES)
    {
        const auto used = firstLanes(pairs.size - i);
        const Floats x = select(used, load(pairs.x + i) - all(centre[0]), zero);
        const Floats y = select(used, load(pairs.y + i) - all(centre[1]), zero);
        const Floats u = select(used, load(pairs.u + i) - all(centre[2]), zero);
        const Floats v = select(used, load(pairs.v + i) - all(centre[3]), zero);
        const Floats w = select(used, load(weight + i), zero);
        const Floats terms[6] = {w, w * x, w * y, w * x * x, w * x * y, w * y * y};
        const Floats factors[4] = {all(1.f), u, v, norm2(u, v)};
        for (int f = 0; f < 4; ++f)
            for (int t = 0; t < 6; ++t)
                sums[f][t] = fma(factors[f], terms[t], sums[f][t]);
    }
    for (int f = 0; f < 4; ++f)
        for (int t = 0; t < 6; ++t)
            out.sum[f][t] = sum(sums[f][t]);
}

#include "kernels_search.inl.hpp"
#include "kernels_view.inl.hpp"
#include "kernels_geometry.inl.hpp"
#include "kernels_descriptors.inl.hpp"
#include "kernels_patches.inl.hpp"
#include "kernels_channels.inl.hpp"

} // namespace

const Kernels KERNELS = {LANES,        &GEOMETRY,   &DESCRIPTORS,  &PATCHES,   curveKeys,
                         countSupport, listSupport, bestLinearMap, ratioCells, selectNear,
                         countNear,    bounds,      moments,       gram,       predict,
                         subtract,     studentOdds, mapRow,        &CHANNELS};

} // namespace SVMCV_ISA
} // namespace svmcv
} // namespace cv
