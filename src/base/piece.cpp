// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "piece.hpp"

#include <atomic>

namespace cv {
namespace svmcv {
namespace {

const View& identityView()
{
    static const View view;
    return view;
}

} // namespace

struct Piece::DeferredView
{
    View view;
    Tolerance tolerance;
    std::function<View()> learn;
    std::atomic<bool> trained;
    Mutex mutex;
};

const View& Piece::backward() const
{
    if (!backward_)
        return identityView();
    DeferredView& deferred = *backward_;
    if (!deferred.trained)
    {
        const AutoLock lock(deferred.mutex);
        if (!deferred.trained)
            deferred.view = deferred.learn();
        // The closure holds the training set, and a refined view's holds its predecessor.
        deferred.learn = nullptr;
        deferred.trained = true;
    }
    return deferred.view;
}

const Tolerance& Piece::backwardTolerance() const
{
    return backward_ ? backward_->tolerance : identityView().tolerance;
}

void Piece::setBackward(View view)
{
    setBackward(view.tolerance, nullptr);
    backward_->view = std::move(view);
    backward_->trained = true;
}

void Piece::setBackward(const Tolerance& tolerance, std::function<View()> learn)
{
    const auto deferred = std::make_shared<DeferredView>();
    deferred->tolerance = tolerance;
    deferred->learn = std::move(learn);
    deferred->trained = false;
    backward_ = deferred;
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
