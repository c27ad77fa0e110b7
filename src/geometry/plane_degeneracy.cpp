// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "plane_degeneracy.hpp"

#include "../base/parallel.hpp"
#include "../base/piece.hpp"
#include "optimiser.hpp"

namespace cv {
namespace svmcv {
namespace {

//! In noise scales: where parallax begins, and how near its line a match hits it.
const float PARALLAX_NOISES = 4;
const float HIT_RADIUS = 4;

//! In working units: lenses, detectors and uneven walls feign parallax up to this. It counts only
//! as far as it is more than this much evidence per match on the plane.
const float SLIGHT_PARALLAX = 8;
const float FEIGNED_EVIDENCE = 0.1f;

//! A piece with this prior cannot outweigh others, but it may prove depth.
const float SOME_PRIOR = 1.f / 3;

//! In nats: about three matches.
const float DECISIVE_WEIGHT = 20;

//! In working units: about a window.
const float CLUSTER_RADIUS = 60;

//! A window's copy lies further away than that, and so has at least this parallax.
const float COPY_PARALLAX = 50;

//! No match off the plane is taken to be likelier right than this.
const float MAX_BELIEF = 0.5f;

std::vector<float> weightedErrors(const WeightedMatches& matches, const Hypothesis& general)
{
    std::vector<float> error2;
    kernels().geometry->sampson.measure(matches.pairs.span(), Matx33f(general.matrix).val, 1,
                                        roomFor(error2, matches.size()));
    for (int i = 0; i < matches.size(); ++i)
        error2[i] *= matches.precision[i];
    return error2;
}

bool mayBeCopy(const WeightedMatches& matches, const std::vector<float>& parallax2, int i)
{
    return parallax2[i] > square(COPY_PARALLAX) * matches.precision[i];
}

//! The matches a window or more off the plane that lie on their lines: the lone ones, or the
//! members.
std::vector<int> listHits(const WeightedMatches& matches, const std::vector<float>& parallax2,
                          const std::vector<float>& error2, float noise, bool lone)
{
    return listWhere(matches.size(), [&](int i) {
        return mayBeCopy(matches, parallax2, i) & (error2[i] < square(HIT_RADIUS * noise)) &
               ((matches.owner[i] == NO_PIECE) == lone);
    });
}

float beliefIn(float share)
{
    return std::min(std::sqrt(share), share / SOME_PRIOR);
}

//! How much of an independent witness of depth each match is.
std::vector<float> independenceOf(const WeightedMatches& matches, const std::vector<int>& loneHits)
{
    std::vector<float> shares(matches.size());
    for (int i = 0; i < matches.size(); ++i)
        shares[i] = matches.owner[i] == NO_PIECE ? matches.share[i] : beliefIn(matches.share[i]);

    // A cluster of hits that no sheet would have is one event: some window's copy.
    Pairs hits;
    hits.gather(matches.pairs.span(), loneHits.data(), static_cast<int>(loneHits.size()));
    for (int k = 0; k < hits.size(); ++k)
    {
        const int cluster = kernels().countNear(hits.x(), hits.y(), hits.size(), hits.x()[k],
                                                hits.y()[k], square(CLUSTER_RADIUS));
        shares[loneHits[k]] = std::min(shares[loneHits[k]], 1 / static_cast<float>(cluster));
    }
    return shares;
}

} // namespace

WeightedMatches selectOffPlane(const WeightedMatches& matches, const std::vector<float>& parallax2,
                               float noise, int limit)
{
    std::vector<float> importance(matches.size());
    for (int i = 0; i < matches.size(); ++i)
        importance[i] = parallax2[i] > square(PARALLAX_NOISES * noise) ? matches.weight[i] : 0;
    return matches.resample(importance, limit);
}

void doubtCopies(WeightedMatches& matches, const std::vector<float>& parallax2)
{
    for (int i = 0; i < matches.size() && !matches.piecePriors.empty(); ++i)
        if (matches.owner[i] != NO_PIECE && mayBeCopy(matches, parallax2, i))
        {
            matches.share[i] *= matches.piecePriors[matches.owner[i]];
            matches.weight[i] *= matches.piecePriors[matches.owner[i]];
        }
}

bool discountRepeats(WeightedMatches& matches, const std::vector<float>& parallax2,
                     const Hypothesis& general)
{
    const std::vector<int> hits =
        listHits(matches, parallax2, weightedErrors(matches, general), general.noise, false);
    float belief = 0, lost = 0;
    for (const int i : hits)
        belief += beliefIn(matches.share[i]) / static_cast<float>(hits.size());
    const float factor = std::min(square(2 * belief), 1.f);
    for (const int i : hits)
    {
        lost += (1 - factor) * matches.weight[i];
        matches.weight[i] *= factor;
        matches.share[i] *= factor;
    }
    return lost > DECISIVE_WEIGHT;
}

float evidenceOfDepth(const WeightedMatches& matches, const std::vector<float>& parallax2,
                      const Hypothesis& general, int freedom)
{
    const float noise = general.noise;
    const std::vector<float> error2 = weightedErrors(matches, general);
    const std::vector<float> shares =
        independenceOf(matches, listHits(matches, parallax2, error2, noise, true));
    // Each match off the plane has a chance of being right, and a likelihood ratio if it is.
    struct Witness
    {
        int match;
        float right, ratio;
    };
    std::vector<Witness> witnesses;
    float flat = 0, expected = 1, found = 1;
    for (int i = 0; i < matches.size(); ++i)
    {
        if (!(parallax2[i] > square(PARALLAX_NOISES * noise)))
        {
            flat += matches.share[i];
            continue;
        }
        // The density of the error at 0 if the parallax has a random direction.
        const float chance = 1 / (static_cast<float>(CV_PI) * std::sqrt(parallax2[i]));
        const float odds = matches.odds[i] / PEAK_DENSITY * chance,
                    right = std::min(odds / (1 + odds), MAX_BELIEF);
        const float ratio = PEAK_DENSITY * densityOfError(error2[i], noise) / chance;
        witnesses.push_back({i, right, ratio});
        expected += shares[i] * right;
        found += shares[i] * right * ratio / (1 - right + right * ratio);
    }
    // Fewer may be right than the prior expects, and that is no evidence against the rest.
    const float scale = std::min(found / expected, 1.f);
    float evidence = 0, slight = 0, firstLuck = 0, secondLuck = 0;
    for (const Witness& witness : witnesses)
    {
        const float share = shares[witness.match], right = scale * witness.right;
        const float term = share * std::log(1 - right + right * witness.ratio);
        (parallax2[witness.match] < square(SLIGHT_PARALLAX) ? slight : evidence) += term;
        const float luck = witness.ratio > 1 ? share * std::log(witness.ratio) : 0;
        secondLuck = std::max(secondLuck, std::min(luck, firstLuck));
        firstLuck = std::max(firstLuck, luck);
    }
    evidence += std::max(slight - FEIGNED_EVIDENCE * flat, 0.f);
    // The matches that propose the epipole prove nothing by lying on their lines.
    return evidence - (freedom > 0 ? firstLuck : 0) - (freedom > 1 ? secondLuck : 0) -
           std::log(scale * expected);
}

} // namespace svmcv
} // namespace cv
