// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "cues.hpp"

namespace cv {
namespace svmcv {
namespace {

constexpr int CUE_SAMPLE = 32;

//! The share of wrong matches that have a cue, until so many have been seen. It holds for both
//! cues, but near misses along an edge turn like right matches far more often.
const float WRONG_SHARE = 0.25f;
const float PRIOR_MATCHES = 16;

//! A cue is sound if this share of the right matches have it.
const float SOUND_SHARE = 0.5f;

//! Fewer right matches say nothing: they may have been picked for their cues.
const int MIN_RIGHT = 12;

ushort usualTurn(const ushort* sample, int size)
{
    ushort usual = 0;
    for (int k = 0, most = 0; k < size && 4 * most < 3 * size; k += 4)
    {
        int agreeing = 0, offset = 0;
        for (int j = 0; j < size; ++j)
        {
            const bool agrees = turnsAgree(sample[j], sample[k]);
            agreeing += agrees;
            offset += agrees * static_cast<short>(sample[j] - sample[k]);
        }
        if (agreeing > most)
            usual = static_cast<ushort>(sample[k] + offset / agreeing);
        most = std::max(most, agreeing);
    }
    return usual;
}

//! How much likelier a wrong match is to lack a cue than a right one. Having it is no excuse for a
//! larger error, since near misses have it too.
float penaltyOfLacking(int rightWith, int right, int wrongWith, int wrong)
{
    // One more match, as likely to have it as a wrong one, keeps a small sample from being sure.
    const float rightShare =
        (static_cast<float>(rightWith) + WRONG_SHARE) / static_cast<float>(right + 1);
    const float wrongShare = (static_cast<float>(wrongWith) + WRONG_SHARE * PRIOR_MATCHES) /
                             (static_cast<float>(wrong) + PRIOR_MATCHES);
    if (right < MIN_RIGHT || rightShare < std::max(SOUND_SHARE, wrongShare))
        return 1;
    return (1 - wrongShare) / (1 - rightShare);
}

} // namespace

KeypointPrior learnKeypointPrior(const ushort* cues, const int* right, int rightCount,
                                 const int* wrong, int wrongCount)
{
    const int size = std::min(rightCount, CUE_SAMPLE);
    ushort sample[CUE_SAMPLE];
    for (int k = 0; k < size; ++k)
        sample[k] = cues[right[k * rightCount / size]];
    KeypointPrior prior;
    prior.usualTurn = usualTurn(sample, size);

    const auto cuesOf = [&](ushort word) {
        return Vec2i(turnsAgree(word, prior.usualTurn), word & 1);
    };
    Vec2i rightWith, wrongWith;
    for (int k = 0; k < size; ++k)
        rightWith += cuesOf(sample[k]);
    for (int k = 0; k < wrongCount; ++k)
        wrongWith += cuesOf(cues[wrong[k]]);
    prior.turnFactor[0] = penaltyOfLacking(rightWith[0], size, wrongWith[0], wrongCount);
    prior.distanceFactor[0] = penaltyOfLacking(rightWith[1], size, wrongWith[1], wrongCount);
    return prior;
}

} // namespace svmcv
} // namespace cv
