// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "hints.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Each hint is taken to fail on this many right matches, and on this share of the rest.
const float HINT_DOUBT = 8;
const float HINT_FAILURES = 0.05f;

//! Keypoints of this many typical sizes have twice the variance of the smallest.
const float BLURRED_SIZE = 1.5f;

//! Detectors tell sizes apart to about a quarter of an octave.
const float BINS_PER_OCTAVE = 4;

//! log2 to within 0.09: the exponent and the mantissa, read as one number.
float roughLog2(float value)
{
    int32_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    return static_cast<float>(bits) / (1 << 23) - 127;
}

} // namespace

Hints::Hints(const Matches& matches, const Verdict& sheets, const std::vector<int>& members,
             const std::vector<int>& others)
    : matches_(matches), habits_(sheets.pieces.size())
{
    if (!matches.list)
        return;
    learnHabits(sheets.owner, members);
    learnOdds(sheets.owner, members, others);
}

inline Vec2f Hints::sizesOf(int i) const
{
    return Vec2f(clamped(matches_.keypoints1[entry(i).queryIdx].size, 1e-9f, 1e9f),
                 clamped(matches_.keypoints2[entry(i).trainIdx].size, 1e-9f, 1e9f));
}

inline Vec3i Hints::binsOf(int i, int piece) const
{
    const Habit& habit = habits_[piece];
    const int turn = matches_.cues.empty() ? 0 : static_cast<short>(matches_.cues[i] - habit.turn);
    const Vec2f sizes = sizesOf(i);
    const float zoom = std::abs(roughLog2(sizes[1] / sizes[0]) - habit.zoom);
    const float distance = (entry(i).distance - leastDistance_) * binsPerDistance_;
    return Vec3i(std::min(std::abs(turn) * BINS / 32768, BINS - 1),
                 static_cast<int>(clamped(zoom * BINS_PER_OCTAVE, 0, BINS - 1)),
                 static_cast<int>(clamped(distance, 0, BINS - 1)));
}

void Hints::learnHabits(const Array<int>& owner, const std::vector<int>& members)
{
    const float radians = static_cast<float>(CV_2PI / 65536);
    std::vector<Vec4f> sums(habits_.size());
    float logSizes2 = 0;
    for (const int i : members)
    {
        const float turn = matches_.cues.empty() ? 0 : radians * matches_.cues[i];
        const Vec2f sizes = sizesOf(i);
        sums[owner[i]] += Vec4f(std::cos(turn), std::sin(turn), roughLog2(sizes[1] / sizes[0]), 1);
        logSizes2 += roughLog2(sizes[0] * sizes[1]);
    }
    typicalSize2_ = std::exp2(logSizes2 / static_cast<float>(members.size()));
    for (size_t p = 0; p < habits_.size(); ++p)
    {
        habits_[p].turn =
            static_cast<ushort>(cvRound(std::atan2(sums[p][1], sums[p][0]) / radians));
        habits_[p].zoom = sums[p][2] / std::max(sums[p][3], 1.f);
    }
}

void Hints::learnOdds(const Array<int>& owner, const std::vector<int>& members,
                      const std::vector<int>& others)
{
    float most = -FLT_MAX;
    for (const std::vector<int>* list : {&members, &others})
        for (const int i : *list)
        {
            leastDistance_ = std::min(leastDistance_, entry(i).distance);
            most = std::max(most, entry(i).distance);
        }
    binsPerDistance_ = most > leastDistance_ ? BINS / (most - leastDistance_) : 0;

    float right[KINDS][BINS] = {}, wrong[KINDS][BINS] = {};
    const auto count = [&](float(&counts)[KINDS][BINS], int i, int piece) {
        const Vec3i bins = binsOf(i, piece);
        for (int kind = 0; kind < KINDS; ++kind)
            ++counts[kind][bins[kind]];
    };
    for (const int i : members)
        count(right, i, owner[i]);
    for (size_t k = 0; k < others.size(); ++k)
        count(wrong, others[k], owner[members[k % members.size()]]);

    // The doubt draws both histograms towards their sum.
    const float kept = static_cast<float>(members.size());
    const float rejected = static_cast<float>(others.size());
    const float doubt = HINT_DOUBT + HINT_FAILURES * kept;
    for (int kind = 0; kind < KINDS; ++kind)
        for (int bin = 0; bin < BINS; ++bin)
        {
            const float extra =
                doubt * (right[kind][bin] + wrong[kind][bin] + 1) / (kept + rejected);
            odds_[kind][bin] = (right[kind][bin] + extra) / (kept + doubt) * (rejected + doubt) /
                               (wrong[kind][bin] + extra);
        }
}

float Hints::oddsOf(int i, int piece) const
{
    if (!matches_.list)
        return 1;
    const Vec3i bins = binsOf(i, piece);
    return odds_[0][bins[0]] * odds_[1][bins[1]] * odds_[2][bins[2]];
}

float Hints::precisionOf(int i) const
{
    if (!matches_.list)
        return 1;
    const Vec2f sizes = sizesOf(i);
    const float size2 = std::min(sizes[0] * sizes[1] / typicalSize2_, 100.f);
    return (square(BLURRED_SIZE) + 1) / (square(BLURRED_SIZE) + size2);
}

} // namespace svmcv
} // namespace cv
