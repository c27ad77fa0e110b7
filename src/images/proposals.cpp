// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Guesses the map between two images from descriptors that are mostly matched wrongly.

#include "../precomp.hpp"

#include "image_matcher.hpp"

#include "../base/assumptions.hpp"
#include "../matching/feature_set.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The matches of a group with the best ratios, around which a map is sought.
const size_t SEEDS = 16;

struct FramedMatch
{
    Point2f source, target;
    Matx22f frame1, frame2, shape; //!< the last is the derivative that the frames imply
};

//! Fits a map to the matches that agree with the seed. It works in the seed's frames, where the map
//! is near the identity whatever the tilt.
Proposal growSeed(const std::vector<FramedMatch>& matches, const FramedMatch& seed)
{
    const Matx22f back1 = seed.frame1.inv(), back2 = seed.frame2.inv();
    // Right matches agree in their frames and places, but for the bending in both images.
    const float bending2 = square(2 * BENDING);
    Pairs near;
    near.resize(static_cast<int>(matches.size()));
    int count = 0;
    for (const FramedMatch& match : matches)
    {
        const Point2f p = back1 * (match.source - seed.source);
        const Point2f q = back2 * (match.target - seed.target);
        if ((q - p).dot(q - p) > square(2 * SAME_POINT) + bending2 * p.dot(p))
            continue;
        const Matx22f difference = back2 * match.shape * seed.frame1 - Matx22f::eye();
        if (difference.dot(difference) < 2 * bending2)
            near.set(count++, p.x, p.y, q.x, q.y);
    }
    near.resize(count);
    Matx33f map = Matx33f::eye();
    const float support = fitRobustly(near.span(), PLAIN_LAYOUT.width(), SAME_POINT, 0, map);
    return {affineMap(seed.frame2, seed.target) * map * affineMap(seed.frame1, seed.source).inv(),
            seed.source, support};
}

} // namespace

void FeatureGroups::add(const ScaleSpace& space, const std::vector<KeyPoint>& group)
{
    keypoints.insert(keypoints.end(), group.begin(), group.end());
    for (const KeyPoint& keypoint : group)
        frames.push_back(space.frameOf(keypoint));
    descriptors.push_back(Mat(space.describe(group)));
    ends.push_back(descriptors.rows);
}

std::vector<Proposal> propose(const FeatureGroups& first, const FeatureGroups& second)
{
    std::vector<Proposal> proposals;
    if (std::min(first.keypoints.size(), second.keypoints.size()) < MIN_MATCHES)
        return proposals;
    const FeatureSet sources =
        makeFeatureSet(KeypointList(first.keypoints), first.descriptors, NORM_L2, "1");
    const FeatureSet targets =
        makeFeatureSet(KeypointList(second.keypoints), second.descriptors, NORM_L2, "2");
    const std::vector<Shortlist> nearest =
        findShortlists(FeaturePair(sources, targets), 0, sources.usable);
    int start = 0;
    for (const int end : first.ends)
    {
        std::vector<FramedMatch> matches;
        std::vector<float> margins;
        for (int i = start; i < end; ++i)
        {
            const int j = nearest[i][0].feature();
            matches.push_back({first.keypoints[i].pt, second.keypoints[j].pt, first.frames[i],
                               second.frames[j], second.frames[j] * first.frames[i].inv()});
            // The runner-up is often the same blob on another level, so the last one serves.
            margins.push_back(nearest[i].back().cost() / (nearest[i][0].cost() + 1));
        }
        start = end;
        std::vector<int> seeds = descendingOrder(margins);
        seeds.resize(std::min(seeds.size(), SEEDS));
        Proposal best = {};
        for (const int seed : seeds)
        {
            const Proposal grown = growSeed(matches, matches[seed]);
            best = grown.support > best.support ? grown : best;
        }
        if (best.support > MIN_MATCHES)
            proposals.push_back(best);
    }
    std::stable_sort(proposals.begin(), proposals.end(),
                     [](const Proposal& a, const Proposal& b) { return a.support > b.support; });
    return proposals;
}

} // namespace svmcv
} // namespace cv
