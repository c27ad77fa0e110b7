// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "local_affine.hpp"

#include "../base/homography.hpp"
#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! About this many matches stand for the sheets. Each costs a pass over all matches.
const float PREDICTORS = 24;

//! The usual parallax between two points of a scene, as a share of their distance. Beyond 1 they
//! would change places between the images.
const float PARALLAX = 0.8f;

//! In working units: depth may jump even between points that are closer than this.
const float CORE = 25;

//! A view that scales by more than this is being read beyond its horizon.
const float MAX_SCALE = 100;

//! Squared Mahalanobis distances: the ellipse inside a piece, and the edge of its surroundings.
const float INSIDE = 3;
const float AROUND = 15;

//! The same, at the corners of an evenly filled rectangle.
const float STRAY = 6;

//! The share of the matches behind an opaque piece that seem to be inside it all the same.
const float SHOW_THROUGH = 0.05f;

//! In log odds. Keypoints come in clumps, so a gap among them proves only so much.
const float MAX_OCCLUSION = 3;

//! The mean and the inverse covariance of points. At first it holds the whole plane.
struct Ellipse
{
    Point2f centre;
    Matx22f metric;

    float distance2(float x, float y) const
    {
        const float dx = x - centre.x, dy = y - centre.y;
        return dx * (metric(0, 0) * dx + 2 * metric(0, 1) * dy) + metric(1, 1) * dy * dy;
    }

    //! That of the points which are not strays from this one.
    Ellipse refitted(const float* x, const float* y, int size) const
    {
        Matx33d sums = Matx33d::zeros();
        for (int i = 0; i < size; ++i)
            if (distance2(x[i], y[i]) < STRAY)
                sums += Vec3d(x[i], y[i], 1) * Matx13d(x[i], y[i], 1);
        sums *= 1 / std::max(sums(2, 2), 1.0);
        const Vec2d mean(sums(0, 2), sums(1, 2));
        const Matx22d covariance = sums.get_minor<2, 2>(0, 0) - mean * mean.t() + Matx22d::eye();
        return {Point2f(Point2d(mean)), covariance.inv()};
    }
};

//! The log odds that the points from `first` to `end` hide what is behind them: from how many of
//! the points before them show among them, and how many around them.
float logOddsOfOcclusion(const float* x, const float* y, const float* weight, int first, int end)
{
    // A stray member far from the rest would stretch the ellipse over what lies beside them.
    const Ellipse ellipse = Ellipse()
                                .refitted(x + first, y + first, end - first)
                                .refitted(x + first, y + first, end - first);
    const int steps = 16; // Sums of integers vectorise.
    int inside = 0, around = 0;
    for (int i = 0; i < first; ++i)
    {
        const float distance2 = ellipse.distance2(x[i], y[i]);
        const int amount = static_cast<int>(weight[i] * steps);
        inside += distance2 < INSIDE ? amount : 0;
        around += distance2 < AROUND ? amount : 0;
    }
    // The count inside is Poisson's, with or without the occlusion.
    const float expected = static_cast<float>(around) / steps * INSIDE / AROUND;
    return (1 - SHOW_THROUGH) * expected +
           static_cast<float>(inside) / steps * std::log(SHOW_THROUGH);
}

//! Sorts the members by piece, the strongest first, and returns where each piece's run ends.
std::vector<int> sortByPiece(const Verdict& sheets, std::vector<int>& members)
{
    std::vector<int> order(sheets.pieces.size()), next(order.size()), ends, sorted(members.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
        return sheets.pieces[a].significance > sheets.pieces[b].significance;
    });
    for (const int i : members)
        ++next[sheets.owner[i]];
    int end = 0;
    for (const int piece : order)
        if (const int size = next[piece])
        {
            next[piece] = end;
            ends.push_back(end += size);
        }
    for (const int i : members)
        sorted[next[sheets.owner[i]]++] = i;
    members.swap(sorted);
    return ends;
}

} // namespace

LocalAffinePredictors::LocalAffinePredictors(const PairSpan& pairs, const Verdict& sheets,
                                             std::vector<int> members)
    : piecePrior_(sheets.pieces.size(), 1.f)
{
    if (members.empty())
        return;
    const std::vector<int> ends = sortByPiece(sheets, members);
    Pairs all, chosen;
    all.gather(pairs, members.data(), ends.back());
    float roots = 0;
    for (size_t k = 0; k < ends.size(); ++k)
        roots += std::sqrt(static_cast<float>(ends[k] - (k ? ends[k - 1] : 0)));

    std::vector<float> priors(members.size(), 1.f);
    std::vector<int> indices;
    int first = 0;
    for (const int end : ends)
    {
        const int piece = sheets.owner[members[first]];
        const float size = static_cast<float>(end - first);
        const int count = std::min(cvCeil(PREDICTORS * std::sqrt(size) / roots), end - first);
        indices.resize(count);
        for (int k = 0; k < count; ++k)
            indices[k] = first + sampleIndex(k, count, end - first);
        chosen.gather(all.span(), indices.data(), count);
        if (first > 0)
        {
            // However odd its place, a piece counts as one match. One as large as the strongest is
            // as likely to be the true one.
            const float least = 1 / size + square(size / static_cast<float>(ends[0])) / 2;
            const float prior = clamped(agreementOf(chosen.span()), least, 1);
            const float occlusion =
                logOddsOfOcclusion(all.x(), all.y(), priors.data(), first, end) +
                logOddsOfOcclusion(all.u(), all.v(), priors.data(), first, end);
            const float belief =
                prior * std::exp(clamped(occlusion, -MAX_OCCLUSION, MAX_OCCLUSION));
            piecePrior_[piece] = belief / (belief + 1 - prior);
            std::fill(priors.begin() + first, priors.begin() + end, piecePrior_[piece]);
        }
        add(chosen.span(), sheets.pieces[piece].forward, piece,
            square(piecePrior_[piece]) * size / static_cast<float>(count));
        first = end;
    }
}

float LocalAffinePredictors::agreementOf(const PairSpan& pairs) const
{
    Predictions predictions;
    predict(pairs, predictions);
    const float* agreement = predictions.agreement.data();
    return std::accumulate(agreement, agreement + pairs.size, 0.f) / static_cast<float>(pairs.size);
}

void LocalAffinePredictors::add(const PairSpan& pairs, const View& view, int piece, float mass)
{
    for (int k = 0; k < pairs.size; ++k)
    {
        const Matx22f slope = jacobian(view.homography, Point2f(pairs.x[k], pairs.y[k]));
        predictors_.push_back({pairs.x[k],
                               pairs.y[k],
                               pairs.u[k],
                               pairs.v[k],
                               {slope.val[0], slope.val[1], slope.val[2], slope.val[3]},
                               mass,
                               clamped(std::sqrt(2 / slope.dot(slope)), 1 / MAX_SCALE, MAX_SCALE)});
        pieces_.push_back(piece);
    }
}

void LocalAffinePredictors::forgetDropped(const std::vector<Piece>& pieces)
{
    size_t count = 0;
    for (size_t k = 0; k < predictors_.size(); ++k)
        if (pieces[pieces_[k]].sheet > 0)
        {
            predictors_[count] = predictors_[k];
            pieces_[count++] = pieces_[k];
        }
    predictors_.resize(count);
    pieces_.resize(count);
}

void LocalAffinePredictors::predict(const PairSpan& pairs, Predictions& predictions) const
{
    const PredictorSpan span = {predictors_.data(), static_cast<int>(predictors_.size()), CORE,
                                PARALLAX};
    kernels().geometry->predictTargets(pairs, span, roomFor(predictions.density, pairs.size),
                                       roomFor(predictions.agreement, pairs.size),
                                       roomFor(predictions.piece, pairs.size));
    for (int i = 0; i < pairs.size; ++i)
        predictions.piece[i] = pieces_[predictions.piece[i]];
}

} // namespace svmcv
} // namespace cv
