// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "piece.hpp"

namespace cv {
namespace svmcv {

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

} // namespace svmcv
} // namespace cv
