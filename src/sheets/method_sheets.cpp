// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "method_sheets.hpp"

#include "../base/grid.hpp"
#include "../base/parallel.hpp"
#include "stages.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Each pass searches a pool drawn from what the earlier ones left.
const int MAX_PASSES = 4;

//! A piece that covers more than this share of image 1 leaves no room for a copy.
const float ROOM = 0.25f;

void freeAll(const Matches& matches, Verdict& verdict)
{
    verdict.owner.resize(matches.pairs.size());
    forEachRun(matches.pairs.size(), [&](const Range& run) {
        std::fill_n(verdict.owner.data() + run.start, run.size(), NO_PIECE);
    });
}

//! Whether a copy of each piece could lie beside it in image 1.
bool leavesRoomForCopies(const Matches& matches, const std::vector<Piece>& pieces)
{
    return std::all_of(pieces.begin(), pieces.end(), [&](const Piece& piece) {
        const Box box = boundsOf(piece.forward.anchors.span());
        return (box.right - box.left) * (box.bottom - box.top) <
               ROOM * matches.frame1.extent.area();
    });
}

//! The matches without an owner that have won, or lost to one that has an owner by now: those may
//! belong to another copy of the object.
Array<int> listCandidates(const Array<int>& winners, const Array<int>& owner)
{
    const int *winner = winners.data(), *piece = owner.data();
    const int size = static_cast<int>(owner.size());
    if (winners.empty())
        return listWhere<Array<int>>(size, [piece](int i) { return piece[i] == NO_PIECE; });
    return listWhere<Array<int>>(size, [=](int i) {
        return (piece[i] == NO_PIECE) & ((winner[i] == i) | (piece[winner[i]] != NO_PIECE));
    });
}

//! Searches all candidates, for objects of which a sample holds too few matches. It takes a tile of
//! image 1 at a time, the fullest first.
void searchTiles(const Matches& matches, const Array<int>& candidates, float minNoise,
                 std::vector<Piece>& pieces)
{
    const double wanted = static_cast<double>(candidates.size()) / (0.5 * Pool::CAPACITY);
    const int side = std::max(cvCeil(std::sqrt(wanted)), 1);
    const Size2f extent = matches.frame1.extent;
    const Grid grid(Point2f(extent) / -2, extent / static_cast<float>(side), Size(side, side));
    const PairSpan pairs = matches.pairs.span();
    std::vector<Array<int>> tiles(grid.size());
    for (const int i : candidates)
        tiles[grid.cellOf(pairs.x[i], pairs.y[i])].push_back(i);
    std::stable_sort(tiles.begin(), tiles.end(),
                     [](const Array<int>& a, const Array<int>& b) { return a.size() > b.size(); });
    for (const Array<int>& tile : tiles)
    {
        Pool pool(matches, &tile);
        const size_t known = pieces.size();
        findPieces(pool, minNoise, false, pieces);
        if (pieces.size() == known)
            return;
    }
}

//! Searches one pool after another, and gives each match to a piece or to none.
void search(const Matches& matches, float minNoise, Verdict& verdict)
{
    const Array<int> winners = findWinners(matches);
    std::vector<Piece>& pieces = verdict.pieces;
    for (int pass = 0; pass < MAX_PASSES; ++pass)
    {
        const bool listed = pass > 0 || !winners.empty();
        const Array<int> candidates =
            listed ? listCandidates(winners, verdict.owner) : Array<int>();
        Pool pool(matches, listed ? &candidates : nullptr);
        const size_t known = pieces.size();
        const bool holdsSmallObjects = findPieces(pool, minNoise, pass == 0, pieces);
        judgeMatches(matches, pieces, known, 0, NO_PIECE, verdict.owner);

        const size_t judged = pieces.size();
        if (holdsSmallObjects)
        {
            searchTiles(matches, listCandidates(winners, verdict.owner), minNoise, pieces);
            return judgeMatches(matches, pieces, judged, 0, NO_PIECE, verdict.owner);
        }
        const bool losersWait = pass == 0 && !winners.empty() &&
                                (!matches.first.empty() || leavesRoomForCopies(matches, pieces));
        if (judged == known || (pool.weight() == 1 && !losersWait))
            return;
    }
}

//! Keeps the pieces of sheets 1 to `last`, and offers them the matches of the others.
void keepSheets(const Matches& matches, int last, double threshold, Verdict& verdict)
{
    const std::vector<int> renumbered = keepPieces(verdict.pieces, [&](int p) {
        return verdict.pieces[p].sheet > 0 && verdict.pieces[p].sheet <= last;
    });
    if (verdict.pieces.size() == renumbered.size())
        return;
    const int freed = NO_PIECE - 1;
    for (int& owner : verdict.owner)
        if (owner != NO_PIECE)
            owner = renumbered[owner] == NO_PIECE ? freed : renumbered[owner];
    judgeMatches(matches, verdict.pieces, 0, threshold, freed, verdict.owner);
    std::replace(verdict.owner.begin(), verdict.owner.end(), freed, NO_PIECE);
}

} // namespace

Array<int> findWinners(const Matches& matches)
{
    if (!matches.list || matches.cues.empty())
        return Array<int>(matches.first.begin(), matches.first.end());

    const PairSpan pairs = matches.pairs.span();
    KeyTable targets(pairs.size);
    Array<float> distance(pairs.size);
    Array<int> winners(pairs.size), best(pairs.size);
    for (int i = 0; i < pairs.size; ++i)
    {
        if (!matches.isNearest(i))
            continue;
        Cv32suf u, v;
        u.f = pairs.u[i];
        v.f = pairs.v[i];
        best[targets.size()] = i;
        int& holder = best[winners[i] = targets.add(KeyTable::keyOf(u.i, v.i))];
        distance[i] = matches.list[matches.row[i]].distance;
        holder += (distance[i] < distance[holder]) * (i - holder);
    }
    for (int i = 0; i < pairs.size; ++i)
        if (matches.isNearest(i))
            winners[i] = i + (distance[best[winners[i]]] < distance[i]) * (best[winners[i]] - i);
        else
            winners[i] = matches.first[i];
    return winners;
}

Verdict learnSheets(const Matches& matches, const Settings& settings, bool sharp)
{
    Verdict verdict;
    freeAll(matches, verdict);
    const float minNoise = leastNoise(matches);
    search(matches, minNoise, verdict);
    splitMovers(matches, minNoise, verdict.owner, verdict.pieces);
    keepSheets(matches, INT_MAX, 0, verdict);
    assignSheets(matches.pairs.span(), verdict.owner, verdict.pieces);
    keepSheets(matches, INT_MAX, 0, verdict);
    if (sharp || settings.threshold > 0)
        sharpenViews(matches, settings.threshold, verdict);
    // The search keeps its own scale, so a user's threshold comes in only now.
    if (settings.threshold > 0)
    {
        freeAll(matches, verdict);
        judgeMatches(matches, verdict.pieces, 0, settings.threshold, NO_PIECE, verdict.owner);
    }
    rankSheets(verdict.owner, verdict.pieces);
    if (settings.maxSheets > 0)
        keepSheets(matches, settings.maxSheets, settings.threshold, verdict);

    verdict.threshold = settings.threshold;
    return verdict;
}

} // namespace svmcv
} // namespace cv
