// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "grouping.hpp"

#include "../base/sampling.hpp"
#include "relations.hpp"

namespace cv {
namespace svmcv {
namespace {

//! So many matches per piece tell where each lies, and which is the stronger unless it is a near
//! tie.
constexpr size_t MEMBER_SAMPLE = 4096;

//! A piece that joins no other needs this significance, or this share of the strongest one's. What
//! a large surface's view misses at its rim makes up such specks, with a wrong match or two.
const float SPECK_SIGNIFICANCE = 36;
const float SPECK_SHARE = 0.02f;

//! Only so many of the strongest pieces are compared with distant ones, which is quadratic.
constexpr size_t MAX_PLANES = 8;

//! Returns each piece's group, which goes by the number of one of its pieces, or -1 if it is
//! dropped.
std::vector<int> groupPieces(const std::vector<Piece>& pieces, const std::vector<Pairs>& members)
{
    Relations relations(pieces, members);
    std::vector<int> kept, others, joined, group(pieces.size(), -1);
    std::vector<std::pair<int, int>> layered;
    float total = 0;
    for (const Piece& piece : pieces)
        total += piece.significance;
    for (const int piece : strongestFirst(pieces))
    {
        if (members[piece].size() < MIN_MATCHES)
            continue;
        relations.listNeighbours(piece, kept, others);
        if (relations.isRival(piece, others))
            continue;
        // In a crowd of specks, some distant ones fit one homography by chance.
        for (size_t k = 0; k < std::min(kept.size(), MAX_PLANES); ++k)
            if (pieces[kept[k]].significance >= SPECK_SHARE * total &&
                std::find(others.begin(), others.end(), kept[k]) == others.end())
                others.push_back(kept[k]);
        joined.clear();
        for (const int other : others)
        {
            const Relation relation = relations.between(other, piece);
            if (relation == JOINED)
                joined.push_back(other);
            else if (relation == LAYERED)
                layered.emplace_back(other, piece);
        }
        if (joined.empty() && !kept.empty() &&
            pieces[piece].significance <
                std::min(SPECK_SIGNIFICANCE, SPECK_SHARE * pieces[kept[0]].significance))
            continue;
        kept.push_back(piece);
        group[piece] = piece;
        for (const int other : joined)
        {
            const int from = group[piece], to = group[other];
            const auto separates = [&](const std::pair<int, int>& pair) {
                return std::minmax(group[pair.first], group[pair.second]) == std::minmax(from, to);
            };
            if (from != to && std::none_of(layered.begin(), layered.end(), separates))
                std::replace(group.begin(), group.end(), from, to);
        }
    }
    return group;
}

} // namespace

std::vector<std::vector<int>> listMembers(const Array<int>& owner, size_t pieces)
{
    const int size = static_cast<int>(owner.size()),
              sampled = static_cast<int>(std::min(owner.size(), MEMBER_SAMPLE * pieces));
    std::vector<std::vector<int>> members(pieces);
    Array<int> owned(sampled + 1);
    int count = 0;
    for (int k = 0; k < sampled; ++k)
    {
        owned[count] = sampleIndex(k, sampled, size);
        count += owner[owned[count]] != NO_PIECE;
    }
    for (std::vector<int>& rows : members)
        rows.reserve(count / pieces);
    for (int k = 0; k < count; ++k)
        members[owner[owned[k]]].push_back(owned[k]);
    return members;
}

void assignSheets(const PairSpan& pairs, const Array<int>& owner, std::vector<Piece>& pieces)
{
    if (pieces.size() == 1)
        pieces[0].sheet = 1;
    if (pieces.size() <= 1)
        return;
    const std::vector<std::vector<int>> rows = listMembers(owner, pieces.size());
    std::vector<Pairs> members(pieces.size());
    for (size_t p = 0; p < pieces.size(); ++p)
        members[p].gather(pairs, rows[p].data(), static_cast<int>(rows[p].size()));
    const std::vector<int> group = groupPieces(pieces, members);
    for (size_t p = 0; p < pieces.size(); ++p)
        pieces[p].sheet = group[p] + 1;
}

void rankSheets(const Array<int>& owner, std::vector<Piece>& pieces)
{
    if (closeSheetGaps(pieces) <= 1)
        return;
    const std::vector<std::vector<int>> rows = listMembers(owner, pieces.size());
    std::vector<float> strength(pieces.size());
    for (size_t p = 0; p < pieces.size(); ++p)
        strength[pieces[p].sheet - 1] += pieces[p].evidence * static_cast<float>(rows[p].size());

    std::vector<int> rank(pieces.size());
    int number = 0;
    for (const int sheet : descendingOrder(strength))
        rank[sheet] = ++number;
    for (Piece& piece : pieces)
        piece.sheet = rank[piece.sheet - 1];
}

} // namespace svmcv
} // namespace cv
