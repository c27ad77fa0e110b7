// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "votes.hpp"

#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! With 2% of them right, so many voters give 40 right votes, and so many seeds a right one.
const int MAX_VOTERS = 2048;
const int MAX_SEEDS = 128;

//! The winners that are worth a proper test.
const int WINNERS = 3;

//! The ratios' cells are this wide, at equal extents: a surface may bend by about half of it.
const float CELL = 0.1f;

struct Winner
{
    float score;
    int seed, cell;
};

} // namespace

std::vector<Pairs> voteOnSimilarities(const Pool& pool, const Neighbourhood& neighbourhood)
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
        // A ratio within the first cell of 0 comes from targets that clump.
        return simd.ratioCells(voters.span(), seed, scale, 2, cell);
    };

    std::vector<Seed> seeds = rankSeeds(pool, neighbourhood, MAX_SEEDS);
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
