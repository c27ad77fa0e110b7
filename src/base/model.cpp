// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "model.hpp"

#include "parallel.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A row of knnMatch keeps only its nearest descriptor in each sheet.
void keepOnePerRowAndSheet(const Matches& matches, Verdict& verdict)
{
    std::vector<int> lastRow(verdict.pieces.size() + 1, -1);
    for (size_t i = 0; i < matches.first.size(); ++i)
    {
        if (verdict.owner[i] == NO_PIECE)
            continue;
        int& row = lastRow[verdict.pieces[verdict.owner[i]].sheet];
        if (row == matches.first[i])
            verdict.owner[i] = NO_PIECE;
        row = matches.first[i];
    }
}

} // namespace

void keepUsedPieces(std::vector<Piece>& pieces, Model& model)
{
    std::vector<int> used(pieces.size());
    size_t unseen = pieces.size();
    for (size_t k = 0; k < model.keptPiece.size() && unseen > 0; ++k)
    {
        unseen -= 1 - used[model.keptPiece[k]];
        used[model.keptPiece[k]] = 1;
    }
    const std::vector<int> renumbered = keepPieces(pieces, [&](int p) { return used[p] != 0; });
    model.sheets = closeSheetGaps(pieces);
    model.pieces = std::move(pieces);
    if (unseen > 0)
        for (int& piece : model.keptPiece)
            piece = renumbered[piece];
}

Model makeModel(const Matches& matches, Verdict verdict)
{
    keepOnePerRowAndSheet(matches, verdict);
    Model model;
    model.frame1 = matches.frame1;
    model.frame2 = matches.frame2;
    model.inputSize = matches.inputSize;
    model.threshold = verdict.threshold;

    const PairSpan all = matches.pairs.span();
    const int* owner = verdict.owner.data();
    model.keptRow =
        listWhere<Array<int>>(all.size, [owner](int i) { return owner[i] != NO_PIECE; });
    const int count = static_cast<int>(model.keptRow.size());
    model.kept.resize(count);
    model.keptPiece.resize(count);
    forEachRun(count, [&](const Range& run) {
        for (int k = run.start; k < run.end; ++k)
        {
            const int i = model.keptRow[k];
            model.kept.set(k, all.x[i], all.y[i], all.u[i], all.v[i]);
            model.keptPiece[k] = owner[i];
            model.keptRow[k] = matches.row[i];
        }
    });
    keepUsedPieces(verdict.pieces, model);
    // A user's threshold may have left no match, and empty views have no geometry.
    if (count > 0)
        model.geometry = std::move(verdict.geometry);
    return model;
}

} // namespace svmcv
} // namespace cv
