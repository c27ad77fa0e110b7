// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "refinement.hpp"

#include "../base/detail.hpp"
#include "../base/homography.hpp"
#include "../base/parallel.hpp"
#include "../base/robust.hpp"
#include "../base/sampling.hpp"
#include "folds.hpp"
#include "smooth_view.hpp"
#include "territory.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The sample size of the stronger sheets in the test for conflicts.
const double MAX_CHOSEN = 4096;

//! Two matches conflict if their motions differ by this many times their distance, plus a
//! detector's error.
const double MAX_SLIP = 2;

//! Nearly all matches of a copy conflict, but only those at the rim of an object before a wall.
const double MAX_CONFLICTS = 0.75;

//! Matches of several pieces, each with its piece.
struct Selection
{
    Pairs matches;
    std::vector<int> pieces;
};

//! An even sample of this share of the matches of some pieces, piece after piece.
Selection select(const std::vector<int>& pieces, const std::vector<Pairs>& matches, double share)
{
    Selection selection;
    for (const int piece : pieces)
        selection.pieces.insert(selection.pieces.end(),
                                cvCeil(matches[piece].size() * std::min(share, 1.0)), piece);
    selection.matches.resize(static_cast<int>(selection.pieces.size()));
    int k = 0;
    for (const int piece : pieces)
    {
        const PairSpan all = matches[piece].span();
        for (const int i : evenSample(all.size, cvCeil(all.size * std::min(share, 1.0))))
            selection.matches.set(k++, all.x[i], all.y[i], all.u[i], all.v[i]);
    }
    return selection;
}

//! The share of the pieces' matches that makes about `count` of them.
double shareFor(double count, const std::vector<int>& pieces, const std::vector<Pairs>& matches)
{
    double total = 0;
    for (const int piece : pieces)
        total += matches[piece].size();
    return count / std::max(total, 1.0);
}

//! Whether a match and its neighbour `j` differ in their motion by much more than they are apart.
//! No map could join them without a fold or a tear.
bool conflicts(const Model& model, const PairSpan& own, int i, const Selection& others, int j)
{
    if (j < 0)
        return false;
    const PairSpan other = others.matches.span();
    const Matx22f slope = jacobian(model.pieces[others.pieces[j]].forward.homography,
                                   Point2f(other.x[j], other.y[j]));
    const Vec2f expected = slope * Vec2f(own.x[i] - other.x[j], own.y[i] - other.y[j]),
                found(own.u[i] - other.u[j], own.v[i] - other.v[j]);
    return norm(found - expected) >
           MAX_SLIP * std::min(norm(found), norm(expected)) + DETECTOR_ERROR;
}

//! The pieces of sheet 1, and of each further sheet that fits in with the stronger ones that do. A
//! copy or a second layer does not: it takes their places in one image to other places in the
//! other. `sheets` lists the pieces of each sheet, and `matches` the matches of each piece.
std::vector<int> chooseSeamlessPieces(const Model& model,
                                      const std::vector<std::vector<int>>& sheets,
                                      const std::vector<Pairs>& matches)
{
    std::vector<int> pieces;
    // It has room for all sheets, and holds those that were chosen so far.
    const double share = MAX_CHOSEN / model.kept.size();
    Selection chosen;
    chosen.matches.resize(cvCeil(MAX_CHOSEN) + static_cast<int>(matches.size()) + 1);
    for (const std::vector<int>& sheet : sheets)
    {
        const Selection probes = select(sheet, matches, shareFor(SMALL_SAMPLE, sheet, matches));
        const PairSpan own = probes.matches.span(),
                       others =
                           slice(chosen.matches.span(), 0, static_cast<int>(chosen.pieces.size()));
        int against = 0;
        for (int i = 0; i < own.size; ++i)
            against +=
                conflicts(model, own, i, chosen, nearestSource(others, own.x[i], own.y[i])) ||
                conflicts(model, own, i, chosen,
                          nearestSource(swapped(others), own.u[i], own.v[i]));
        if (against > MAX_CONFLICTS * own.size)
            continue;
        pieces.insert(pieces.end(), sheet.begin(), sheet.end());
        const Selection more = select(sheet, matches, share);
        const PairSpan added = more.matches.span();
        for (int i = 0; i < added.size; ++i)
            chosen.matches.set(others.size + i, added.x[i], added.y[i], added.u[i], added.v[i]);
        chosen.pieces.insert(chosen.pieces.end(), more.pieces.begin(), more.pieces.end());
    }
    return pieces;
}

//! A view is learnt from about this many matches at most. More would add little.
const int MAX_SAMPLE = 16384;

//! A map errs by up to this many times the noise just beyond its matches.
const float CONTINUATION_NOISE = 6;

//! The matches from which one piece is learnt, and what their former pieces said of them.
struct TrainingSet
{
    Pairs matches;
    std::vector<float> weights;
    float noise2;
};

TrainingSet gatherTrainingSet(const Model& model, const std::vector<int>& pieces,
                              const std::vector<Pairs>& matches)
{
    Selection sample = select(pieces, matches, shareFor(MAX_SAMPLE, pieces, matches));
    TrainingSet training = {std::move(sample.matches), {}, 0};
    const int size = training.matches.size();
    Errors errors;
    for (int first = 0, count = 0; first < size; first += count)
    {
        const int piece = sample.pieces[first];
        for (count = 1; first + count < size && sample.pieces[first + count] == piece;)
            ++count;
        errors.measure(model.pieces[piece].forward, slice(training.matches.span(), first, count));
        const float noise2 = noise2Of(errors.error2.data(), count);
        for (int k = 0; k < count; ++k)
            training.weights.push_back(robustWeight(errors.error2[k], noise2));
        training.noise2 += noise2 * static_cast<float>(count) / static_cast<float>(size);
    }
    return training;
}

bool learnView(const PairSpan& matches, const std::vector<float>& weights, float noise2,
               const Frame& frame, View& view)
{
    SmoothViewLearner learner(frame);
    if (!learner.learn(matches, weights, noise2, view))
        return false;
    Mesh mesh = learnDetail(matches, view, {learner.spacing(), 0, false});
    if (!mesh.offsets.empty())
        unfold(view, mesh);
    addMesh(std::move(mesh), view);
    return true;
}

//! Whether a learnt view fits its matches clearly worse than their noise allows, and than the view
//! that it would replace, unless that folds. `former` is called only if needed, as it may train.
template <typename Former>
bool isSetback(const View& view, const PairSpan& matches, const std::vector<float>& weights,
               Former former)
{
    const double bar = misfitOf(view, matches, weights) / CLEARLY_WORSE;
    return bar > view.tolerance.noise2 && bar > misfitOf(former(), matches, weights) &&
           !folds(former());
}

//! One piece in place of several. Its backward view is learnt when it is first needed.
Piece mergePieces(const Model& model, const std::vector<int>& pieces,
                  const std::vector<Pairs>& matches)
{
    const auto fewer = [&](int a, int b) { return matches[a].size() < matches[b].size(); };
    Piece merged = model.pieces[*std::max_element(pieces.begin(), pieces.end(), fewer)];
    merged.significance = 0;
    for (const int piece : pieces)
    {
        merged.significance += model.pieces[piece].significance;
        merged.rough = merged.rough || model.pieces[piece].rough;
    }
    const auto training =
        std::make_shared<const TrainingSet>(gatherTrainingSet(model, pieces, matches));
    const Piece former = merged;
    if (training->matches.size() < MIN_MATCHES ||
        !learnView(training->matches.span(), training->weights, training->noise2, model.frame1,
                   merged.forward))
        return merged;
    if (isSetback(merged.forward, training->matches.span(), training->weights,
                  [&] { return former.forward; }))
        merged.forward = former.forward;

    const Point2f middle(merged.forward.anchors.x()[0], merged.forward.anchors.y()[0]);
    const Matx33f homography = merged.forward.homography;
    const Tolerance tolerance = merged.backwardTolerance();
    const Frame frame = model.frame2;
    merged.setBackward(tolerance, [=] {
        View view;
        view.homography = invertHomography(homography, middle);
        view.tolerance = tolerance;
        const PairSpan back = swapped(training->matches.span());
        const bool learnt =
            learnView(back, training->weights,
                      training->noise2 / squaredScaleAt(homography, middle), frame, view) &&
            !isSetback(view, back, training->weights, [&] { return former.backward(); });
        return learnt ? view : former.backward();
    });
    return merged;
}

std::vector<std::vector<int>> piecesOfSheets(const Model& model)
{
    std::vector<std::vector<int>> sheets(model.sheets);
    for (size_t p = 0; p < model.pieces.size(); ++p)
        sheets[model.pieces[p].sheet - 1].push_back(static_cast<int>(p));
    return sheets;
}

//! The variance of the errors of some pieces' matches under a view, or infinity without a match.
float noise2Under(const View& view, const std::vector<int>& pieces,
                  const std::vector<Pairs>& matches)
{
    const Selection all = select(pieces, matches, 1);
    Errors errors;
    errors.measure(view, all.matches.span());
    return all.pieces.empty() ? HUGE_VALF : noise2Of(errors.error2.data(), all.matches.size());
}

//! The filter's coarse views can part the rim of a curved surface from the rest. A sheet that the
//! finer map of sheet 1 predicts shares that map, so that no tear runs between them.
void joinContinuations(const Model& model, const std::vector<std::vector<int>>& sheets,
                       const std::vector<Pairs>& matches, std::vector<Piece>& merged)
{
    if (merged.size() < 2 || merged[0].rough)
        return;
    const View& first = merged[0].forward;
    // A map that misses its own matches must not take in others on the same terms.
    const float noise2 = std::min(noise2Under(first, sheets[0], matches), first.tolerance.noise2);
    std::vector<int> joined(1, 0), pieces = sheets[0];
    for (size_t sheet = 1; sheet < sheets.size(); ++sheet)
        if (noise2Under(first, sheets[sheet], matches) < square(CONTINUATION_NOISE) * noise2)
        {
            joined.push_back(static_cast<int>(sheet));
            pieces.insert(pieces.end(), sheets[sheet].begin(), sheets[sheet].end());
        }
    if (joined.size() == 1)
        return;
    Piece whole = mergePieces(model, pieces, matches);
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
    const std::vector<std::vector<int>> sheets = piecesOfSheets(model);
    std::vector<Pairs> matches = matchesOfPieces(model);
    // A rough view is no judge of its matches.
    for (size_t p = 0; p < matches.size(); ++p)
        if (!model.pieces[p].rough)
            matches[p] = supportOf(model, model.pieces[p], std::move(matches[p])).members;

    std::vector<Piece> merged(sheets.size());
    const auto mergeSheet = [&](const Range&, int sheet) {
        merged[sheet] = mergePieces(model, sheets[sheet], matches);
    };
    forEachBlock(model.sheets, mergeSheet, {1, 2});
    joinContinuations(model, sheets, matches, merged);
    for (int& piece : model.keptPiece)
        piece = model.pieces[piece].sheet - 1;
    model.pieces = std::move(merged);
    return model;
}

Model refineSeamlessly(Model model)
{
    if (model.pieces.empty())
        return model;
    const std::vector<Pairs> matches = matchesOfPieces(model);
    const std::vector<int> pieces = chooseSeamlessPieces(model, piecesOfSheets(model), matches);
    Piece seamless = mergePieces(model, pieces, matches);
    seamless.sheet = 1;
    model.seamless = std::make_shared<const Piece>(std::move(seamless));
    return model;
}

} // namespace svmcv
} // namespace cv
