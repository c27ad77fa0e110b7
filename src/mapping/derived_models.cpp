// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "derived_models.hpp"

#include "../base/parallel.hpp"
#include "../geometry/answer.hpp"
#include "refinement.hpp"

namespace cv {
namespace svmcv {

void measureResiduals(const PairSpan& pairs, const Model& model, float* residuals)
{
    if (model.geometry.binding)
        measureResiduals(pairs, model.geometry, model.frame1, model.frame2, residuals);
    else if (model.seamless)
        measureResiduals(pairs, std::vector<Piece>(1, *model.seamless), model.frame1, model.frame2,
                         residuals);
    else
        measureResiduals(pairs, model.pieces, model.frame1, model.frame2, residuals);
}

double thresholdOf(const Model& model)
{
    std::vector<float> residuals(model.kept.size() + 1);
    measureResiduals(model.kept.span(), model, residuals.data());
    return std::max<double>(model.threshold, *std::max_element(residuals.begin(), residuals.end()));
}

Model invertModel(Model model)
{
    model.geometry.covariance = poseCovarianceOf(model);
    std::swap(model.frame1, model.frame2);
    const auto inverted = [](const Piece& piece) {
        Piece inverse = piece;
        inverse.forward = piece.backward();
        inverse.setBackward(piece.forward);
        return inverse;
    };
    std::transform(model.pieces.begin(), model.pieces.end(), model.pieces.begin(), inverted);
    if (model.seamless)
        model.seamless = std::make_shared<const Piece>(inverted(*model.seamless));
    Pairs& kept = model.kept;
    std::swap_ranges(kept.x(), kept.x() + kept.size(), kept.u());
    std::swap_ranges(kept.y(), kept.y() + kept.size(), kept.v());
    model.geometry = invertGeometry(std::move(model.geometry));
    return model;
}

Model extractSheet(const Model& model, int sheet)
{
    Model part = model;
    part.threshold = model.thresholdGiven || model.geometry.binding ? model.threshold : 0;
    part.geometry.covariance = poseCovarianceOf(model);
    const std::vector<int> kept = listWhere(
        model.kept.size(), [&](int k) { return model.pieces[model.keptPiece[k]].sheet == sheet; });
    part.kept = Pairs(model.kept.span(), kept);
    part.keptRow.clear();
    part.keptPiece.clear();
    for (const int k : kept)
    {
        part.keptRow.push_back(model.keptRow[k]);
        part.keptPiece.push_back(model.keptPiece[k]);
    }
    std::vector<Piece> pieces = std::move(part.pieces);
    keepUsedPieces(pieces, part);
    return model.seamless ? refineSheets(std::move(part)) : part;
}

Model seamlessModel(const Model& model)
{
    Model whole = model;
    whole.pieces.assign(1, *model.seamless);
    whole.sheets = 1;
    std::fill(whole.keptPiece.begin(), whole.keptPiece.end(), 0);
    return whole;
}

} // namespace svmcv
} // namespace cv
