// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "appearance_prior.hpp"

#include "../base/sampling.hpp"
#include "keypoint_noise.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Each histogram starts with this many right matches that behave as usual, plus this share of the
//! members: cues fail on so many.
const float PRIOR_MATCHES = 30;
const float PRIOR_SHARE = 0.05f;

//! Usually, half the rank makes a match this many times likelier to be right, and a closer match
//! for its target this many times less so.
const float USUAL_OCTAVE_RATIO = 2;
const float USUAL_BEATEN_RATIO = 5;

//! So many distances give their median.
const int DISTANCE_SAMPLE = 63;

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

AppearancePrior::AppearancePrior(const Matches& matches, const Verdict& sheets,
                                 const std::vector<int>& members, const std::vector<int>& others)
    : matches_(matches), shapes_(sheets.pieces.size())
{
    if (!matches.list)
        return;
    rankDistances();
    learnShapes(sheets.owner, members);
    learnRatios(sheets.owner, members, others);
}

inline Vec2i AppearancePrior::shapeBins(int i, int piece) const
{
    const UsualShape& usual = shapes_[piece];
    const int turn = matches_.cues.empty() ? 0 : static_cast<short>(matches_.cues[i] - usual.turn);
    const Vec2f sizes = keypointSizes(matches_, i);
    const float zoom = std::abs(roughLog2(sizes[1] / sizes[0]) - usual.zoom);
    return Vec2i(std::min(std::abs(turn) * BINS / 32768, BINS - 1),
                 static_cast<int>(clamped(zoom * BINS_PER_OCTAVE, 0, BINS - 1)));
}

void AppearancePrior::rankDistances()
{
    // Only the closer half is told apart, by a histogram in place of a sort.
    const int size = matches_.pairs.size(), sampled = std::min(size, DISTANCE_SAMPLE);
    leastDistanceOfTarget_.assign(matches_.keypoints2.size(), FLT_MAX);
    for (int i = 0; i < size; ++i)
    {
        const float distance = clamped(entry(i).distance, -FLT_MAX, FLT_MAX);
        float& least = leastDistanceOfTarget_[entry(i).trainIdx];
        least = std::min(least, distance);
        leastDistance_ = std::min(leastDistance_, distance);
    }
    float sample[DISTANCE_SAMPLE];
    for (int k = 0; k < sampled; ++k)
        sample[k] = clamped(entry(sampleIndex(k, sampled, size)).distance, -FLT_MAX, FLT_MAX);
    const float span = median(sample, sampled) - leastDistance_;
    levelsPerDistance_ = span > 0 ? (LEVELS - 1) / span : 0;
    int counts[LEVELS] = {};
    for (int i = 0; i < size; ++i)
        ++counts[levelOf(entry(i).distance)];
    for (int level = 0, before = 0; level < LEVELS; before += counts[level++])
    {
        const float rank = static_cast<float>(before) + static_cast<float>(counts[level] + 1) / 2;
        octaveOfLevel_[level] = static_cast<uchar>(
            clamped(roughLog2(static_cast<float>(size) / rank), 0, BINS / 2.f - 1));
    }
}

void AppearancePrior::learnShapes(const Array<int>& owner, const std::vector<int>& members)
{
    const float radians = static_cast<float>(CV_2PI / 65536);
    std::vector<Vec4f> sums(shapes_.size());
    for (const int i : members)
    {
        const float turn = matches_.cues.empty() ? 0 : radians * matches_.cues[i];
        const Vec2f sizes = keypointSizes(matches_, i);
        sums[owner[i]] += Vec4f(std::cos(turn), std::sin(turn), roughLog2(sizes[1] / sizes[0]), 1);
    }
    for (size_t p = 0; p < shapes_.size(); ++p)
    {
        shapes_[p].turn =
            static_cast<ushort>(cvRound(std::atan2(sums[p][1], sums[p][0]) / radians));
        shapes_[p].zoom = sums[p][2] / std::max(sums[p][3], 1.f);
    }
}

void AppearancePrior::learnRatios(const Array<int>& owner, const std::vector<int>& members,
                                  const std::vector<int>& others)
{
    float right[CUES][BINS] = {}, wrong[CUES][BINS] = {};
    const auto count = [&](float(&counts)[CUES][BINS], int i, int like) {
        const Vec2i bins = members.empty() ? Vec2i() : shapeBins(i, owner[like]);
        ++counts[TURN][bins[0]];
        ++counts[ZOOM][bins[1]];
        ++counts[RANK][rankBin(i)];
    };
    for (const int i : members)
        count(right, i, i);
    for (size_t k = 0; k < others.size(); ++k)
        count(wrong, others[k], members.empty() ? 0 : members[k % members.size()]);

    // Each ratio is drawn towards the usual one, the more so the fewer matches its bin holds.
    const float kept = static_cast<float>(members.size()),
                rejected = static_cast<float>(others.size());
    const float pseudoCount = PRIOR_MATCHES + PRIOR_SHARE * kept;
    for (int cue = 0; cue < CUES; ++cue)
    {
        float usual[BINS], shares[BINS], mean = 0;
        for (int bin = 0; bin < BINS; ++bin)
        {
            const bool ranked = cue == RANK && levelsPerDistance_ > 0;
            const int octave = bin % (BINS / 2);
            usual[bin] = ranked ? std::pow(USUAL_OCTAVE_RATIO, static_cast<float>(octave)) /
                                      (bin < BINS / 2 ? 1 : USUAL_BEATEN_RATIO)
                                : 1;
            shares[bin] = (right[cue][bin] + wrong[cue][bin] + 1 / usual[bin]) / (kept + rejected);
            mean += usual[bin] * shares[bin];
        }
        for (int bin = 0; bin < BINS; ++bin)
        {
            const float extra = pseudoCount * shares[bin];
            ratios_[cue][bin] = (right[cue][bin] + extra * usual[bin] / mean) /
                                (kept + pseudoCount) * (rejected + pseudoCount) /
                                (wrong[cue][bin] + extra);
            if (members.empty())
                ratios_[cue][bin] = usual[bin] / mean;
        }
    }
}

float AppearancePrior::shapeRatio(int i, int piece) const
{
    if (!matches_.list)
        return 1;
    const Vec2i bins = shapeBins(i, piece);
    return ratios_[TURN][bins[0]] * ratios_[ZOOM][bins[1]];
}

} // namespace svmcv
} // namespace cv
