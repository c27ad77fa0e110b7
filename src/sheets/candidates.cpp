// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "candidates.hpp"

#include "../base/parallel.hpp"
#include "../base/piece.hpp"

namespace cv {
namespace svmcv {
namespace {

uint64 bitsOfTarget(const PairSpan& pairs, int i)
{
    const float target[] = {pairs.u[i], pairs.v[i]};
    uint64 bits;
    std::memcpy(&bits, target, sizeof bits);
    return bits;
}

} // namespace

Array<int> findWinners(const Matches& matches)
{
    if (!matches.list || matches.cues.empty())
        return Array<int>(matches.first.begin(), matches.first.end());

    // A hash table of the targets, with linear probing, holds the best match of each.
    const PairSpan pairs = matches.pairs.span();
    const bool rows = !matches.first.empty();
    int bits = 1;
    while (size_t(1) << bits < 4 * static_cast<size_t>(pairs.size))
        ++bits;
    std::vector<int> table(size_t(1) << bits, -1);
    Array<float> distance(pairs.size);
    Array<int> winners(pairs.size);
    for (int i = 0; i < pairs.size; ++i)
    {
        if (rows && matches.first[i] != i)
            continue;
        const uint64 target = bitsOfTarget(pairs, i);
        size_t slot = static_cast<size_t>(target * 0x9e3779b97f4a7c15u >> (64 - bits));
        // An empty slot stands for this match, which spares a branch that no processor foresees.
        const auto occupant = [&] { return table[slot] + (table[slot] < 0) * (i + 1); };
        while (bitsOfTarget(pairs, occupant()) != target)
            slot = (slot + 1) & (table.size() - 1);
        const int best = occupant();
        distance[i] = matches.list[matches.row[i]].distance;
        table[slot] = best + (distance[i] < distance[best]) * (i - best);
        winners[i] = static_cast<int>(slot);
    }
    for (int i = 0; i < pairs.size; ++i)
    {
        if (rows && matches.first[i] != i)
        {
            winners[i] = matches.first[i];
            continue;
        }
        const int best = table[static_cast<unsigned>(winners[i])];
        winners[i] = i + (distance[best] < distance[i]) * (best - i);
    }
    return winners;
}

Array<int> listCandidates(const Array<int>& winners, const Array<int>& owner)
{
    const int *winner = winners.data(), *piece = owner.data();
    const int size = static_cast<int>(owner.size());
    if (winners.empty())
        return listWhere<Array<int>>(size, [piece](int i) { return piece[i] == NO_PIECE; });
    Array<int> list(size + 1);
    int count = 0;
    for (int i = 0; i < size; ++i)
    {
        list[count] = i;
        count += (piece[i] == NO_PIECE) & ((winner[i] == i) | (piece[winner[i]] != NO_PIECE));
    }
    list.resize(count);
    return list;
}

std::vector<Array<int>> splitIntoTiles(const Matches& matches, const Array<int>& list, int size)
{
    const int side = cvCeil(std::sqrt(static_cast<double>(list.size()) / size));
    const auto cellOf = [side](float coordinate, float extent) {
        const float cells = static_cast<float>(side);
        return static_cast<int>(clamped((coordinate / extent + 0.5f) * cells, 0, cells - 1));
    };
    const PairSpan pairs = matches.pairs.span();
    const Size2f extent = matches.frame1.extent;
    std::vector<Array<int>> tiles(square<size_t>(side));
    for (const int i : list)
        tiles[cellOf(pairs.y[i], extent.height) * side + cellOf(pairs.x[i], extent.width)]
            .push_back(i);
    std::stable_sort(tiles.begin(), tiles.end(),
                     [](const Array<int>& a, const Array<int>& b) { return a.size() > b.size(); });
    return tiles;
}

} // namespace svmcv
} // namespace cv
