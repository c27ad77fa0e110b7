// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Small numerical tools that every layer uses.

#ifndef OPENCV_SVMCV_NUMERIC_HPP
#define OPENCV_SVMCV_NUMERIC_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

template <typename T>
T square(T value)
{
    return value * value;
}

//! NaN gives `low`.
inline float clamped(float value, float low, float high)
{
    return std::min(high, std::max(low, value));
}

//! The nearest finite value of a type.
template <typename T>
T finite(double value)
{
    const double limit = std::numeric_limits<T>::max();
    return static_cast<T>(std::min(std::max(value, -limit), limit));
}

//! The value with this share of the others below it. It reorders them; there is at least one.
template <typename T>
T quantile(T* values, int count, double share)
{
    T* const wanted = values + std::min(static_cast<int>(share * count), count - 1);
    std::nth_element(values, wanted, values + count);
    return *wanted;
}

template <typename T>
T median(T* values, int count)
{
    return quantile(values, count, 0.5);
}

template <typename T>
T median(std::vector<T> values)
{
    return median(values.data(), static_cast<int>(values.size()));
}

//! The indices of the values from the largest down. Ties keep their order.
inline std::vector<int> descendingOrder(const std::vector<float>& values)
{
    std::vector<int> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return values[a] > values[b]; });
    return order;
}

//! The indices below a size, sorted by a small key with a stable counting sort.
struct Buckets
{
    //! `keyOf` gives each index a key from 0 to below `keys`, and is called twice on it.
    template <typename Key>
    Buckets(int size, int keys, const Key& keyOf) : starts(keys + 1), order(size)
    {
        for (int i = 0; i < size; ++i)
            ++starts[keyOf(i)];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (int i = size; i-- > 0;)
            order[--starts[keyOf(i)]] = i;
    }

    int sizeOf(int key) const { return starts[key + 1] - starts[key]; }
    const int* of(int key) const { return order.data() + starts[key]; }

    std::vector<int> starts; //!< of each key in the order, and its end
    std::vector<int> order;
};

} // namespace svmcv
} // namespace cv

#endif
