// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Lets the views decide on every match.

#include "../precomp.hpp"

#include "../base/homography.hpp"
#include "../base/parallel.hpp"
#include "stages.hpp"

namespace cv {
namespace svmcv {
namespace {

//! With more pieces than this, it pays to put each block in spatial order.
constexpr size_t MANY_PIECES = 32;

class Judge
{
public:
    Judge(const Matches& matches, double threshold) : matches_(matches), threshold_(threshold) {}

    //! Starts on the matches of the block whose owner is `vacant`.
    void open(const Range& block, const int* owner, int vacant, bool sorted)
    {
        int* open = roomFor(open_, block.size());
        int count = 0;
        for (int i = block.start; i < block.end; ++i)
        {
            open[count] = i;
            count += owner[i] == vacant;
        }
        block_ = slice(matches_.pairs.span(), block.start, count);
        if (count < block.size())
        {
            copy_.gather(matches_.pairs.span(), open, count);
            block_ = copy_.span();
        }
        sorted_ = sorted;
        if (sorted)
        {
            order_.sort(block_.x, block_.y, count, matches_.frame1.extent);
            int* near = roomFor(near_, count);
            for (int k = 0; k < count; ++k)
                near[k] = open[order_.index(k)];
            open_.swap(near_);
            copy_.gather(matches_.pairs.span(), near, count);
            block_ = copy_.span();
            runs_.build(block_);
        }
        std::fill_n(roomFor(bestMisfit_, count), count, FLT_MAX);
    }

    void offer(const Piece& piece, const Reach& reach, int number, int* owner)
    {
        int inBox = 0;
        int* near = roomFor(near_, block_.size);
        const float* homography = piece.forward.homography.val;
        int count = sorted_ ? runs_.select(block_, reach.box, homography, square(reach.radius),
                                           near, &inBox)
                            : kernels().selectNear(block_, reach.box, homography,
                                                   square(reach.radius), near, &inBox);
        for (int backward = 0; backward < 2 && count > 0; ++backward)
        {
            const View& view = backward ? piece.backward() : piece.forward;
            candidates_.gather(block_, near, count);
            errors_.measure(view, backward ? swapped(candidates_.span()) : candidates_.span(),
                            true);
            weigh(piece, view, near, count);
            if (threshold_ > 0)
                applyThreshold(view, backward ? matches_.frame1.unit : matches_.frame2.unit, count);

            // Pieces compete on their fit alone: they may differ on how dense wrong matches are.
            const float perChance = 1 / piece.forward.tolerance.chance;
            int refused = 0;
            roomFor(refused_, count);
            for (int k = 0; k < count; ++k)
            {
                const int i = near[refused] = near[k];
                const float odds = errors_.odds[k];
                refused_[refused] = k;
                refused += !(odds < 1);
                const float misfit = odds * perChance;
                const bool better = (odds < 1) & (misfit < bestMisfit_[i]);
                bestMisfit_[i] = better ? misfit : bestMisfit_[i];
                owner[open_[i]] = better ? number : owner[open_[i]];
            }
            // What the forward view accepts needs no second opinion.
            count = threshold_ > 0 || backward ? refused : keepBackwardCandidates(piece, refused);
        }
    }

private:
    //! Narrows the refused candidates to those that the backward view could accept, and returns
    //! their number. The two views invert each other, so its error is the forward one, carried
    //! back. Mostly none is left, and so that view need not be trained.
    int keepBackwardCandidates(const Piece& piece, int refused)
    {
        const Tolerance &forward = piece.forward.tolerance, &backward = piece.backwardTolerance();
        const float limit2 = squaredRadius(backward, 0);
        const PairSpan candidates = candidates_.span();
        int count = 0;
        for (int r = 0; r < refused; ++r)
        {
            const int k = refused_[r];
            if (errors_.distance2[k] > forward.spacing2)
                continue;
            const Matx22f slope =
                jacobian(piece.forward.homography, Point2f(candidates.x[k], candidates.y[k]));
            const Vec2f error = slope.inv() * Vec2f(errors_.u[k], errors_.v[k]);
            near_[count] = near_[r];
            count += error.dot(error) < limit2;
        }
        return count;
    }

    //! Sets the odds of the measured candidates, which are at these places in the block.
    void weigh(const Piece& piece, const View& view, const int* places, int count)
    {
        errors_.weigh(view.tolerance, count);
        for (int k = 0; k < count && !matches_.cues.empty(); ++k)
            errors_.odds[k] *= piece.keypointPrior.likelihoodRatio(matches_.cues[open_[places[k]]]);
        // An exact view accepts mere noise at any distance from its anchors.
        const float exact2 = square(NOISE_DEVIATIONS) * view.tolerance.noise2;
        for (int k = 0; k < count && piece.exact; ++k)
            errors_.odds[k] = std::min(errors_.odds[k], std::max(errors_.error2[k] / exact2, 0.5f));
    }

    //! Among the anchors the threshold alone decides. Beyond them, the odds must agree too.
    void applyThreshold(const View& view, double unit, int count)
    {
        const double limit2 = square(boundOf(threshold_, unit) / unit);
        for (int k = 0; k < count; ++k)
        {
            float& odds = errors_.odds[k];
            if (!(errors_.error2[k] <= limit2))
                odds = 1;
            else if (errors_.distance2[k] < view.tolerance.spacing2)
                odds = std::min(odds, 1 - FLT_EPSILON);
        }
    }

    const Matches& matches_;
    double threshold_;
    PairSpan block_ = {};
    Pairs copy_, candidates_;
    Array<int> open_, near_, refused_;
    Array<float> bestMisfit_;
    bool sorted_ = false;
    CurveOrder order_;
    RunBoxes runs_;
    Errors errors_;
};

} // namespace

void judgeMatches(const Matches& matches, const std::vector<Piece>& pieces, size_t firstPiece,
                  double threshold, int open, Array<int>& owner)
{
    if (firstPiece == pieces.size())
        return;
    std::vector<Reach> reaches;
    for (size_t p = firstPiece; p < pieces.size(); ++p)
    {
        Reach reach = reachOf(pieces[p].forward);
        if (pieces[p].exact)
            reach.box = inflated(reach.box, 1e6f);
        const double scale = std::sqrt(pieces[p].backwardTolerance().spacing2 /
                                       pieces[p].forward.tolerance.spacing2);
        reach.radius += static_cast<float>(std::min(
            threshold * std::max(1 / matches.frame2.unit, scale / matches.frame1.unit), 1e9));
        reaches.push_back(reach);
    }

    forEachRun(matches.pairs.size(), [&](const Range& run) {
        Judge judge(matches, threshold);
        for (int start = run.start; start < run.end; start += MATCH_BLOCKS.size)
        {
            judge.open(Range(start, std::min(start + MATCH_BLOCKS.size, run.end)), owner.data(),
                       open, reaches.size() > MANY_PIECES);
            for (size_t p = firstPiece; p < pieces.size(); ++p)
                judge.offer(pieces[p], reaches[p - firstPiece], static_cast<int>(p), owner.data());
        }
    });
}

} // namespace svmcv
} // namespace cv
