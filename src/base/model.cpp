// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "model.hpp"

namespace cv {
namespace svmcv {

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

} // namespace svmcv
} // namespace cv
