// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "tracker_prior.hpp"

#include "../base/assumptions.hpp"
#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! No window has a smaller radius in pixels, so that six matches that share one shift are no
//! chance.
const float MIN_WINDOW = 7.5f;

//! With a smaller unit, coordinates span under 8 and cannot be pixels.
const double NORMALISED_UNIT = 0.02;

//! A search ran along rows or columns if its displacements spread so many times further that way.
const float ROW_ASPECT = 8;

//! Turns the values into their squared deviations from the median.
void centre(float* values, int count)
{
    float scratch[SMALL_SAMPLE];
    std::copy_n(values, count, scratch);
    const float middle = median(scratch, count);
    for (int k = 0; k < count; ++k)
        values[k] = square(values[k] - middle);
}

} // namespace

TrackerPrior::TrackerPrior(const Frame& frame1, const Frame& frame2)
    : unitRatio_(static_cast<float>(std::min(frame1.unit / frame2.unit, 1e6))),
      least_(frame2.unit < NORMALISED_UNIT
                 ? MIN_WINDOW
                 : MIN_WINDOW / static_cast<float>(std::min(frame2.unit, 1.0)))
{
}

void TrackerPrior::estimate(const PairSpan& pairs)
{
    const int count = std::min(pairs.size, SMALL_SAMPLE);
    if (count == 0)
        return;
    float du2[SMALL_SAMPLE], dv2[SMALL_SAMPLE], both2[SMALL_SAMPLE];
    for (int k = 0; k < count; ++k)
    {
        const int i = sampleIndex(k, count, pairs.size);
        du2[k] = pairs.u[i] - pairs.x[i] * unitRatio_;
        dv2[k] = pairs.v[i] - pairs.y[i] * unitRatio_;
    }
    centre(du2, count);
    centre(dv2, count);
    std::transform(du2, du2 + count, dv2, both2, std::plus<float>());

    // If a third of the matches err grossly, there was no window. So the spread is that of the
    // rest. Near its middle, a Gaussian holds 1.1 (r / spread)^2 in a plane, and 0.77 r / spread on
    // a line.
    float* const twoThirds = both2 + 2 * count / 3;
    std::nth_element(both2, twoThirds, both2 + count);
    const float spread2 = *twoThirds;
    perArea_ = 1.1f / std::max(spread2, square(least_));
    const bool alongLine =
        spread2 > square(least_ / 2) &&
        spread2 > square(ROW_ASPECT) * std::min(median(du2, count), median(dv2, count));
    // No row that is searched is shorter than a window is wide.
    perLength_ = alongLine ? 0.77f / std::max(std::sqrt(spread2), 2 * least_) : 0;
}

} // namespace svmcv
} // namespace cv
