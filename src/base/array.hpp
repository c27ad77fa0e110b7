// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Buffers for the kernels.

#ifndef OPENCV_SVMCV_ARRAY_HPP
#define OPENCV_SVMCV_ARRAY_HPP

#include "../precomp.hpp"

#include "../kernels/kernels.hpp"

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
    template <typename U>
    void construct(U* place, const U& value)
    {
        *place = value;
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

} // namespace svmcv
} // namespace cv

#endif
