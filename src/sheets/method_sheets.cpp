// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "method_sheets.hpp"

#include "../base/judge.hpp"
#include "../base/tolerance.hpp"
#include "search.hpp"
#include "grouping.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Each pass searches a pool drawn from what the earlier ones left.
const int MAX_PASSES = 4;

//! No noise is taken to be smaller: in working units, and in pixels if coordinates are whole.
const float MIN_NOISE = 0.02f;
const double ROUNDING_NOISE = 0.3;

void freeAll(const Matches& matches, Verdict& verdict)
{
    verdict.owner.resize(matches.pairs.size());
    forEachRun(matches.pairs.size(), [&](const Range& run) {
        std::fill_n(verdict.owner.data() + run.start, run.size(), NO_PIECE);
    });
}

//! The unexplained matches worth a search. A later neighbour from knnMatch is one only once the
//! first is explained: it may then belong to another copy of the object.
Array<int> listCandidates(const Matches& matches, const int* owner)
{
    const int* first = matches.first.data();
    if (matches.first.empty())
        return listWhere<Array<int>>(matches.pairs.size(),
                                     [owner](int i) { return owner[i] == NO_PIECE; });
    return listWhere<Array<int>>(matches.pairs.size(), [owner, first](int i) {
        return owner[i] == NO_PIECE && (first[i] == i || owner[first[i]] != NO_PIECE);
    });
}

//! Each match has a tolerance of its own, so the threshold to report is the largest that was
//! needed.
void judge(const Matches& matches, size_t firstPiece, double threshold, Verdict& verdict)
{
    if (firstPiece == verdict.pieces.size())
        return;
    const double largest =
        judgeMatches(matches, verdict.pieces, firstPiece, threshold, verdict.owner);
    verdict.threshold =
        std::max({verdict.threshold, largest * (1 + 1e-6), MIN_NOISE * matches.frame2.unit});
}

//! Searches one pool after another. The verdict holds all that was judged to draw the later ones.
std::vector<Finding> search(const Matches& matches, double threshold, Verdict& verdict)
{
    const float minNoise = std::max(
        MIN_NOISE, matches.whole ? static_cast<float>(ROUNDING_NOISE / matches.frame2.unit) : 0);
    const Precision precision = {
        minNoise, static_cast<float>(std::min(threshold / matches.frame2.unit, 1e9))};
    const bool knn = !matches.first.empty();
    std::vector<Finding> findings;
    for (int pass = 0;; ++pass)
    {
        const bool listed = pass > 0 || knn;
        const Array<int> candidates =
            listed ? listCandidates(matches, verdict.owner.data()) : Array<int>();
        Pool pool(matches, listed ? &candidates : nullptr);
        const size_t known = findings.size();
        findPieces(pool, precision, findings);
        const bool sawAll = pool.weight() == 1 && (pass > 0 || !knn);
        if (sawAll || findings.size() == known || pass + 1 == MAX_PASSES)
            return findings;
        for (size_t p = known; p < findings.size(); ++p)
            verdict.pieces.push_back(findings[p].piece);
        judge(matches, known, 0, verdict);
    }
}

//! Keeps the pieces of sheets 1 to `last`, and frees the matches of the others. Returns whether
//! one of the first `owners` pieces was dropped, and so any match may have been freed.
bool keepSheets(Verdict& verdict, int last, size_t owners)
{
    const std::vector<int> renumbered = keepPieces(verdict.pieces, [&](int p) {
        return verdict.pieces[p].sheet > 0 && verdict.pieces[p].sheet <= last;
    });
    if (owners == 0 || renumbered[owners - 1] + 1 == static_cast<int>(owners))
        return false;
    for (int& owner : verdict.owner)
        owner = owner == NO_PIECE ? NO_PIECE : renumbered[owner];
    return true;
}

} // namespace

Verdict learnSheets(const Matches& matches, const Settings& settings)
{
    Verdict verdict;
    freeAll(matches, verdict);
    std::vector<Finding> findings = search(matches, settings.threshold, verdict);
    assignSheets(findings);

    // The search keeps its own scale, so a user's threshold comes in only now.
    if (settings.threshold > 0 && !verdict.pieces.empty())
        freeAll(matches, verdict);
    const size_t judged = settings.threshold > 0 ? 0 : verdict.pieces.size();
    std::vector<float> evidence;
    verdict.pieces.clear();
    for (Finding& finding : findings)
    {
        if (finding.piece.sheet > 0)
            evidence.push_back(finding.evidence);
        verdict.pieces.push_back(std::move(finding.piece));
    }
    judge(matches, keepSheets(verdict, INT_MAX, judged) ? 0 : judged, settings.threshold, verdict);
    rankSheets(verdict.pieces, evidence, verdict.owner);
    if (settings.maxSheets > 0 && keepSheets(verdict, settings.maxSheets, verdict.pieces.size()))
        judge(matches, 0, settings.threshold, verdict);
    if (settings.threshold > 0)
        verdict.threshold = settings.threshold;
    return verdict;
}

} // namespace svmcv
} // namespace cv
