// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "pool.hpp"

#include "../base/assumptions.hpp"
#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A search ran along rows or columns if its displacements spread this many times further that way.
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

static_assert(Pool::CAPACITY <= 1 << CurveOrder::INDEX_BITS, "an index must fit");

//! Copies are sought within squares of 8 x 8 cells, so that dense flow keeps a match in each.
const int COPY_CELL_BITS = 6;

} // namespace

TrackerPrior::TrackerPrior(const Frame& frame1, const Frame& frame2)
    : unitRatio_(static_cast<float>(std::min(frame1.unit / frame2.unit, 1e6))),
      least_(SAME_CORNER * std::max(frame2.pixel(), 1.f))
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
    const float spread2 = quantile(both2, count, 2. / 3);
    perArea_ = 1.1f / std::max(spread2, square(least_));
    const bool alongLine =
        spread2 > square(least_ / 2) &&
        spread2 > square(ROW_ASPECT) * std::min(median(du2, count), median(dv2, count));
    // No row that is searched is shorter than a window is wide.
    perLength_ = alongLine ? 0.77f / std::max(std::sqrt(spread2), 2 * least_) : 0;
}

const int Pool::CAPACITY;
const int Pool::MARGIN;
const ushort Pool::NO_RANK;

Pool::Pool(const Matches& matches, const Array<int>* candidates)
    : hasCues_(!matches.cues.empty()), sourceArea_(matches.frame1.extent.area()),
      targetArea_(matches.frame2.extent.area()), trackerPrior_(matches.frame1, matches.frame2)
{
    const int total = candidates ? static_cast<int>(candidates->size()) : matches.pairs.size();
    const int count = std::min(total, CAPACITY);
    PairSpan from = matches.pairs.span();
    std::vector<int> indices;
    Pairs sample;
    if (candidates || count < total)
    {
        indices = candidates ? evenSample(*candidates, count) : evenSample(total, count);
        sample.gather(from, indices.data(), count);
        from = sample.span();
        weight_ = static_cast<float>(total) / static_cast<float>(std::max(count, 1));
    }

    CurveOrder order;
    order.sort(from.x, from.y, count, matches.frame1.extent);
    pairs_.resize(count);
    cues_.resize(count + 2 * MARGIN);
    rank_.resize(count + 2 * MARGIN, NO_RANK);
    const PairSpan to = pairs_.span();
    int size = 0;
    Vec4f before[2];
    int keyBefore[2] = {-1, -1};
    for (int k = 0; k < count; ++k)
    {
        const int i = order.index(k), key = order.key(k) >> COPY_CELL_BITS;
        const Vec4f match(from.x[i], from.y[i], from.u[i], from.v[i]);
        const auto repeats = [&](int j) {
            const Vec4f step = match - before[j];
            return (key == keyBefore[j]) & (step.dot(step) < 2 * square(SAME_POINT));
        };
        const bool copy = repeats(0) | repeats(1);
        pairs_.set(size, match[0], match[1], match[2], match[3]);
        if (hasCues_)
            cues_[MARGIN + size] = matches.cues[indices.empty() ? i : indices[i]];
        size += !copy;
        before[1] = before[0];
        before[0] = match;
        keyBefore[1] = keyBefore[0];
        keyBefore[0] = key;
    }

    // Targets in one cell share a rank, which tells many-to-one matches apart from neighbours.
    order.sort(to.u, to.v, size, matches.frame2.extent);
    for (int k = 0, rank = 0; k < size; ++k)
    {
        rank = k > 0 && order.key(k) == order.key(k - 1) ? rank : k;
        rank_[MARGIN + order.index(k)] = static_cast<ushort>(rank);
    }
    finish(size);
}

float Pool::countCoherent() const
{
    const ushort* ranks = rank();
    const int places = cvCeil(std::sqrt(size()) / 2);
    int count = 0;
    for (int i = 1; i < size(); ++i)
        count += static_cast<unsigned>(std::abs(ranks[i] - ranks[i - 1]) - 1) <
                 static_cast<unsigned>(places);
    // In a random permutation, the count is a Poisson variable.
    const float expected = static_cast<float>(2 * places);
    return static_cast<float>(count) - expected - NOISE_DEVIATIONS * std::sqrt(expected);
}

void Pool::claim(int i)
{
    // No box reaches so far.
    pairs_.x()[i] = 1e18f;
    rank_[MARGIN + i] = NO_RANK;
    ++claimed_;
}

void Pool::compact()
{
    if (claimed_ == 0)
        return;
    ushort* rank = &rank_[MARGIN];
    ushort* cues = &cues_[MARGIN];
    const PairSpan from = pairs();
    std::vector<ushort> below(from.size + 1);
    int size = 0;
    for (int i = 0; i < from.size; ++i)
    {
        const ushort own = rank[i];
        pairs_.set(size, from.x[i], from.y[i], from.u[i], from.v[i]);
        rank[size] = own;
        cues[size] = cues[i];
        size += own != NO_RANK;
    }
    for (int i = 0; i < size; ++i)
        ++below[rank[i] + 1];
    std::partial_sum(below.begin(), below.end(), below.begin());
    for (int i = 0; i < size; ++i)
        rank[i] = below[rank[i]];
    std::fill(rank + size, rank + from.size, NO_RANK);
    finish(size);
}

void Pool::finish(int size)
{
    pairs_.resize(size);
    claimed_ = 0;
    runs_.build(pairs());
    trackerPrior_.estimate(pairs());
}

} // namespace svmcv
} // namespace cv
