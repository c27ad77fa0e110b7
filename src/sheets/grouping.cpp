// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "grouping.hpp"

#include "../base/judge.hpp"
#include "../base/sampling.hpp"
#include "growth.hpp"
#include "relations.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The sample size per piece for grouping and ranking.
constexpr size_t MEMBER_SAMPLE = 4096;

//! A piece that joins no other needs this significance, or this share of the strongest one's. What
//! a large surface's view misses at its rim makes up such small pieces, with a wrong match or two.
const float SMALL_PIECE_SIGNIFICANCE = 36;
const float SMALL_PIECE_SHARE = 0.02f;

//! Only this many of the strongest pieces are compared with distant ones, which is quadratic.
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
        if (relations.isRedundant(piece, others))
            continue;
        // In a crowd of small pieces, some distant ones fit one homography by chance.
        for (size_t k = 0; k < std::min(kept.size(), MAX_PLANES); ++k)
            if (pieces[kept[k]].significance >= SMALL_PIECE_SHARE * total &&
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
            pieces[piece].significance < std::min(SMALL_PIECE_SIGNIFICANCE,
                                                  SMALL_PIECE_SHARE * pieces[kept[0]].significance))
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

//! A piece with this many times the noise of the strongest is not made of the same stuff.
const float NOISE_RATIO = 5;

//! The view of one surface leaves far less than this share of its parallax unexplained.
const float UNEXPLAINED_PARALLAX = 0.05f;

//! The axis along which most of the vectors lie, either way: doubled angles add up for both ways.
Point2f commonAxis(const Errors& parallax, int count)
{
    Point2f doubled;
    for (int i = 0; i < count; ++i)
        doubled += Point2f(square(parallax.u[i]) - square(parallax.v[i]),
                           2 * parallax.u[i] * parallax.v[i]) /
                   (parallax.error2[i] + FLT_MIN);
    const float angle = std::atan2(doubled.y, doubled.x) / 2;
    return Point2f(std::cos(angle), std::sin(angle));
}

//! Learns a piece from some of the parent's matches.
bool regrow(const Matches& matches, float minNoise, const Array<int>& rows, const Piece& parent,
            Piece& piece)
{
    Pool pool(matches, &rows);
    SeedPatch patch;
    patch.members.assign(pool.pairs());
    patch.homography = parent.forward.homography;
    patch.radius2 = squaredRadius(parent.forward.tolerance, 0);
    return pool.size() >= MIN_MATCHES && PieceGrower(minNoise).grow(pool, patch, piece);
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
    std::vector<Pairs> members;
    members.reserve(rows.size());
    for (const std::vector<int>& own : rows)
        members.emplace_back(pairs, own);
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
        strength[pieces[p].sheet - 1] +=
            pieces[p].natsPerMatch * static_cast<float>(rows[p].size());

    std::vector<int> rank(pieces.size());
    int number = 0;
    for (const int sheet : descendingOrder(strength))
        rank[sheet] = ++number;
    for (Piece& piece : pieces)
        piece.sheet = rank[piece.sheet - 1];
}

void splitMovers(const Matches& matches, float minNoise, Array<int>& owner,
                 std::vector<Piece>& pieces)
{
    if (pieces.size() < 2)
        return;
    const View background = pieces[strongestFirst(pieces)[0]].forward;
    const auto isRough = [&](const Piece& piece) {
        return !piece.scattered &&
               piece.forward.tolerance.noise2 > square(NOISE_RATIO) * background.tolerance.noise2;
    };
    if (std::none_of(pieces.begin(), pieces.end(), isRough))
        return;
    const std::vector<std::vector<int>> rows = listMembers(owner, pieces.size());
    for (size_t p = 0; p < rows.size(); ++p)
    {
        const int count = static_cast<int>(rows[p].size());
        if (!isRough(pieces[p]) || count == 0)
            continue;
        Errors parallax;
        parallax.measure(background, Pairs(matches.pairs.span(), rows[p]).span());
        const Point2f axis = commonAxis(parallax, count);
        if (pieces[p].forward.tolerance.noise2 <
            square(UNEXPLAINED_PARALLAX) * median(parallax.error2.data(), count))
            continue;
        Array<int> ways[2];
        for (int k = 0; k < count; ++k)
            ways[axis.dot(Point2f(parallax.u[k], parallax.v[k])) < 0].push_back(rows[p][k]);
        pieces[p].heading = ways[0].size() > ways[1].size() ? axis : -axis;

        Piece halves[2];
        if (!regrow(matches, minNoise, ways[1], pieces[p], halves[1]) ||
            !regrow(matches, minNoise, ways[0], pieces[p], halves[0]))
            continue;
        pieces[p].sheet = 0;
        for (int way = 0; way < 2; ++way)
        {
            halves[way].heading = way == 0 ? axis : -axis;
            pieces.push_back(std::move(halves[way]));
            // Each half has the first claim on the matches that head its way.
            const int offered = NO_PIECE - 1;
            for (const int i : ways[way])
                owner[i] = offered;
            judgeMatches(matches, pieces, pieces.size() - 1, 0, offered, owner);
            std::replace(owner.begin(), owner.end(), offered, static_cast<int>(p));
        }
    }
}

} // namespace svmcv
} // namespace cv
