// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "relations.hpp"

#include "../base/assumptions.hpp"
#include "../base/homography.hpp"
#include "../base/pairs.hpp"
#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The members of a piece that stand for it when it is compared with others.
constexpr int PROBES = 16;

//! A piece lies within others if this share of its members is this many spacings from theirs.
const float WITHIN_SHARE = 0.5f;
const float WITHIN_REACH = 0.4f;

//! A piece repeats others if this share of its keypoints is theirs too.
const float SHARED_SHARE = 0.15f;

//! Wherever it lies, a piece is repeated structure if it shares twice as many, and is this weak
//! beside the strongest. A true copy matches about as well as the first.
const float REPEAT_STRENGTH = 0.1f;

//! Two pieces meet if there is no step within most of this many pairs of their nearest matches,
//! which are at most this many spacings apart.
const int MEETING_PAIRS = 5;
const float MEETING_REACH = 1.5f;

//! The nearest pairs are sought among this many matches of each piece.
const int BORDER_SAMPLE = 256;

//! The squared distance from each probe to the nearest source.
void nearestSources(const PairSpan& pairs, const float* x, const float* y, int probes,
                    float* distance2)
{
    // A flat view with the sources as anchors measures just that.
    const Matx33f identity = Matx33f::eye();
    const ViewSpan view = {identity.val,       pairs.x, pairs.y, nullptr, nullptr, pairs.size, true,
                           BASIS_MULTIQUADRIC, 1,       0,       0};
    AutoBuffer<float> unused(probes + PADDING);
    kernels().predict(view, x, y, probes, unused.data(), unused.data(), distance2);
}

//! An even sample of the pairs with a source in the box.
Pairs sampleWithin(const PairSpan& pairs, const Box& box)
{
    const Matx33f identity = Matx33f::eye();
    std::vector<int> inside;
    int count = 0;
    inside.resize(kernels().selectNear(pairs, box, identity.val, FLT_MAX,
                                       roomFor(inside, pairs.size), &count));
    return Pairs(pairs, evenSample(inside, BORDER_SAMPLE));
}

//! The squared distance of the origin from the segment between two points.
float distance2ToSegment(const Point2f& a, const Point2f& b)
{
    const Point2f along = b - a;
    const Point2f nearest = a + along * clamped(-a.dot(along) / along.dot(along), 0, 1);
    return nearest.dot(nearest);
}

} // namespace

Relations::Relations(const std::vector<Piece>& pieces, const std::vector<Pairs>& members)
    : pieces_(pieces)
{
    const auto footprintOf = [](const PairSpan& all, const PairSpan& probes,
                                const Tolerance& tolerance) {
        const Box box = boundsOf(all);
        const float spacing = std::sqrt(tolerance.spacing2);
        return Footprint{all, probes, box, inflated(box, MEETING_REACH * spacing / 2), spacing};
    };
    probes_.resize(static_cast<int>(pieces.size()) * PROBES);
    for (size_t p = 0; p < pieces.size(); ++p)
    {
        const PairSpan all = members[p].span();
        const int first = static_cast<int>(p) * PROBES, count = std::min(all.size, PROBES);
        for (int k = 0; k < PROBES && count > 0; ++k)
        {
            const int i = k % count * all.size / count;
            probes_.set(first + k, all.x[i], all.y[i], all.u[i], all.v[i]);
        }
        const PairSpan probes = slice(probes_.span(), first, count);
        footprints_[0].push_back(footprintOf(all, probes, pieces[p].forward.tolerance));
        footprints_[1].push_back(
            footprintOf(swapped(all), swapped(probes), pieces[p].backwardTolerance()));
        strongest_ = std::max(strongest_, pieces[p].significance);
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

bool Relations::isRedundant(int piece, const std::vector<int>& stronger) const
{
    const Vec2f first = overlapOf(footprints_[0], piece, stronger),
                second = overlapOf(footprints_[1], piece, stronger);
    const float within = std::min(first[0], second[0]), shared = std::max(first[1], second[1]);
    if (within >= WITHIN_SHARE && (shared >= SHARED_SHARE || pieces_[piece].scattered))
        return true;
    return shared >= 2 * SHARED_SHARE && pieces_[piece].significance < REPEAT_STRENGTH * strongest_;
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
            same[k] |= distance2[k] == 0;
        }
    }
    return Vec2f(static_cast<float>(std::count(within, within + count, true)),
                 static_cast<float>(std::count(same, same + count, true))) /
           count;
}

Relation Relations::between(int stronger, int weaker)
{
    // A mover is of one thing only with another that heads its way.
    const Point2f heading1 = pieces_[stronger].heading, heading2 = pieces_[weaker].heading;
    if (heading1 != heading2 && heading1.dot(heading2) <= 0)
        return LAYERED;
    const bool nearby =
        overlap(footprints_[0][stronger].surroundings, footprints_[0][weaker].surroundings) &&
        overlap(footprints_[1][stronger].surroundings, footprints_[1][weaker].surroundings);
    if ((nearby && meet(stronger, weaker)) || shareHomography(stronger, weaker))
        return JOINED;
    return nearby && overlapOf(footprints_[0], weaker, {stronger})[0] >= WITHIN_SHARE ? LAYERED
                                                                                      : APART;
}

//! A rough piece would agree with anything, and one of few matches may understate its noise. So
//! both set the standard.
float Relations::commonNoise2(int a, int b) const
{
    return std::sqrt(pieces_[a].forward.tolerance.noise2 * pieces_[b].forward.tolerance.noise2);
}

//! Lists pairs of matches that face each other across the border: the stronger's, then the
//! weaker's.
Pairs Relations::listFacing(int stronger, int weaker)
{
    const Footprint &first = footprints_[0][stronger], &second = footprints_[0][weaker];
    const float reach = MEETING_REACH * std::max(first.spacing, second.spacing);
    const Pairs border1 = sampleWithin(first.members, inflated(second.box, reach)),
                border2 = sampleWithin(second.members, inflated(first.box, reach));
    const PairSpan a = border1.span(), b = border2.span();
    float* distance2 = roomFor(errors_.distance2, b.size);
    nearestSources(a, b.x, b.y, b.size, distance2);
    Pairs facing;
    facing.resize(2 * MEETING_PAIRS);
    int count = 0;
    for (; count < MEETING_PAIRS && b.size > 0; ++count)
    {
        const int j = static_cast<int>(std::min_element(distance2, distance2 + b.size) - distance2);
        if (!(distance2[j] < square(reach)))
            break;
        distance2[j] = FLT_MAX;
        const int i = nearestSource(a, b.x[j], b.y[j]);
        facing.set(2 * count, a.x[i], a.y[i], a.u[i], a.v[i]);
        facing.set(2 * count + 1, b.x[j], b.y[j], b.u[j], b.v[j]);
    }
    facing.resize(2 * count);
    return facing;
}

//! From one match to the one that faces it, a continuous surface follows the slope of one view, of
//! the other, or of each in turn if it has a crease. What no such mix explains is a step. The
//! views' own errors at the border cancel.
bool Relations::meet(int stronger, int weaker)
{
    const Pairs facing = listFacing(stronger, weaker);
    const View &view1 = pieces_[stronger].forward, &view2 = pieces_[weaker].forward;
    errors_.measure(view1, facing.span());
    otherErrors_.measure(view2, facing.span());
    const float limit2 = 2 * square(NOISE_DEVIATIONS) * commonNoise2(stronger, weaker);
    int smooth = 0;
    for (int k = 0; k < facing.size(); k += 2)
    {
        const auto change = [k](const Errors& errors) {
            return Point2f(errors.u[k + 1] - errors.u[k], errors.v[k + 1] - errors.v[k]);
        };
        smooth += distance2ToSegment(change(errors_), change(otherErrors_)) < limit2;
    }
    return 2 * smooth > MEETING_PAIRS;
}

bool Relations::shareHomography(int stronger, int weaker)
{
    const PairSpan &first = footprints_[0][stronger].probes,
                   &second = footprints_[0][weaker].probes;
    const Point2f target(second.u[0], second.v[0]);
    const Point2f miss =
        project(pieces_[stronger].forward.homography, Point2f(second.x[0], second.y[0])) - target;
    // Most pairs are not worth a fit: one's homography misses the other by far.
    const Point2f distance = target - Point2f(first.u[0], first.v[0]);
    if (!(miss.dot(miss) < square(2 * BENDING) * distance.dot(distance)))
        return false;

    both_.resize(2 * PROBES);
    for (int k = 0; k < 2 * PROBES; ++k)
    {
        const PairSpan& from = k < PROBES ? first : second;
        const int i = k % PROBES;
        both_.set(k, from.x[i], from.y[i], from.u[i], from.v[i]);
    }
    Matx33f joint;
    // Either may hold a wrong match, so the second fit is weighted by the errors of the first.
    const float noise2 = commonNoise2(stronger, weaker);
    std::fill_n(roomFor(errors_.weight, 2 * PROBES), 2 * PROBES, 1.f);
    for (int fit = 0; fit < 2; ++fit)
    {
        if (!fitHomography(both_.span(), errors_.weight.data(), USUAL_PERSPECTIVE, joint))
            return false;
        errors_.measure(joint, both_.span());
        errors_.weigh({noise2, 0, FLT_MAX, 0}, 2 * PROBES);
    }
    float* error2 = errors_.error2.data();
    return std::max(median(error2, PROBES), median(error2 + PROBES, PROBES)) <
           square(NOISE_DEVIATIONS) * noise2;
}

} // namespace svmcv
} // namespace cv
