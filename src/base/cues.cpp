// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "cues.hpp"

#include "assumptions.hpp"

namespace cv {
namespace svmcv {
namespace {

ushort usualAngle(const ushort* sample, int size)
{
    ushort usual = 0;
    for (int k = 0, most = 0; k < size && 4 * most < 3 * size; k += 4)
    {
        int agreeing = 0, offset = 0;
        for (int j = 0; j < size; ++j)
        {
            const bool agrees = anglesAgree(sample[j], sample[k]);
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
float penaltyOfLacking(int rightWith, int right)
{
    // A wrong match has either cue about as often as the close one. One more such match in the
    // sample keeps a small one from being sure.
    const float rightShare =
        (static_cast<float>(rightWith) + CLOSE_SHARE) / static_cast<float>(right + 1);
    // A cue is sound only if most right matches have it.
    return rightShare < 0.5f ? 1 : (1 - CLOSE_SHARE) / (1 - rightShare);
}

} // namespace

KeypointPrior learnKeypointPrior(const ushort* cues, const int* right, int count)
{
    const int size = std::min(count, SMALL_SAMPLE);
    ushort sample[SMALL_SAMPLE];
    for (int k = 0; k < size; ++k)
        sample[k] = cues[right[k * count / size]];
    KeypointPrior prior;
    prior.usualAngle = usualAngle(sample, size);
    int agreeing = 0, close = 0;
    for (int k = 0; k < size; ++k)
    {
        agreeing += anglesAgree(sample[k], prior.usualAngle);
        close += sample[k] & 1;
    }
    prior.angleFactor[0] = penaltyOfLacking(agreeing, size);
    prior.distanceFactor[0] = penaltyOfLacking(close, size);
    return prior;
}

} // namespace svmcv
} // namespace cv
