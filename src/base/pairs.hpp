// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_PAIRS_HPP
#define OPENCV_SVMCV_PAIRS_HPP

#include "array.hpp"
#include "numeric.hpp"

namespace cv {
namespace svmcv {

inline PairSpan swapped(const PairSpan& pairs)
{
    return {pairs.u, pairs.v, pairs.x, pairs.y, pairs.size};
}

inline PairSpan slice(const PairSpan& pairs, int first, int size)
{
    return {pairs.x + first, pairs.y + first, pairs.u + first, pairs.v + first, size};
}

//! Matches (x, y) -> (u, v), as the four padded arrays that the kernels take.
class Pairs
{
public:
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
