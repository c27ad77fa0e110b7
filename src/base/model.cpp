// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Pieces, and the model that is made of them.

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

struct Piece::DeferredView
{
    View view;
    std::function<View()> learn; //!< null once it has run
    Mutex mutex;
};

const View& Piece::backward() const
{
    static const View identity;
    if (!backward_)
        return identity;
    const AutoLock lock(backward_->mutex);
    if (backward_->learn)
        backward_->view = backward_->learn();
    // The closure holds the training set, and a refined view's holds its predecessor.
    backward_->learn = nullptr;
    return backward_->view;
}

void Piece::setBackward(View view)
{
    setBackward(view.tolerance, nullptr);
    backward_->view = std::move(view);
}

void Piece::setBackward(const Tolerance& tolerance, std::function<View()> learn)
{
    backwardTolerance_ = tolerance;
    backward_ = std::make_shared<DeferredView>();
    backward_->learn = std::move(learn);
}

std::vector<int> strongestFirst(const std::vector<Piece>& pieces)
{
    std::vector<float> significance(pieces.size());
    for (size_t p = 0; p < pieces.size(); ++p)
        significance[p] = pieces[p].significance;
    return descendingOrder(significance);
}

std::vector<int> keepPieces(std::vector<Piece>& pieces, const std::function<bool(int)>& keep)
{
    std::vector<int> renumbered(pieces.size(), NO_PIECE);
    int kept = 0;
    for (int p = 0; p < static_cast<int>(pieces.size()); ++p)
        if (keep(p))
            renumbered[p] = kept++;
    for (int p = 0; p < static_cast<int>(pieces.size()); ++p)
        if (renumbered[p] != NO_PIECE && renumbered[p] != p)
            pieces[renumbered[p]] = std::move(pieces[p]);
    pieces.resize(kept);
    return renumbered;
}

int closeSheetGaps(std::vector<Piece>& pieces)
{
    std::vector<int> number(1);
    for (const Piece& piece : pieces)
    {
        number.resize(std::max<size_t>(number.size(), piece.sheet + 1));
        number[piece.sheet] = 1;
    }
    std::partial_sum(number.begin(), number.end(), number.begin());
    for (Piece& piece : pieces)
        piece.sheet = number[piece.sheet];
    return number.back();
}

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
