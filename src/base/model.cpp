// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "model.hpp"

namespace cv {
namespace svmcv {

void keepUsedPieces(std::vector<Piece>& pieces, Model& model)
{
    std::vector<int> pieceNumber(pieces.size()), sheetNumber(pieces.size() + 1);
    size_t unseen = pieces.size();
    for (size_t k = 0; k < model.keptPiece.size() && unseen > 0; ++k)
    {
        unseen -= 1 - pieceNumber[model.keptPiece[k]];
        pieceNumber[model.keptPiece[k]] = 1;
    }
    for (size_t p = 0; p < pieces.size(); ++p)
        sheetNumber[pieces[p].sheet] |= pieceNumber[p];
    std::partial_sum(sheetNumber.begin(), sheetNumber.end(), sheetNumber.begin());
    model.sheets = sheetNumber.back();
    for (size_t p = 0; p < pieces.size(); ++p)
        if (pieceNumber[p])
        {
            pieceNumber[p] = static_cast<int>(model.pieces.size());
            pieces[p].sheet = sheetNumber[pieces[p].sheet];
            model.pieces.push_back(std::move(pieces[p]));
        }
    if (model.pieces.size() < pieces.size())
        for (int& piece : model.keptPiece)
            piece = pieceNumber[piece];
}

} // namespace svmcv
} // namespace cv
