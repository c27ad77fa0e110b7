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

//! A piece that joins no other needs this significance, or this share of the strongest one's. Real
//! images hold many small coincidences that a model of independent matches does not expect.
const float LONE_SIGNIFICANCE = 36;
const float LONE_SHARE = 0.1f;

//! Only so many of the strongest pieces are compared with distant ones, which is quadratic.
constexpr size_t MAX_PLANES = 8;

//! So many matches tell which sheet is the stronger, unless it is a near tie.
constexpr int RANKING_SAMPLE = 32768;

//! Returns each piece's group, which goes by the number of one of its pieces, or -1 if it is
//! dropped.
std::vector<int> groupPieces(const std::vector<Finding>& findings,
                             const std::vector<float>& significance)
{
    Relations relations(findings);
    std::vector<int> kept, others, joined, group(findings.size(), -1);
    std::vector<std::pair<int, int>> layered;
    for (const int piece : descendingOrder(significance))
    {
        relations.listNeighbours(piece, kept, others);
        if (relations.isRival(piece, others) || relations.isRedundant(piece, others))
            continue;
        for (size_t k = 0; k < std::min(kept.size(), MAX_PLANES); ++k)
            if (std::find(others.begin(), others.end(), kept[k]) == others.end())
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
            significance[piece] < std::min(LONE_SIGNIFICANCE, LONE_SHARE * significance[kept[0]]))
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

void assignSheets(std::vector<Finding>& findings)
{
    std::vector<float> significance(findings.size());
    for (size_t p = 0; p < findings.size(); ++p)
        significance[p] = findings[p].piece.significance;
    const std::vector<int> group = groupPieces(findings, significance);
    std::vector<int> sheetOfGroup(findings.size());
    int sheets = 0;
    for (size_t p = 0; p < findings.size(); ++p)
    {
        if (group[p] >= 0 && sheetOfGroup[group[p]] == 0)
            sheetOfGroup[group[p]] = ++sheets;
        findings[p].piece.sheet = group[p] < 0 ? 0 : sheetOfGroup[group[p]];
    }
}

void rankSheets(std::vector<Piece>& pieces, const std::vector<float>& evidence,
                const Array<int>& owner)
{
    if (std::all_of(pieces.begin(), pieces.end(),
                    [](const Piece& piece) { return piece.sheet == 1; }))
        return;
    std::vector<int> owned(pieces.size() + 1);
    const int size = static_cast<int>(owner.size()), sampled = std::min(size, RANKING_SAMPLE);
    for (int k = 0; k < sampled; ++k)
        ++owned[owner[sampleIndex(k, sampled, size)] + 1];
    std::vector<float> strength(pieces.size());
    for (size_t p = 0; p < pieces.size(); ++p)
        strength[pieces[p].sheet - 1] += evidence[p] * static_cast<float>(owned[p + 1]);

    std::vector<int> rank(pieces.size());
    int number = 0;
    for (const int sheet : descendingOrder(strength))
        rank[sheet] = ++number;
    for (Piece& piece : pieces)
        piece.sheet = rank[piece.sheet - 1];
}

} // namespace svmcv
} // namespace cv
