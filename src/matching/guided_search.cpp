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

//! Where the prediction holds, the feature at the predicted place is likely the partner. So the
//! support needed falls to none as the share of sure matches nearby rises to this.
const float CONVINCING_SHARE = 0.3f;

//! Where the descriptors are clear, a poor one is no partner wherever it lies. So a guided link's
//! distance is at most this many times this quantile of the blind ones, each per its shortlist's
//! last.
const float MAX_DISTANCE_RATIO = 1.6f;
const double COST_QUANTILE = 0.9;

//! Few features obey a fundamental matrix by chance, so one on its epipolar line gains these nats.
const float EPIPOLAR_BONUS = 1.5f;

//! The scale of a prediction's error is a view's noise, or this many working units. It does not
//! grow away from the anchors, where a neighbour of the partner is soon likelier.
const float MIN_ERROR_SCALE = 2;

//! In nats, for an error that follows Student's t with 4 degrees of freedom.
float penaltyOf(float error2, float scale2, float crowding = 1)
{
    const float base = 1 + error2 / scale2;
    return std::log(crowding * base * base * base);
}

Box boxAround(Point2f centre, float radius)
{
    return inflated({centre.x, centre.y, centre.x, centre.y}, radius);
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
    return std::min(rarity.costFactor(0), ratio * high);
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
      maxRadius2_(square(SAME_CORNER)), places_{{placesIn(model.frame1, features[0]),
                                                 placesIn(model.frame2, features[1])}},
      sources_(places_[0], features[0].usable, model.frame1.extent),
      targets_(places_[1], features[1].usable, model.frame2.extent),
      regions_(Grid::around(model.frame1.extent, features[0].usable.size() * 3 * 3 / SMALL_SAMPLE)),
      population_(regions_.size())
{
    if (threshold > 0 && !model.geometry.binding)
        maxRadius2_ = static_cast<float>(square(std::min<double>(
            boundOf(threshold, model.frame2.unit) / model.frame2.unit, SAME_CORNER)));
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

void GuidedSearch::followView(int piece, std::vector<Link>& links) const
{
    // A sure blind link with a usual error is not challenged by guided ones.
    const View& view = model_.pieces[piece].forward;
    const bool rough = model_.pieces[piece].rough;
    const float scale2 = std::max(square(MIN_ERROR_SCALE), view.tolerance.noise2);
    std::vector<bool> settled(features_[0].size());
    Errors errors;
    errors.measure(view, pairsOf(links).span());
    for (size_t k = 0; k < links.size(); ++k)
    {
        links[k].support = rarity_.of(links[k].feature[0], links[k].cost) -
                           (rough ? 0 : penaltyOf(errors.error2[k], scale2));
        settled[links[k].feature[0]] =
            errors.error2[k] < square(MIN_ERROR_SCALE) && links[k].support > SURE_SUPPORT;
    }
    if (rough)
        return;

    std::vector<int> sources;
    Pairs pairs;
    sources_.forEachNear(reachOf(view).box, INT_MAX, [&](int i, Point2f) {
        if (!settled[i])
            sources.push_back(i);
    });
    pairs.resize(static_cast<int>(sources.size()));
    for (int k = 0; k < pairs.size(); ++k)
        pairs.set(k, place(0, sources[k]).x, place(0, sources[k]).y, 0, 0);
    std::vector<float> distance2(sources.size() + PADDING);
    view.predict(pairs.span(), pairs.u(), pairs.v(), distance2.data(), true);

    // Large keypoints stray by SAME_POINT even from an exact view. Beyond its valid region it has
    // no tolerance.
    std::vector<Window> windows;
    const float amongAnchors2 = squaredRadius(view.tolerance, 0);
    for (int k = 0; k < pairs.size(); ++k)
    {
        const float t = distance2[k] / view.tolerance.spacing2 - CELL_REACH2;
        const float radius2 = t > 0 ? squaredRadius(view.tolerance, t) : amongAnchors2;
        if (radius2 > 0)
            windows.push_back({sources[k], piece, Point2f(pairs.u()[k], pairs.v()[k]),
                               clamped(radius2, square(SAME_POINT), maxRadius2_), scale2});
    }
    follow(windows, links);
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

    std::vector<Window> windows;
    for (const int source : open)
    {
        const Point2f from = place(0, source);
        Neighbour nearest;
        guides.forEachNear(boxAround(from, guides.spacing()), MAX_VISITED, [&](int i, Point2f at) {
            nearest.offer(Neighbour(i, (at - from).dot(at - from)));
        });
        // The guide may be misplaced, and the surface bends in both images. Beyond the pixels that
        // a descriptor covers, it says too little.
        const float radius = DETECTOR_ERROR + 2 * BENDING * std::sqrt(nearest.cost());
        if (!(radius < SAME_PIXELS) || !guiding[links[linkOf[nearest.feature()]].piece])
            continue;
        const Link& guide = links[linkOf[nearest.feature()]];
        const Matx33f& homography = model_.pieces[guide.piece].forward.homography;
        const Point2f step =
            project(homography, from) - project(homography, place(0, nearest.feature()));
        windows.push_back({source, guide.piece, place(1, guide.feature[1]) + step, square(radius),
                           square(radius)});
    }
    follow(windows, links);
}

//! The links in the windows whose cost is low enough, with their supports.
std::vector<Link> GuidedSearch::search(const Window* windows, int count) const
{
    std::vector<Link> links;
    links.reserve(static_cast<size_t>(2) * count);
    const float density = square(SAME_CORNER / (targets_.spacing() * MIN_ERROR_SCALE));
    for (const Window* window = windows; window != windows + count; ++window)
    {
        // Where features crowd within the reach of one corner, one is likelier close by chance.
        const float crowding = std::max(density * window->scale2, 1.f);
        const auto visit = [&](int target, Point2f at) {
            const float error2 = (at - window->centre).dot(at - window->centre);
            if (error2 <= window->radius2)
                links.push_back({{{window->source, target}},
                                 0,
                                 window->piece,
                                 NO_RATIO,
                                 -penaltyOf(error2, window->scale2, crowding)});
        };
        targets_.forEachNear(boxAround(window->centre, std::sqrt(window->radius2)), MAX_VISITED,
                             visit);
    }
    if (model_.geometry.binding)
        keepInliers(links);

    const int tried = static_cast<int>(links.size());
    const Array<float> costs = features_.costsOf(tried, [&](int k) { return links[k].feature; });
    size_t kept = 0;
    for (int k = 0; k < tried; ++k)
        if (costs[k] <= maxCostFactor_ * rarity_.lastCost(links[k].feature[0]))
        {
            Link& link = links[kept++] = links[k];
            link.cost = costs[k];
            link.support += rarity_.of(link.feature[0], link.cost);
        }
    links.resize(kept);
    return links;
}

void GuidedSearch::keepInliers(std::vector<Link>& links) const
{
    std::vector<float> residuals(links.size());
    measureResiduals(pairsOf(links).span(), model_.geometry, model_.frame1, model_.frame2,
                     residuals.data());
    const bool lines = hasEpipolarLines(model_);
    const float noise =
        static_cast<float>(std::min<double>(model_.threshold / NOISE_DEVIATIONS, FLT_MAX)) +
        FLT_MIN;
    size_t kept = 0;
    for (size_t k = 0; k < links.size(); ++k)
    {
        links[kept] = links[k];
        links[kept].support -= lines ? penaltyOf(square(residuals[k] / noise), 1) : 0;
        kept += residuals[k] <= model_.threshold;
    }
    links.resize(kept);
}

//! Appends the links in the windows that have enough support. The links so far count as sure.
void GuidedSearch::follow(const std::vector<Window>& windows, std::vector<Link>& links) const
{
    const int count = static_cast<int>(windows.size());
    std::vector<std::vector<Link>> candidates(divUp(count, FEATURE_BLOCKS.size));
    const auto searchBlock = [&](const Range& block, int number) {
        candidates[number] = search(&windows[block.start], block.size());
    };
    forEachBlock(count, searchBlock, FEATURE_BLOCKS);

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
        return SURE_SUPPORT * std::max(1 - share / CONVINCING_SHARE, 0.f);
    };
    const float bonus = hasEpipolarLines(model_) ? EPIPOLAR_BONUS : 0;
    for (const std::vector<Link>& list : candidates)
        for (const Link& link : list)
        {
            const float support = link.support + bonus;
            if (support > SURE_SUPPORT ||
                (support > 0 && support > neededAt(place(0, link.feature[0]))))
                links.push_back(link);
        }
}

} // namespace svmcv
} // namespace cv
