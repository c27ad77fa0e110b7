// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "refinement.hpp"

#include "../base/homography.hpp"
#include "../base/parallel.hpp"
#include "../base/sampling.hpp"
#include "transform.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Two matches conflict if their motions differ by this many times their distance, plus a
//! detector's error. A larger slip lets the step between them rotate by over a right angle. That is
//! a fold, which the detail would learn and unfold() would have to undo.
const double MAX_SLIP = 1.414;

//! Nearly all matches of a copy conflict, but only those at the rim of an object before a wall.
const double MAX_CONFLICTS = 0.75;

//! An even sample of this share of the rows of some pieces, piece after piece.
std::vector<int> select(const std::vector<int>& pieces, const Rows& rows, double share)
{
    std::vector<int> selection;
    for (const int piece : pieces)
    {
        const double wanted = static_cast<double>(rows[piece].size()) * std::min(share, 1.0);
        const std::vector<int> sample = evenSample(rows[piece], cvCeil(wanted));
        selection.insert(selection.end(), sample.begin(), sample.end());
    }
    return selection;
}

//! The share of the pieces' rows that makes about `count` of them.
double shareFor(double count, const std::vector<int>& pieces, const Rows& rows)
{
    size_t total = 0;
    for (const int piece : pieces)
        total += rows[piece].size();
    return count / static_cast<double>(std::max<size_t>(total, 1));
}

//! Whether kept match `i` and its neighbour `j` differ in their motion by much more than they are
//! apart. No map could join them without a fold or a tear.
bool conflict(const Model& model, int i, int j)
{
    const PairSpan kept = model.kept.span();
    const Matx22f slope = jacobian(model.pieces[model.keptPiece[j]].forward.homography,
                                   Point2f(kept.x[j], kept.y[j]));
    const Vec2f expected = slope * Vec2f(kept.x[i] - kept.x[j], kept.y[i] - kept.y[j]),
                found(kept.u[i] - kept.u[j], kept.v[i] - kept.v[j]);
    return norm(found - expected) >
           MAX_SLIP * std::min(norm(found), norm(expected)) + DETECTOR_ERROR;
}

//! The pieces of sheet 1, and of each further sheet that fits in with the stronger ones that do. A
//! copy or a second layer does not: it takes their places in one image to other places in the
//! other. `sheets` lists the pieces of each sheet.
std::vector<int> chooseSeamlessPieces(const Model& model, const Rows& sheets, const Rows& rows)
{
    const PairSpan kept = model.kept.span();
    std::vector<int> pieces, chosen;
    Pairs others;
    const auto conflictsAt = [&](int i, const PairSpan& all, const PairSpan& some) {
        const int nearest = nearestSource(some, all.x[i], all.y[i]);
        return nearest >= 0 && conflict(model, i, chosen[nearest]);
    };
    for (const std::vector<int>& sheet : sheets)
    {
        const std::vector<int> probes = select(sheet, rows, shareFor(SMALL_SAMPLE, sheet, rows));
        int against = 0;
        for (const int i : probes)
            against += conflictsAt(i, kept, others.span()) ||
                       conflictsAt(i, swapped(kept), swapped(others.span()));
        if (against > MAX_CONFLICTS * static_cast<double>(probes.size()))
            continue;
        pieces.insert(pieces.end(), sheet.begin(), sheet.end());
        for (const int i : select(sheet, rows, static_cast<double>(LARGE_SAMPLE) / kept.size))
            chosen.push_back(i);
        others = Pairs(kept, chosen);
    }
    return pieces;
}

//! A view is learnt from about this many matches at most. More would add little.
const int MAX_SAMPLE = 16384;

//! The matches from which one piece is learnt, and what their former pieces said of them.
struct TrainingSet
{
    Pairs matches;
    std::vector<float> weights;
    float noise2;
};

TrainingSet gatherTrainingSet(const Model& model, const std::vector<int>& pieces, const Rows& rows)
{
    const double share = shareFor(MAX_SAMPLE, pieces, rows);
    TrainingSet training = {Pairs(model.kept.span(), select(pieces, rows, share)), {}, 0};
    Errors errors;
    for (const int piece : pieces)
    {
        const Pairs own(model.kept.span(), select({piece}, rows, share));
        if (own.size() == 0)
            continue;
        errors.measure(model.pieces[piece].forward, own.span());
        const float noise2 = noise2Of(errors.error2.data(), own.size());
        for (int k = 0; k < own.size(); ++k)
            training.weights.push_back(robustWeight(errors.error2[k], noise2));
        training.noise2 +=
            noise2 * static_cast<float>(own.size()) / static_cast<float>(training.matches.size());
    }
    return training;
}

//! One piece in place of several. Its backward view is learnt when it is first needed.
Piece mergePieces(const Model& model, const std::vector<int>& pieces, const Rows& rows)
{
    const auto fewer = [&](int a, int b) { return rows[a].size() < rows[b].size(); };
    Piece merged = model.pieces[*std::max_element(pieces.begin(), pieces.end(), fewer)];
    merged.significance = 0;
    for (const int piece : pieces)
    {
        merged.significance += model.pieces[piece].significance;
        merged.rough = merged.rough || model.pieces[piece].rough;
    }
    const auto training =
        std::make_shared<const TrainingSet>(gatherTrainingSet(model, pieces, rows));
    const Piece former = merged;
    if (training->matches.size() < MIN_MATCHES ||
        !learnFineView(training->matches.span(), training->weights, training->noise2, model.frame1,
                       merged.forward))
        return merged;

    const Point2f middle(merged.forward.anchors.x()[0], merged.forward.anchors.y()[0]);
    const Matx33f homography = merged.forward.homography;
    const Tolerance tolerance = merged.backwardTolerance();
    const Frame frame = model.frame2;
    merged.setBackward(tolerance, [=] {
        View view;
        view.homography = invertHomography(homography, middle);
        view.tolerance = tolerance;
        const float noise2 = training->noise2 / squaredScaleAt(homography, middle);
        return learnFineView(swapped(training->matches.span()), training->weights, noise2, frame,
                             view)
                   ? view
                   : former.backward();
    });
    return merged;
}

Rows piecesOfSheets(const Model& model)
{
    Rows sheets(model.sheets);
    for (size_t p = 0; p < model.pieces.size(); ++p)
        sheets[model.pieces[p].sheet - 1].push_back(static_cast<int>(p));
    return sheets;
}

//! The filter's coarse views can part the rim of a curved surface from the rest. A sheet that the
//! finer map of sheet 1 predicts shares that map, so that no tear runs between them.
void joinContinuations(const Model& model, const Rows& sheets, const Rows& rows,
                       std::vector<Piece>& merged)
{
    if (merged.size() < 2 || merged[0].rough)
        return;
    const View& first = merged[0].forward;
    const auto misfit2Of = [&](const std::vector<int>& sheet) {
        const Pairs own(model.kept.span(), select(sheet, rows, 1));
        Errors errors;
        errors.measure(first, own.span());
        return own.size() == 0 ? HUGE_VALF : noise2Of(errors.error2.data(), own.size());
    };
    // A map that misses its own matches must not take in others on the same terms.
    const float noise2 = std::min(misfit2Of(sheets[0]), first.tolerance.noise2);
    std::vector<int> joined(1, 0), pieces = sheets[0];
    for (size_t sheet = 1; sheet < sheets.size(); ++sheet)
        if (misfit2Of(sheets[sheet]) < square(TAIL_DEVIATIONS) * noise2)
        {
            joined.push_back(static_cast<int>(sheet));
            pieces.insert(pieces.end(), sheets[sheet].begin(), sheets[sheet].end());
        }
    if (joined.size() == 1)
        return;
    Piece whole = mergePieces(model, pieces, rows);
    for (const int sheet : joined)
    {
        whole.sheet = merged[sheet].sheet;
        whole.significance = merged[sheet].significance;
        merged[sheet] = whole;
    }
}

} // namespace

Model refineSheets(Model model)
{
    model.seamless.reset();
    const Rows sheets = piecesOfSheets(model);
    const Rows rows = membersOfPieces(model);
    std::vector<Piece> merged(sheets.size());
    const auto mergeSheet = [&](const Range&, int sheet) {
        merged[sheet] = mergePieces(model, sheets[sheet], rows);
    };
    forEachBlock(model.sheets, mergeSheet, {1, 2});
    joinContinuations(model, sheets, rows, merged);
    for (int& piece : model.keptPiece)
        piece = model.pieces[piece].sheet - 1;
    model.pieces = std::move(merged);
    return model;
}

Model refineSeamlessly(Model model)
{
    if (model.pieces.empty())
        return model;
    const Rows rows = rowsOfPieces(model);
    const std::vector<int> pieces = chooseSeamlessPieces(model, piecesOfSheets(model), rows);
    Piece seamless = mergePieces(model, pieces, rows);
    seamless.sheet = 1;
    model.seamless = std::make_shared<const Piece>(std::move(seamless));
    return model;
}

} // namespace svmcv
} // namespace cv
