// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "derived_models.hpp"

#include "../geometry/answer.hpp"

namespace cv {
namespace svmcv {

Model invertModel(Model model)
{
    std::swap(model.frame1, model.frame2);
    for (Piece& piece : model.pieces)
    {
        View forward = piece.backward();
        piece.setBackward(std::move(piece.forward));
        piece.forward = std::move(forward);
    }
    Pairs& kept = model.kept;
    std::swap_ranges(kept.x(), kept.x() + kept.size(), kept.u());
    std::swap_ranges(kept.y(), kept.y() + kept.size(), kept.v());
    model.geometry = invertGeometry(std::move(model.geometry));
    return model;
}

Model extractSheet(const Model& model, int sheet)
{
    Model part;
    part.frame1 = model.frame1;
    part.frame2 = model.frame2;
    part.sheets = 1;
    part.threshold = model.threshold;
    part.inputSize = model.inputSize;
    part.geometry = model.geometry;

    std::vector<int> number(model.pieces.size(), -1), kept;
    for (size_t p = 0; p < model.pieces.size(); ++p)
        if (model.pieces[p].sheet == sheet)
        {
            number[p] = static_cast<int>(part.pieces.size());
            part.pieces.push_back(model.pieces[p]);
            part.pieces.back().sheet = 1;
        }
    for (int k = 0; k < model.kept.size(); ++k)
        if (number[model.keptPiece[k]] >= 0)
        {
            kept.push_back(k);
            part.keptRow.push_back(model.keptRow[k]);
            part.keptPiece.push_back(number[model.keptPiece[k]]);
        }
    part.kept.gather(model.kept.span(), kept.data(), static_cast<int>(kept.size()));
    return part;
}

} // namespace svmcv
} // namespace cv
