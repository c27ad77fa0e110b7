// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "guided_search.hpp"

#include "../base/box.hpp"
#include "../base/tolerance.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A window holds a few features. This bounds the work where all are on one spot.
const int MAX_TARGETS = 64;

//! A window reaches no further than this many times the scale of the view's error. The filter's
//! tolerance may be wider, but it judges matches that had the whole image to go wrong in.
const float WINDOW_SCALES = 5;

//! In working units. Large keypoints stray by the first even from an exact view, and beyond the
//! second a view predicts too little to guide.
const float MIN_WINDOW = 2.5f;
const float MAX_WINDOW = 14;

//! A match's support is the rarity of its cost, less a penalty that grows with its squared error.
//! That is so many nats at the window's edge, or at this error in working units if the window is
//! wider: a coarse view vouches for less.
const float TRUSTED_ERROR = 8;
const float EDGE_PENALTY = 2;

//! The supports below hold for windows of up to so many features.
const int FREE_TARGETS = 6;

//! With this support, in nats, the descriptors alone carry a match.
const float SURE_SUPPORT = 6;

//! Where the view holds, the feature at the predicted place is likely the partner. So each sure
//! match among so many features to either side lowers the support needed, down to the least.
const int NEIGHBOURS = 8;
const float SUPPORT_PER_NEIGHBOUR = 0.5f;
const float LEAST_SUPPORT = 3.5f;

Box toCaller(const Box& box, const Frame& frame)
{
    const Point2f low = frame.toCaller(box.left, box.top);
    const Point2f high = frame.toCaller(box.right, box.bottom);
    return {low.x, low.y, high.x, high.y};
}

//! Not positive where the view has no evidence.
float squaredWindow(const Tolerance& tolerance, float t)
{
    const float radius2 =
        std::min(squaredRadius(tolerance, t),
                 square(WINDOW_SCALES) * (tolerance.noise2 + tolerance.drift2 * t));
    return radius2 > 0 ? std::min(std::max(radius2, square(MIN_WINDOW)), square(MAX_WINDOW)) : 0;
}

} // namespace

void GuidedSearch::follow(int piece, double threshold, std::vector<Link>& links)
{
    const View& view = model_.pieces[piece].forward;
    predict(view);
    // The margin keeps rounding from taking a residual over the threshold.
    const double unit = model_.frame2.unit;
    const double limit2 = threshold > 0 ? square(threshold / unit) * (1 - 1e-5) : DBL_MAX;
    const float amongAnchors2 = squaredWindow(view.tolerance, 0);

    const int count = static_cast<int>(sources_.size());
    std::vector<Candidate> candidates(count);
    std::vector<int> sureBefore(count + 1);
    for (int k = 0; k < count; ++k)
    {
        const float t = distance2_[k] / view.tolerance.spacing2 - CELL_REACH2;
        const float radius2 = t > 0 ? squaredWindow(view.tolerance, t) : amongAnchors2;
        if (radius2 > 0)
            candidates[k] = bestNear(sources_[k], Point2f(u_[k], v_[k]),
                                     static_cast<float>(std::min<double>(radius2, limit2)));
        sureBefore[k + 1] = sureBefore[k] + (candidates[k].support > SURE_SUPPORT);
    }
    for (int k = 0; k < count; ++k)
    {
        const int sure = sureBefore[std::min(k + NEIGHBOURS + 1, count)] -
                         sureBefore[std::max(k - NEIGHBOURS, 0)];
        const Candidate& best = candidates[k];
        if (best.support > std::max(SURE_SUPPORT - SUPPORT_PER_NEIGHBOUR * static_cast<float>(sure),
                                    LEAST_SUPPORT))
            links.push_back({{{sources_[k], best.target}},
                             best.cost,
                             piece,
                             static_cast<float>(std::sqrt(best.error2) * unit)});
    }
}

void GuidedSearch::predict(const View& view)
{
    const int count =
        first_.findInBox(toCaller(reachOf(view).box, model_.frame1), INT_MAX, sources_);
    sources_.resize(count);
    points_.resize(count);
    for (int k = 0; k < count; ++k)
    {
        const Point2f point = model_.frame1.toWorking(first_.point(sources_[k]));
        points_.set(k, point.x, point.y, 0, 0);
    }
    kernels().predict(view.span(), points_.x(), points_.y(), count, roomFor(u_, count),
                      roomFor(v_, count), roomFor(distance2_, count));
}

GuidedSearch::Candidate GuidedSearch::bestNear(int source, const Point2f& place, float radius2)
{
    const Box window = inflated({place.x, place.y, place.x, place.y}, std::sqrt(radius2));
    const int count = second_.findInBox(toCaller(window, model_.frame2), MAX_TARGETS, targets_);
    Candidate best;
    int tried = 0;
    for (int k = 0; k < count; ++k)
    {
        const int target = targets_[k];
        const Point2f error = model_.frame2.toWorking(second_.point(target)) - place;
        if (!(error.dot(error) <= radius2))
            continue;
        ++tried;
        const float cost = first_.cost(first_.descriptor(source), second_.descriptor(target));
        // Being the nearest descriptor of a blind search is proof enough within a trusted error.
        float rarity = blind_.rarity(source, target, cost);
        if (blind_.nearest(0, source).feature() == target)
            rarity = std::max(rarity, SURE_SUPPORT + EDGE_PENALTY);
        const float support =
            rarity - EDGE_PENALTY * error.dot(error) / std::min(radius2, square(TRUSTED_ERROR));
        if (support > best.support)
        {
            best.cost = cost;
            best.target = target;
            best.support = support;
            best.error2 = error.dot(error);
        }
    }
    // The more are tried, the likelier one is close by chance.
    if (tried > FREE_TARGETS)
        best.support -= std::log(static_cast<float>(tried) / static_cast<float>(FREE_TARGETS));
    return best;
}

} // namespace svmcv
} // namespace cv
