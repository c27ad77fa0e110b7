// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "relations.hpp"

#include "../base/box.hpp"
#include "../base/homography.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The members of a piece that stand for it when it is compared with others.
constexpr int PROBES = 16;

//! Points this close are one keypoint.
const float SAME_KEYPOINT = 0.5f;

//! A piece lies within others if this share of its members is so many spacings from theirs.
const float WITHIN_SHARE = 0.5f;
const float WITHIN_REACH = 0.4f;

//! A piece repeats others if this share of its keypoints is theirs too.
const float SHARED_SHARE = 0.15f;

//! Wherever it lies, a piece is a mere echo if it shares twice as many, and is this weak beside the
//! strongest. A true copy matches about as well as the first.
const float ECHO_STRENGTH = 0.1f;

//! A piece is redundant if others accept more than this share of its members.
const float REDUNDANT_SHARE = 0.65f;

//! Two pieces meet if some of the members that are within so many spacings of the other piece, and
//! this share of those within one, agree with its view within so many deviations.
const float MEETING_REACH = 1.5f;
const float MEETING_SHARE = 0.1f;
const float MEETING_ERROR = 3;
constexpr int MEETING_MATCHES = 2;

//! A piece with more noise than this, and so many times another's, is not of its surface: it may
//! cut across several.
const float ROUGH = 1;
const float NOISE_RATIO = 5;

//! They are layered if each holds members of the other that disagree, as many as this share of the
//! weaker one.
const float LAYER_SHARE = 0.2f;

//! Distant pieces may lie in one plane if one's homography misses the other by less than this share
//! of their distance. They do if a joint fit leaves a median error of so many deviations.
const float PLANE_SLOPE = 0.1f;
const float PLANE_ERROR = 2.5f;

//! The squared distance from each probe to the nearest source.
void nearestSources(const PairSpan& pairs, const float* x, const float* y, int probes,
                    float* distance2)
{
    // A flat view with the sources as anchors measures just that.
    const Matx33f identity = Matx33f::eye();
    const ViewSpan view = {identity.val,       pairs.x, pairs.y, nullptr, nullptr, pairs.size, true,
                           BASIS_MULTIQUADRIC, 1,       0,       0};
    float unused[PROBES + PADDING];
    kernels().predict(view, x, y, probes, unused, unused, distance2);
}

} // namespace

Relations::Relations(const std::vector<Finding>& findings) : findings_(findings)
{
    const auto footprintOf = [](const PairSpan& members, const PairSpan& probes,
                                const Tolerance& tolerance) {
        const Box box = kernels().bounds(members.x, members.y, members.size);
        const float spacing = std::sqrt(tolerance.spacing2);
        return Footprint{members, probes, box, inflated(box, MEETING_REACH * spacing / 2), spacing};
    };
    probes_.resize(static_cast<int>(findings.size()) * PROBES);
    int first = 0;
    for (const Finding& finding : findings)
    {
        const PairSpan members = finding.members.span();
        const int count = std::min(members.size, PROBES);
        for (int k = 0; k < PROBES; ++k)
        {
            const int i = k % count * members.size / count;
            probes_.set(first + k, members.x[i], members.y[i], members.u[i], members.v[i]);
        }
        const PairSpan probes = slice(probes_.span(), first, count);
        footprints_[0].push_back(footprintOf(members, probes, finding.piece.forward.tolerance));
        footprints_[1].push_back(
            footprintOf(swapped(members), swapped(probes), finding.piece.backwardTolerance()));
        first += PROBES;
        strongest_ = std::max(strongest_, finding.piece.significance);
    }
}

void Relations::listNeighbours(int piece, const std::vector<int>& others,
                               std::vector<int>& neighbours) const
{
    const Box first = footprints_[0][piece].surroundings,
              second = footprints_[1][piece].surroundings;
    neighbours.resize(others.size());
    size_t count = 0;
    for (const int other : others)
    {
        neighbours[count] = other;
        count += overlap(first, footprints_[0][other].surroundings) +
                     overlap(second, footprints_[1][other].surroundings) >
                 0;
    }
    neighbours.resize(count);
}

bool Relations::isRival(int piece, const std::vector<int>& stronger) const
{
    const Vec2f first = overlapOf(footprints_[0], piece, stronger),
                second = overlapOf(footprints_[1], piece, stronger);
    const float within = std::min(first[0], second[0]), shared = std::max(first[1], second[1]);
    if (within >= WITHIN_SHARE && (shared >= SHARED_SHARE || findings_[piece].scattered))
        return true;
    return shared >= 2 * SHARED_SHARE &&
           findings_[piece].piece.significance < ECHO_STRENGTH * strongest_;
}

bool Relations::isRedundant(int piece, const std::vector<int>& stronger)
{
    const PairSpan& probes = footprints_[0][piece].probes;
    bool accepted[PROBES] = {};
    for (const int other : stronger)
    {
        if (other < piece || !overlap(footprints_[0][piece].box, footprints_[0][other].box))
            continue;
        const View& view = findings_[other].piece.forward;
        errors_.measure(view, probes);
        errors_.weigh(view.tolerance, probes.size);
        for (int k = 0; k < probes.size; ++k)
            accepted[k] |= errors_.odds[k] < 1;
    }
    return static_cast<float>(std::count(accepted, accepted + probes.size, true)) >
           REDUNDANT_SHARE * static_cast<float>(probes.size);
}

Vec2f Relations::overlapOf(const std::vector<Footprint>& footprints, int piece,
                           const std::vector<int>& others)
{
    const Footprint& own = footprints[piece];
    const int count = own.probes.size;
    float distance2[PROBES + PADDING];
    bool within[PROBES] = {}, same[PROBES] = {};
    for (const int other : others)
    {
        if (!overlap(own.box, footprints[other].surroundings))
            continue;
        nearestSources(footprints[other].members, own.probes.x, own.probes.y, count, distance2);
        for (int k = 0; k < count; ++k)
        {
            within[k] |= distance2[k] < square(WITHIN_REACH * footprints[other].spacing);
            same[k] |= distance2[k] < square(SAME_KEYPOINT);
        }
    }
    return Vec2f(static_cast<float>(std::count(within, within + count, true)),
                 static_cast<float>(std::count(same, same + count, true))) /
           count;
}

Relation Relations::between(int stronger, int weaker)
{

    const bool nearby =
        overlap(footprints_[0][stronger].surroundings, footprints_[0][weaker].surroundings) &&
        overlap(footprints_[1][stronger].surroundings, footprints_[1][weaker].surroundings);
    const Relation relation = nearby ? compareNearby(stronger, weaker) : APART;
    const float roughest2 = std::max(findings_[stronger].piece.forward.tolerance.noise2,
                                     findings_[weaker].piece.forward.tolerance.noise2);
    if (roughest2 > square(NOISE_RATIO) * commonNoise2(stronger, weaker) &&
        roughest2 > square(ROUGH))
        return relation == JOINED ? APART : relation;
    return relation != JOINED && shareHomography(stronger, weaker) ? JOINED : relation;
}

//! The more precise piece sets the standard, or a rough one would agree with anything.
float Relations::commonNoise2(int a, int b) const
{
    return std::min(findings_[a].piece.forward.tolerance.noise2,
                    findings_[b].piece.forward.tolerance.noise2);
}

Relation Relations::compareNearby(int stronger, int weaker)
{
    const float limit2 = square(MEETING_ERROR) * commonNoise2(stronger, weaker);
    int agreeing = 0, close = 0;
    bool layered = true;
    for (const int seer : {stronger, weaker})
    {
        const View& view = findings_[seer].piece.forward;
        const PairSpan members = footprints_[0][stronger + weaker - seer].members;
        errors_.measure(view, members);
        const float widening = view.tolerance.drift2 / view.tolerance.noise2,
                    perSpacing2 = 1 / view.tolerance.spacing2;
        int disagreeing = 0;
        for (int i = 0; i < members.size; ++i)
        {
            const float t = errors_.distance2[i] * perSpacing2;
            const bool agrees = errors_.error2[i] < limit2 * (1 + t * widening);
            agreeing += agrees & (t < square(MEETING_REACH));
            close += t < 1;
            disagreeing += !agrees & (t < CELL_REACH2);
        }
        layered =
            layered && static_cast<float>(disagreeing) >
                           LAYER_SHARE * static_cast<float>(footprints_[0][weaker].members.size);
    }
    if (layered)
        return LAYERED;
    return agreeing >= MEETING_MATCHES &&
                   static_cast<float>(agreeing) >= MEETING_SHARE * static_cast<float>(close)
               ? JOINED
               : APART;
}

bool Relations::shareHomography(int stronger, int weaker)
{
    const PairSpan &first = footprints_[0][stronger].probes,
                   &second = footprints_[0][weaker].probes;
    const Point2f target(second.u[0], second.v[0]);
    const Point2f miss =
        project(findings_[stronger].piece.forward.homography, Point2f(second.x[0], second.y[0])) -
        target;
    const Point2f distance = target - Point2f(first.u[0], first.v[0]);
    if (!(miss.dot(miss) < square(PLANE_SLOPE) * distance.dot(distance)))
        return false;

    both_.resize(2 * PROBES);
    for (int k = 0; k < 2 * PROBES; ++k)
    {
        const PairSpan& from = k < PROBES ? first : second;
        const int i = k % PROBES;
        both_.set(k, from.x[i], from.y[i], from.u[i], from.v[i]);
    }
    Matx33f joint;
    float ones[2 * PROBES + PADDING];
    std::fill_n(ones, 2 * PROBES + PADDING, 1.f);
    if (!fitHomography(both_.span(), ones, USUAL_PERSPECTIVE, joint))
        return false;
    errors_.measure(joint, both_.span());
    return median(errors_.error2.data(), 2 * PROBES) <
           square(PLANE_ERROR) * commonNoise2(stronger, weaker);
}

} // namespace svmcv
} // namespace cv
