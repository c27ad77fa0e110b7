// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "votes.hpp"

#include "../base/sampling.hpp"
#include "seeds.hpp"

namespace cv {
namespace svmcv {
namespace {

//! With 2% of them right, so many voters give 40 right votes, and so many seeds a right one.
const int MAX_VOTERS = 2048;
const int MAX_SEEDS = 160;

//! Seeds are ranked by neighbourhoods to which chance gives so many.
const float SEED_NEIGHBOURS = 4;

//! The winners that are worth a proper test.
const int WINNERS = 3;

//! The ratios' cells are this wide, at equal extents: a surface may bend by about half of it.
const float CELL = 0.1f;

//! Smaller ratios, in cells, come from targets that clump.
const float MIN_RATIO = 3;

struct Winner
{
    float score;
    int seed, cell;
};

} // namespace

std::vector<Pairs> voteOnSimilarities(const Pool& pool)
{
    const Kernels& simd = kernels();
    const int size = std::min(pool.size(), MAX_VOTERS);
    std::vector<int> cells;
    int* cell = roomFor(cells, size);
    for (int k = 0; k < size; ++k)
        cell[k] = sampleIndex(k, size, pool.size());
    Pairs voters;
    voters.gather(pool.pairs(), cell, size);
    const PairSpan all = pool.pairs();
    const float scale = std::sqrt(pool.sourceArea() / pool.targetArea()) / CELL;
    const auto vote = [&](int s) {
        const float seed[] = {all.x[s], all.y[s], all.u[s], all.v[s]};
        return simd.ratioCells(voters.span(), seed, scale, square(MIN_RATIO), cell);
    };

    const int places =
        std::max(cvRound(std::sqrt(SEED_NEIGHBOURS * static_cast<float>(pool.size())) / 2), 2);
    std::vector<Seed> seeds = rankSeeds(pool, {places, places}, MAX_SEEDS);
    seeds.resize(std::min<size_t>(seeds.size(), MAX_SEEDS));
    std::vector<Winner> winners;
    for (const Seed& seed : seeds)
    {
        const float expected = vote(seed.index) * square(CELL) / pool.sourceArea() + 1;
        uchar votes[RATIO_CELLS + RATIO_SPARES] = {};
        for (int i = 0; i < size; ++i)
            ++votes[cell[i]];
        uchar most = 0;
        for (int c = 0; c < RATIO_CELLS; ++c)
            most = std::max(most, votes[c]);
        const int best = static_cast<int>(
            static_cast<const uchar*>(std::memchr(votes, most, RATIO_CELLS)) - votes);
        winners.push_back({(most - expected) / std::sqrt(expected), seed.index, best});
    }
    std::stable_sort(winners.begin(), winners.end(),
                     [](const Winner& a, const Winner& b) { return a.score > b.score; });

    std::vector<Pairs> supporters(std::min<size_t>(winners.size(), WINNERS));
    for (size_t w = 0; w < supporters.size(); ++w)
    {
        vote(winners[w].seed);
        int count = 0;
        for (int i = 0; i < size; ++i)
            if (cell[i] == winners[w].cell)
                cell[count++] = i;
        supporters[w].gather(voters.span(), cell, count);
    }
    return supporters;
}

} // namespace svmcv
} // namespace cv
