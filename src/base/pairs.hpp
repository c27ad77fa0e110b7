// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Matches, boxes and buffers in the form that the kernels take.

#ifndef OPENCV_SVMCV_PAIRS_HPP
#define OPENCV_SVMCV_PAIRS_HPP

#include "../kernels/kernels.hpp"
#include "numeric.hpp"

namespace cv {
namespace svmcv {

//! Leaves new entries unset, so that the threads that fill a long array also page it in.
template <typename T>
struct Unset : std::allocator<T>
{
    Unset() = default;
    template <typename U>
    Unset(const Unset<U>&)
    {
    }
    template <typename U>
    struct rebind
    {
        typedef Unset<U> other;
    };
    template <typename U>
    void construct(U*)
    {
    }
};

template <typename T>
using Array = std::vector<T, Unset<T>>;

//! Makes room for a kernel's output of `size` entries. It never shrinks, so loops reuse the memory.
template <typename T, typename Allocator>
T* roomFor(std::vector<T, Allocator>& buffer, int size)
{
    const size_t padded = static_cast<size_t>(size) + PADDING;
    if (buffer.size() < padded)
        buffer.resize(padded);
    return buffer.data();
}

inline Box inflated(const Box& box, float margin)
{
    return {box.left - margin, box.top - margin, box.right + margin, box.bottom + margin};
}

inline bool overlap(const Box& a, const Box& b)
{
    return (a.left <= b.right) & (b.left <= a.right) & (a.top <= b.bottom) & (b.top <= a.bottom);
}

inline float diagonal(const Box& box)
{
    return std::sqrt(square(box.right - box.left) + square(box.bottom - box.top));
}

inline PairSpan swapped(const PairSpan& pairs)
{
    return {pairs.u, pairs.v, pairs.x, pairs.y, pairs.size};
}

//! Of the sources.
inline Box boundsOf(const PairSpan& pairs)
{
    return kernels().bounds(pairs.x, pairs.y, pairs.size);
}

//! The pair whose source is nearest to a point, of those not within `beyond` of it. -1 if none is.
inline int nearestSource(const PairSpan& pairs, float x, float y, float beyond = 0)
{
    int nearest = -1;
    float least2 = FLT_MAX;
    for (int i = 0; i < pairs.size; ++i)
    {
        const float distance2 = square(pairs.x[i] - x) + square(pairs.y[i] - y);
        const bool nearer = (distance2 < least2) & (distance2 >= square(beyond));
        nearest = nearer ? i : nearest;
        least2 = nearer ? distance2 : least2;
    }
    return nearest;
}

inline PairSpan slice(const PairSpan& pairs, int first, int size)
{
    return {pairs.x + first, pairs.y + first, pairs.u + first, pairs.v + first, size};
}

//! Matches (x, y) -> (u, v), as the four padded arrays that the kernels take.
class Pairs
{
public:
    Pairs() = default;
    explicit Pairs(const PairSpan& from) { assign(from); }
    Pairs(const PairSpan& from, const std::vector<int>& indices)
    {
        gather(from, indices.data(), static_cast<int>(indices.size()));
    }

    int size() const { return size_; }
    float* x() { return data_.data(); }
    float* y() { return x() + stride_; }
    float* u() { return y() + stride_; }
    float* v() { return u() + stride_; }

    //! Growing leaves the contents unset; shrinking keeps them.
    void resize(int size)
    {
        size_ = size;
        if (stride_ >= static_cast<size_t>(size) + PADDING)
            return;
        stride_ = static_cast<size_t>(size) + PADDING;
        data_.clear();
        data_.resize(4 * stride_);
        for (float* array : {x(), y(), u(), v()})
            std::fill_n(array + size, PADDING, 0.f);
    }

    void set(int i, float xi, float yi, float ui, float vi)
    {
        x()[i] = xi;
        y()[i] = yi;
        u()[i] = ui;
        v()[i] = vi;
    }

    void assign(const PairSpan& from)
    {
        resize(from.size);
        std::copy_n(from.x, from.size, x());
        std::copy_n(from.y, from.size, y());
        std::copy_n(from.u, from.size, u());
        std::copy_n(from.v, from.size, v());
    }

    //! `from` may be this object if the indices ascend.
    void gather(const PairSpan& from, const int* indices, int count)
    {
        resize(count);
        const PairSpan source = from;
        for (int i = 0; i < count; ++i)
            set(i, source.x[indices[i]], source.y[indices[i]], source.u[indices[i]],
                source.v[indices[i]]);
    }

    PairSpan span() const
    {
        const float* first = data_.data();
        return {first, first + stride_, first + 2 * stride_, first + 3 * stride_, size_};
    }

private:
    Array<float> data_;
    size_t stride_ = 0;
    int size_ = 0;
};

} // namespace svmcv
} // namespace cv

#endif
