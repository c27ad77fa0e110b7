// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The robust scale and weight. A right match's error follows Student's t with 4 degrees of freedom,
// whose squared scale along an axis is its `noise2`.

#ifndef OPENCV_SVMCV_ROBUST_HPP
#define OPENCV_SVMCV_ROBUST_HPP

#include "assumptions.hpp"
#include "numeric.hpp"

namespace cv {
namespace svmcv {

//! The noise at which this share of the squared errors is under `error2`.
inline float noise2At(float error2, float share)
{
    // (1 + r^2 / 4 s^2)^-2 of them lies beyond r.
    return std::max(error2 / (4 * (1 / std::sqrt(1 - share) - 1)), square(LEAST_NOISE));
}

//! From the median of at least one squared error.
inline float noise2Of(const float* error2, int size)
{
    return noise2At(median(std::vector<float>(error2, error2 + size)), 0.5f);
}

//! The weight in a robust fit. It is that of twice the noise's variance, which costs Gaussian
//! errors little.
inline float robustWeight(float error2, float noise2)
{
    return 1 / (1 + error2 / (8 * noise2));
}

//! Counts squared errors in bins of half an octave, so that any radius is tried without sorting.
class ErrorHistogram
{
public:
    static const int BINS = 64;

    static int binOf(float error2)
    {
        // The exponent and the first bit of the mantissa are a logarithm for free.
        int32_t bits;
        std::memcpy(&bits, &error2, sizeof bits);
        return std::min(std::max((bits >> 22) - FIRST_BIN, 0), BINS - 1);
    }

    //! The squared error at which a bin ends.
    static float endOf(int bin)
    {
        const int32_t bits = (bin + 1 + FIRST_BIN) << 22;
        float error2;
        std::memcpy(&error2, &bits, sizeof bits);
        return error2;
    }

    void add(float error2, int count = 1) { counts_[binOf(error2)] += count; }

    //! Call it once, between add() and the rest.
    void accumulate() { std::partial_sum(counts_, counts_ + BINS, counts_); }

    int upTo(int bin) const { return bin < 0 ? 0 : counts_[bin]; }

    float countWithin(float error2) const
    {
        const int bin = binOf(error2);
        const float share =
            clamped((error2 - endOf(bin - 1)) / (endOf(bin) - endOf(bin - 1)), 0, 1);
        return static_cast<float>(upTo(bin - 1)) +
               share * static_cast<float>(upTo(bin) - upTo(bin - 1));
    }

    //! The inverse of countWithin().
    float errorOf(float count) const
    {
        int bin = 0;
        while (bin < BINS - 1 && static_cast<float>(upTo(bin)) < count)
            ++bin;
        const float share = (count - static_cast<float>(upTo(bin - 1))) /
                            static_cast<float>(std::max(upTo(bin) - upTo(bin - 1), 1));
        return endOf(bin - 1) + share * (endOf(bin) - endOf(bin - 1));
    }

private:
    static const int FIRST_BIN = 2 * (127 - 14); //!< starts at 2^-14
    int counts_[BINS] = {};
};

} // namespace svmcv
} // namespace cv

#endif
