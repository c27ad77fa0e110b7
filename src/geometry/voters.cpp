// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "voters.hpp"

#include "places.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A match whose odds stay under this even on its line has no vote.
const float MIN_ODDS = 2;

//! No one match is trusted beyond these odds.
const float MAX_ODDS = 1000;

} // namespace

Voters Voters::delegates(const std::vector<float>& weights, int limit) const
{
    // A voter above the quota sits for itself. Each round of lowering it leaves fewer seats empty.
    float quota = std::accumulate(weights.begin(), weights.begin() + size(), FLT_MIN) /
                  static_cast<float>(limit);
    for (int round = 0; round < 2; ++round)
    {
        float seats = FLT_MIN;
        for (int i = 0; i < size(); ++i)
            seats += std::min(weights[i], quota);
        quota = seats / static_cast<float>(limit);
    }
    Voters result;
    std::vector<int> chosen(size() + 1);
    float pending = quota / 2;
    int count = 0;
    for (int i = 0; i < size(); ++i)
    {
        pending += std::min(weights[i], quota);
        const bool seated = pending > quota;
        pending -= seated ? quota : 0;
        chosen[count] = i;
        count += seated;
    }
    result.pairs.gather(pairs.span(), chosen.data(), count);
    roomFor(result.weight, count);
    roomFor(result.precision, count);
    result.owner.resize(count);
    for (int k = 0; k < count; ++k)
    {
        result.weight[k] = std::max(weights[chosen[k]], quota);
        result.precision[k] = precision[chosen[k]];
        result.owner[k] = owner[chosen[k]];
    }
    return result;
}

std::vector<float> Voters::errorsOf(const Matx33d& fundamental) const
{
    std::vector<float> error2;
    kernels().epipolar->sampsonErrors(pairs.span(), Matx33f(fundamental).val, 1, 1,
                                      roomFor(error2, size()));
    error2.resize(size());
    for (int i = 0; i < size(); ++i)
        error2[i] *= precision[i];
    return error2;
}

Electorate::Electorate(const Matches& matches, const Array<int>& owners, const Sample& sample,
                       const Plausibility& plausibility)
{
    const float densityOnLine = 0.4f / USUAL_NOISE;
    std::vector<Rating> ratings;
    plausibility.rate(sample.members, 0, ratings);
    plausibility.rate(sample.others, MIN_ODDS / densityOnLine, ratings);

    const int count = static_cast<int>(ratings.size());
    const PairSpan all = matches.pairs.span();
    pairs.resize(count);
    for (int k = 0; k < count; ++k)
    {
        const int i = ratings[k].match;
        pairs.set(k, all.x[i], all.y[i], all.u[i], all.v[i]);
    }
    const std::vector<int> sources = countSharedSources(pairs.span());
    const std::vector<int> targets = countSharedSources(swapped(pairs.span()));
    for (std::vector<float>* values : {&weight, &precision, &odds, &share})
        roomFor(*values, count);
    owner.resize(count);
    for (int k = 0; k < count; ++k)
    {
        owner[k] = owners[ratings[k].match];
        odds[k] = ratings[k].odds;
        precision[k] = ratings[k].precision;
        share[k] = (owner[k] == NO_PIECE ? 1 : plausibility.landmarks.creditOf(owner[k])) /
                   static_cast<float>(std::max(sources[k], targets[k]));
        weight[k] = share[k] * std::log(1 + std::min(odds[k] * densityOnLine, MAX_ODDS));
    }
}

} // namespace svmcv
} // namespace cv
