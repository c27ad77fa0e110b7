// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "residuals.hpp"

#include "box.hpp"
#include "groups.hpp"
#include "mesh.hpp"
#include "parallel.hpp"

namespace cv {
namespace svmcv {
namespace {

//! With more pieces than this, it pays to sort the matches into a tree.
const size_t MANY_PIECES = 256;

//! A tree holds up to so many matches, and a leaf so many: a few vectors.
const int TREE_SIZE = 64 * BLOCK_SIZE, LEAF_SIZE = 256;

//! A box is judged only where a homography's denominator is at least this: the kernels hold it at a
//! little less. Rounding then moves a prediction by under the second, as a share of its size.
const float LEAST_DENOMINATOR = 0.03f, ROUNDING = 1e-4f;

//! The furthest that a view can stray from its homography, since no basis function exceeds 1.
float largestBend(const View& view)
{
    const PairSpan anchors = view.anchors.span();
    double sum = norm(view.bias);
    for (int i = 0; i < anchors.size; ++i)
        sum += norm(Point2f(anchors.u[i], anchors.v[i]));
    return static_cast<float>(sum + (view.mesh ? 2 * norm(view.mesh->offsets, NORM_INF) : 0));
}

//! A lower bound on the distance between a box of targets and the image of a box of sources.
float leastDistance(const Matx33f& h, const Box& sources, const Box& targets)
{
    const float x[] = {sources.left, sources.right, sources.left, sources.right};
    const float y[] = {sources.top, sources.top, sources.bottom, sources.bottom};
    float u[4], v[4], w[4];
    for (int i = 0; i < 4; ++i)
    {
        w[i] = h(2, 0) * x[i] + h(2, 1) * y[i] + h(2, 2);
        const float scale = 1 / std::max(w[i], LEAST_DENOMINATOR);
        u[i] = (h(0, 0) * x[i] + h(0, 1) * y[i] + h(0, 2)) * scale;
        v[i] = (h(1, 0) * x[i] + h(1, 1) * y[i] + h(1, 2)) * scale;
    }
    const auto least = [](const float* a) {
        return std::min(std::min(a[0], a[1]), std::min(a[2], a[3]));
    };
    const auto most = [](const float* a) {
        return std::max(std::max(a[0], a[1]), std::max(a[2], a[3]));
    };
    if (!(least(w) >= LEAST_DENOMINATOR))
        return 0;
    const Box image = {least(u), least(v), most(u), most(v)};
    const float across = std::max({image.left - targets.right, targets.left - image.right, 0.f});
    const float down = std::max({image.top - targets.bottom, targets.top - image.bottom, 0.f});
    return std::sqrt(square(across) + square(down)) -
           ROUNDING * (1 + std::max({-image.left, -image.top, image.right, image.bottom}));
}

//! A k-d tree on the four coordinates of the matches. A view skips each branch whose matches are
//! all nearer to another view already, so the results are those of trying every view on every
//! match.
class MatchTree
{
public:
    MatchTree(const PairSpan& pairs, int leafSize, const Frame& frame1, const Frame& frame2)
        : frames_{frame2, frame1}, order_(pairs.size)
    {
        for (std::vector<float>& least2 : least2_)
            least2.assign(pairs.size, HUGE_VALF);
        // Any units serve, but their ratio must be finite.
        ratio_ = clamped(static_cast<float>(std::min(frame1.unit / frame2.unit, 1e30)), 0, 1e30f);
        std::iota(order_.begin(), order_.end(), 0);
        split(pairs, Range(0, pairs.size), leafSize);
        sorted_.gather(pairs, order_.data(), pairs.size);
        for (size_t n = nodes_.size(); n-- > 0;)
        {
            Node& node = nodes_[n];
            const PairSpan own = slice(sorted_.span(), node.matches.start, node.matches.size());
            node.boxes[0] = kernels().bounds(own.x, own.y, own.size);
            node.boxes[1] = kernels().bounds(own.u, own.v, own.size);
        }
    }

    void offer(const View& view, bool backward)
    {
        descend({view, backward, nodes_.size() > 1 ? largestBend(view) : FLT_MAX}, 0);
    }

    void write(float* residuals) const
    {
        for (size_t k = 0; k < order_.size(); ++k)
            residuals[order_[k]] = std::min(residualOf(least2_[0][k], frames_[0]),
                                            residualOf(least2_[1][k], frames_[1]));
    }

private:
    struct Node
    {
        Range matches;
        int second;    //!< the first child follows its parent; a leaf has 0
        float largest; //!< of its matches' residuals so far, in units of image 2
        Box boxes[2];
    };

    struct Offer
    {
        const View& view;
        bool backward;
        float bend;
    };

    void split(const PairSpan& pairs, const Range& matches, int leafSize)
    {
        const size_t n = nodes_.size();
        nodes_.push_back({matches, 0, FLT_MAX, {}});
        if (matches.size() <= leafSize)
            return;
        int* order = order_.data();
        const int middle = static_cast<int>(
            cutInHalf(pairs, true, order + matches.start, order + matches.end) - order);
        split(pairs, Range(matches.start, middle), leafSize);
        nodes_[n].second = static_cast<int>(nodes_.size());
        split(pairs, Range(middle, matches.end), leafSize);
    }

    void descend(const Offer& offer, int n)
    {
        Node& node = nodes_[n];
        const float least = leastDistance(offer.view.homography, node.boxes[offer.backward],
                                          node.boxes[!offer.backward]) -
                            offer.bend;
        if (least * (offer.backward ? ratio_ : 1) > node.largest)
            return;
        if (node.second > 0)
        {
            descend(offer, n + 1);
            descend(offer, node.second);
            node.largest = std::max(nodes_[n + 1].largest, nodes_[node.second].largest);
            return;
        }
        const PairSpan own = slice(sorted_.span(), node.matches.start, node.matches.size());
        measureErrors(offer.view, offer.backward ? swapped(own) : own, errors_);
        float* least2 = &least2_[offer.backward][node.matches.start];
        float* scratch = errors_.error2.data();
        for (int i = 0; i < own.size; ++i)
            least2[i] = std::min(least2[i], scratch[i]);
        if (nodes_.size() == 1)
            return;
        const float *forward2 = &least2_[0][node.matches.start],
                    *backward2 = &least2_[1][node.matches.start];
        const float ratio2 = square(ratio_);
        for (int i = 0; i < own.size; ++i)
            scratch[i] = std::min(forward2[i], backward2[i] * ratio2);
        node.largest =
            std::sqrt(kernels().bounds(scratch, scratch, own.size).right) * (1 + ROUNDING);
    }

    const Frame frames_[2]; //!< of the targets of the forward views, and of the backward ones
    float ratio_;           //!< of the second's unit to the first's
    std::vector<Node> nodes_;
    std::vector<int> order_;
    Pairs sorted_;
    std::vector<float> least2_[2]; //!< the squared errors each way, in the order of the tree
    Errors errors_;
};

} // namespace

void measureResiduals(const PairSpan& pairs, const std::vector<Piece>& pieces, const Frame& frame1,
                      const Frame& frame2, float* residuals)
{
    const bool many = pieces.size() > MANY_PIECES;
    const int size = many ? TREE_SIZE : BLOCK_SIZE;
    const auto measure = [&](const Range& trees) {
        for (int start = trees.start * size; start < std::min(trees.end * size, pairs.size);
             start += size)
        {
            MatchTree tree(slice(pairs, start, std::min(size, pairs.size - start)),
                           many ? LEAF_SIZE : size, frame1, frame2);
            for (const Piece& piece : pieces)
            {
                tree.offer(piece.forward, false);
                tree.offer(piece.backward(), true);
            }
            tree.write(residuals + start);
        }
    };
    const Range trees(0, divUp(pairs.size, size));
    if (pairs.size < PARALLEL_SIZE)
        measure(trees);
    else
        parallel_for_(trees, measure);
}

} // namespace svmcv
} // namespace cv
