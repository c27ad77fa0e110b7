// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Ranks matches as seeds, by how many of their neighbours in image 1 are neighbours in image 2 too:
// the motion statistics of Bian et al. 2017 (GMS), on ranks instead of grid cells.

#include "../precomp.hpp"

#include "../base/sampling.hpp"
#include "patches.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Counts and grades stop here.
constexpr int LEVELS = 64;

//! Grades per nat.
const float GRADES_PER_NAT = 4;

//! Grades each count c by -ln of its Poisson tail: c ln(c / expected) - c + expected.
void gradeCounts(float expected, uchar* grades)
{
    float grade = 0;
    for (int count = 0; count < LEVELS; ++count)
    {
        const float c = static_cast<float>(count);
        if (c > expected && grade < LEVELS - 1)
            grade = std::min(GRADES_PER_NAT * (c * std::log(c / expected) - c + expected),
                             LEVELS - 1.f);
        grades[count] = static_cast<uchar>(grade);
    }
}

//! The share of neighbours in image 1 whose keypoints rotate alike. It is measured, since upright
//! features and the edges of buildings agree far more often than even angles would.
float shareOfAlignedPairs(const Pool& pool)
{
    const int stride = pool.size() / 128 + 1, apart = std::min(pool.size() / 2, 7);
    int aligned = 0, pairs = 0;
    for (int i = apart; i < pool.size(); i += stride, ++pairs)
        aligned += anglesAgree(pool.cues()[i], pool.cues()[i - apart]);
    return std::max(static_cast<float>(aligned) / static_cast<float>(pairs),
                    2.f * MAX_ANGLE_DIFFERENCE / 65536);
}

//! With 2% of the matches right, these give 40 right votes and a right seed.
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

std::vector<Seed> rankSeeds(const Pool& pool, const Neighbourhood& neighbourhood, int count)
{
    const int size = pool.size();
    Array<ushort> counts, aligned;
    kernels().countSupport(pool.rank(), pool.cues(), size, neighbourhood.places1,
                           neighbourhood.places2, pool.hasCues() ? MAX_ANGLE_DIFFERENCE : 0,
                           roomFor(counts, size), roomFor(aligned, size));

    const float expected = static_cast<float>(4 * neighbourhood.places1 * neighbourhood.places2) /
                           static_cast<float>(size);
    uchar plainGrade[LEVELS], alignedGrade[LEVELS] = {};
    gradeCounts(expected, plainGrade);
    if (pool.hasCues())
        gradeCounts(expected * shareOfAlignedPairs(pool), alignedGrade);

    // The lowest bit tells which count gave the grade.
    const auto gradeOf = [&](int i) {
        const int plain = plainGrade[std::min<int>(counts[i], LEVELS - 1)],
                  agreeing = alignedGrade[std::min<int>(aligned[i], LEVELS - 1)];
        return std::max(2 * plain, 2 * agreeing + (agreeing > 0));
    };

    // A sample tells which grades are worth sorting.
    const int stride = std::max(size / 256, 1);
    int histogram[2 * LEVELS] = {};
    for (int i = 0; i < size; i += stride)
        histogram[gradeOf(i)] += stride;
    int lowest = 2 * LEVELS;
    for (int total = 0; lowest > 0 && total < count + 4 * stride;)
        total += histogram[--lowest];
    const auto leastCount = [&](const uchar* table, int bit) {
        return static_cast<ushort>(
            std::find_if(table, table + LEVELS,
                         [&](int grade) { return 2 * grade + bit >= lowest; }) -
            table);
    };
    const ushort leastPlain = leastCount(plainGrade, 0), leastAligned = leastCount(alignedGrade, 1);
    Array<int> chosen(size + 1);
    int total = 0;
    for (int i = 0; i < size; ++i)
    {
        chosen[total] = i;
        total += (counts[i] >= leastPlain) | (aligned[i] >= leastAligned);
    }

    // Right matches have a close descriptor about as often as wrong ones lack it.
    const int close = cvCeil(GRADES_PER_NAT * 2 * std::log((1 - CLOSE_SHARE) / CLOSE_SHARE));
    // The counts are overwritten no faster than they are read.
    ushort* grades = counts.data();
    for (int k = 0; k < total; ++k)
    {
        const int grade = gradeOf(chosen[k]), bonus = (pool.cues()[chosen[k]] & 1) * 2 * close;
        grades[k] = static_cast<ushort>(std::min(grade + bonus, 2 * LEVELS - 2 + grade % 2));
    }
    const Buckets ranking(total, 2 * LEVELS, [&](int k) { return 2 * LEVELS - 1 - grades[k]; });
    std::vector<Seed> seeds(total);
    for (int k = 0; k < total; ++k)
        seeds[k] = {chosen[ranking.order[k]], grades[ranking.order[k]] % 2 == 1};
    return seeds;
}

std::vector<Pairs> voteOnSimilarities(const Pool& pool, const Neighbourhood& neighbourhood)
{
    const Kernels& simd = kernels();
    const Pairs voters = evenSample(pool.pairs(), MAX_VOTERS);
    const int size = voters.size();
    std::vector<int> cells;
    int* cell = roomFor(cells, size);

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
        ushort votes[RATIO_CELLS + PADDING] = {}, most = 0;
        for (int i = 0; i < size; ++i)
            ++votes[cell[i]];
        for (int c = 0; c < RATIO_CELLS; ++c)
            most = std::max(most, votes[c]);
        winners.push_back({(most - expected) / std::sqrt(expected), seed.index,
                           static_cast<int>(std::find(votes, votes + RATIO_CELLS, most) - votes)});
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
