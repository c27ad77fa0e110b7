// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "guided_search.hpp"

#include "../base/assumptions.hpp"
#include "../base/homography.hpp"
#include "../base/tolerance.hpp"
#include "../geometry/answer.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A window's cells hold a few features. This bounds the work where all are on one spot.
constexpr int MAX_VISITED = 256;

//! The supports hold down to this mean spacing of image 2's features, in working units.
const float USUAL_SPACING = 8;

//! Where the prediction holds, the feature at the predicted place is likely the partner. So the
//! support needed falls to the least as the share of sure matches nearby rises to this.
const float LEAST_SUPPORT = 0.5f;
const float CONVINCING_SHARE = 0.3f;

//! Where the descriptors are clear, a poor one is no partner wherever it lies. So a guided link's
//! distance is at most this many times this quantile of the blind ones, each per its shortlist's
//! last.
const float MAX_DISTANCE_RATIO = 1.6f;
const double COST_QUANTILE = 0.9;

//! Nearby means in 3 x 3 regions, each of this many features on average.
const int REGION_SIZE = 3;

//! Along an epipolar line, a window's radius grows with the distance from the link that guides.
//! Beyond this radius, in working units, the link says too little.
const float MAX_EPIPOLAR_WINDOW = 30;

//! The scale of the error there, per radius.
const float EPIPOLAR_SCALE = 0.7f;

//! Few features obey a fundamental matrix by chance, so one on its epipolar line gains the first,
//! in nats. A residual as large as the threshold costs the second.
const float EPIPOLAR_BONUS = 1.5f;
const float RESIDUAL_PENALTY = 10;

float penaltyOf(float error2, float scale2, float crowding = 1)
{
    const float base = 1 + error2 / scale2;
    return std::log(crowding * base * base * base);
}

float squaredScale(const Tolerance& tolerance)
{
    return std::max(square(MIN_ERROR_SCALE), tolerance.noise2);
}

Box boxAround(Point2f centre, float radius)
{
    return inflated({centre.x, centre.y, centre.x, centre.y}, radius);
}

//! 0 outside the view's valid region. Large keypoints stray by SAME_POINT even from an exact view,
//! and beyond SAME_CORNER lie other features.
float squaredWindow(const Tolerance& tolerance, float t)
{
    const float radius2 = squaredRadius(tolerance, t);
    return radius2 > 0 ? clamped(radius2, square(SAME_POINT), square(SAME_CORNER)) : 0;
}

float maxCostFactorOf(Element element, const Rarity& rarity, const std::vector<Link>& blind)
{
    std::vector<float> factors;
    factors.reserve(blind.size());
    for (const Link& link : blind)
        if (link.piece != NO_PIECE)
            factors.push_back((link.cost + FLT_MIN) / (rarity.lastCost(link.feature[0]) + FLT_MIN));
    const float high = quantile(factors.data(), static_cast<int>(factors.size()), COST_QUANTILE);
    const float ratio = element == ELEMENT_BIT ? MAX_DISTANCE_RATIO : square(MAX_DISTANCE_RATIO);
    return std::min(rarity.costFactor(LEAST_SUPPORT), ratio * high);
}

std::vector<Point2f> placesIn(const Frame& frame, const FeatureSet& set)
{
    std::vector<Point2f> places(set.size());
    for (const int i : set.usable)
        places[i] = frame.toWorking(set.keypoints.place(i));
    return places;
}

} // namespace

FeatureGrid::FeatureGrid(const std::vector<Point2f>& places, const std::vector<int>& listed,
                         Size2f extent)
    : grid_(Grid::around(extent, listed.size())),
      cells_(static_cast<int>(listed.size()), grid_.size(),
             [&](int k) { return grid_.cellOf(places[listed[k]]); })
{
    places_.reserve(listed.size());
    for (int& entry : cells_.order)
    {
        entry = listed[entry];
        places_.push_back(places[entry]);
    }
}

GuidedSearch::GuidedSearch(const FeaturePair& features, const Rarity& rarity, const Model& model,
                           const std::vector<Link>& blind, double threshold)
    : features_(features), rarity_(rarity), model_(model),
      maxCostFactor_(maxCostFactorOf(features.element(), rarity, blind)),
      maxRadius2_(FLT_MAX), places_{{placesIn(model.frame1, features[0]),
                                     placesIn(model.frame2, features[1])}},
      sources_(places_[0], features[0].usable, model.frame1.extent),
      targets_(places_[1], features[1].usable, model.frame2.extent),
      regions_(Grid::around(model.frame1.extent, features[0].usable.size() / REGION_SIZE)),
      population_(regions_.size())
{
    // The margin keeps rounding from taking a residual over the threshold.
    if (threshold > 0 && !model.geometry.binding)
        maxRadius2_ = static_cast<float>(
            square(std::min<double>(threshold / model.frame2.unit, SAME_CORNER)) * (1 - 1e-5));
    for (const int i : features[0].usable)
        ++population_[regions_.cellOf(place(0, i))];
}

Pairs GuidedSearch::pairsOf(const std::vector<Link>& links) const
{
    Pairs pairs;
    pairs.resize(static_cast<int>(links.size()));
    for (int k = 0; k < pairs.size(); ++k)
    {
        const Point2f p = place(0, links[k].feature[0]), q = place(1, links[k].feature[1]);
        pairs.set(k, p.x, p.y, q.x, q.y);
    }
    return pairs;
}

void GuidedSearch::weigh(int piece, std::vector<Link>& links) const
{
    Errors errors;
    errors.measure(model_.pieces[piece].forward, pairsOf(links).span());
    for (size_t k = 0; k < links.size(); ++k)
    {
        Link& link = links[k];
        link.error2 = model_.pieces[piece].rough ? 0 : errors.error2[k];
        link.support = rarity_.of(link.feature[0], link.cost) -
                       penaltyOf(link.error2, squaredScale(model_.pieces[piece].forward.tolerance));
    }
}

void GuidedSearch::followView(int piece, const std::vector<int>& settled,
                              std::vector<Link>& links) const
{
    const Box reach = reachOf(model_.pieces[piece].forward).box;
    const int sheet = model_.pieces[piece].sheet;
    std::vector<Window> windows;
    windows.reserve(features_[0].usable.size());
    sources_.forEachNear(reach, INT_MAX, [&](int source, Point2f) {
        if (settled[source] != sheet)
            windows.push_back({source, piece, Point2f(), 0, 0});
    });
    const int count = static_cast<int>(windows.size());
    std::vector<std::vector<Link>> candidates(divUp(count, FEATURE_BLOCKS.size));
    const auto searchBlock = [&](const Range& block, int number) {
        placeByView(piece, &windows[block.start], block.size());
        candidates[number] = search(&windows[block.start], block.size());
    };
    forEachBlock(count, searchBlock, FEATURE_BLOCKS);
    admit(candidates, links);
}

void GuidedSearch::placeByView(int piece, Window* windows, int count) const
{
    const View& view = model_.pieces[piece].forward;
    const int room = FEATURE_BLOCKS.size + PADDING;
    float x[room] = {}, y[room] = {}, u[room], v[room], distance2[room];
    for (int k = 0; k < count; ++k)
    {
        x[k] = place(0, windows[k].source).x;
        y[k] = place(0, windows[k].source).y;
    }
    view.predict({x, y, u, v, count}, u, v, distance2, true);
    const float amongAnchors2 = squaredWindow(view.tolerance, 0);
    for (int k = 0; k < count; ++k)
    {
        const float t = distance2[k] / view.tolerance.spacing2 - CELL_REACH2;
        windows[k].centre = Point2f(u[k], v[k]);
        windows[k].scale2 = squaredScale(view.tolerance);
        // A view that may drift further than a detector errs hits a window only by luck.
        const bool lost = view.tolerance.drift2 * t > square(DETECTOR_ERROR);
        windows[k].radius2 =
            lost ? 0
                 : std::min(t > 0 ? squaredWindow(view.tolerance, t) : amongAnchors2, maxRadius2_);
    }
}

void GuidedSearch::followEpipolarLines(const std::vector<uchar>& guiding,
                                       std::vector<Link>& links) const
{
    std::vector<int> linkOf(features_[0].size(), -1), linked, open;
    for (size_t k = 0; k < links.size(); ++k)
        linkOf[links[k].feature[0]] = static_cast<int>(k);
    for (const int i : features_[0].usable)
        (linkOf[i] < 0 ? open : linked).push_back(i);
    const FeatureGrid guides(places_[0], linked, model_.frame1.extent);

    const int count = static_cast<int>(open.size());
    std::vector<std::vector<Link>> candidates(divUp(count, FEATURE_BLOCKS.size));
    const auto searchBlock = [&](const Range& block, int number) {
        Window windows[FEATURE_BLOCKS.size];
        int used = 0;
        for (int k = block.start; k < block.end; ++k)
        {
            const Point2f from = place(0, open[k]);
            Neighbour nearest;
            guides.forEachNear(boxAround(from, guides.spacing()), MAX_VISITED,
                               [&](int i, Point2f at) {
                                   nearest.offer(Neighbour(i, (at - from).dot(at - from)));
                               });
            // The guide may be misplaced, and the surface bends in both images.
            const float radius = DETECTOR_ERROR + 2 * BENDING * std::sqrt(nearest.cost());
            if (!(radius < MAX_EPIPOLAR_WINDOW))
                continue;
            const Link& guide = links[linkOf[nearest.feature()]];
            if (!guiding[guide.piece])
                continue;
            const Matx33f& homography = model_.pieces[guide.piece].forward.homography;
            const Point2f step =
                project(homography, from) - project(homography, place(0, nearest.feature()));
            windows[used++] = {open[k], guide.piece, place(1, guide.feature[1]) + step,
                               square(radius), square(radius * EPIPOLAR_SCALE)};
        }
        candidates[number] = search(windows, used);
    };
    forEachBlock(count, searchBlock, FEATURE_BLOCKS);
    admit(candidates, links);
}

//! A link to each feature in each window.
std::vector<Link> GuidedSearch::listCandidates(const Window* windows, int count) const
{
    std::vector<Link> links;
    links.reserve(static_cast<size_t>(2) * count);
    for (const Window* window = windows; window != windows + count; ++window)
    {
        const Point2f centre = window->centre;
        const float radius2 = window->radius2;
        if (!(radius2 > 0))
            continue;
        int targets[MAX_VISITED], found = 0;
        float errors2[MAX_VISITED];
        const auto visit = [&](int target, Point2f at) {
            targets[found] = target;
            errors2[found] = (at - centre).dot(at - centre);
            found += errors2[found] <= radius2;
        };
        targets_.forEachNear(boxAround(centre, std::sqrt(radius2)), MAX_VISITED, visit);
        for (int k = 0; k < found; ++k)
            links.push_back(
                {{{window->source, targets[k]}}, 0, window->piece, NO_RATIO, 0, errors2[k]});
    }
    return links;
}

//! The links in the windows whose cost is low enough, with their supports.
std::vector<Link> GuidedSearch::search(const Window* windows, int count) const
{
    std::vector<Link> links = listCandidates(windows, count);
    if (model_.geometry.binding)
        keepInliers(links);

    const int tried = static_cast<int>(links.size());
    Array<const uchar*> first(tried), second(tried);
    Array<float> costs(tried);
    for (int k = 0; k < tried; ++k)
    {
        first[k] = features_.descriptor(0, links[k].feature[0]);
        second[k] = features_.descriptor(1, links[k].feature[1]);
    }
    features_.measureCosts(first.data(), second.data(), tried, costs.data());

    const float density = square(USUAL_SPACING / (targets_.spacing() * MIN_ERROR_SCALE));
    size_t kept = 0;
    for (int begin = 0, end = 0; begin < tried; begin = end, ++windows)
    {
        while (end < tried && links[end].feature[0] == windows->source)
            ++end;
        // The denser the features, the likelier one is close by chance.
        const float crowding = std::max(density * windows->scale2, 1.f);
        const float maxCost = maxCostFactor_ * rarity_.lastCost(windows->source);
        for (int k = begin; k < end; ++k)
            if (costs[k] <= maxCost)
            {
                Link& link = links[kept++] = links[k];
                link.cost = costs[k];
                link.support += rarity_.of(windows->source, costs[k]) -
                                penaltyOf(link.error2, windows->scale2, crowding);
            }
    }
    links.resize(kept);
    return links;
}

void GuidedSearch::keepInliers(std::vector<Link>& links) const
{
    std::vector<float> residuals(links.size());
    measureResiduals(pairsOf(links).span(), model_.geometry, model_.frame1, model_.frame2,
                     residuals.data());
    const float penalty = hasEpipolarLines(model_) ? RESIDUAL_PENALTY : 0;
    const float threshold =
        static_cast<float>(std::min<double>(model_.threshold, FLT_MAX)) + FLT_MIN;
    size_t kept = 0;
    for (size_t k = 0; k < links.size(); ++k)
    {
        links[kept] = links[k];
        links[kept].support -= penalty * square(residuals[k] / threshold);
        kept += residuals[k] <= model_.threshold;
    }
    links.resize(kept);
}

//! Appends the candidates with enough support. The links so far count as sure.
void GuidedSearch::admit(const std::vector<std::vector<Link>>& candidates,
                         std::vector<Link>& links) const
{
    std::vector<int> sureIn(population_.size());
    for (const Link& link : links)
        ++sureIn[regions_.cellOf(place(0, link.feature[0]))];
    for (const std::vector<Link>& list : candidates)
        for (const Link& link : list)
            sureIn[regions_.cellOf(place(0, link.feature[0]))] += link.support > SURE_SUPPORT;

    const auto neededAt = [&](Point2f at) {
        int sureNearby = 0, nearby = 0;
        regions_.forAround(regions_.cellOf(at), 1, [&](int region) {
            sureNearby += sureIn[region];
            nearby += population_[region];
        });
        const float share = static_cast<float>(sureNearby) / static_cast<float>(nearby);
        return SURE_SUPPORT -
               (SURE_SUPPORT - LEAST_SUPPORT) * std::min(share / CONVINCING_SHARE, 1.f);
    };
    const float bonus = hasEpipolarLines(model_) ? EPIPOLAR_BONUS : 0;
    for (const std::vector<Link>& list : candidates)
        for (const Link& link : list)
        {
            const float support = link.support + bonus;
            if (support > SURE_SUPPORT ||
                (support > LEAST_SUPPORT && support > neededAt(place(0, link.feature[0]))))
                links.push_back(link);
        }
}

} // namespace svmcv
} // namespace cv
