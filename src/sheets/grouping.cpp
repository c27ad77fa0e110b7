// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Groups pieces into sheets, by how they relate to each other.

#include "../precomp.hpp"

#include "../base/homography.hpp"
#include "../base/sampling.hpp"
#include "stages.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A piece that joins no other needs this significance, or more than a small share of the
//! strongest's. What a large surface's view misses at its rim makes up such small pieces, with a
//! wrong match or two.
const float SMALL_PIECE_SIGNIFICANCE = 36;

//! The members of a piece that stand for it when it is compared with others.
constexpr int PROBES = 16;

//! A member lies among those of another piece if it is this many spacings from one.
const float WITHIN_REACH = 0.4f;

//! A piece repeats others if this share of its keypoints is theirs too.
const float SHARED_SHARE = 0.15f;

//! Two pieces meet if there is no step within most of the MIN_MATCHES nearest pairs of their
//! matches, which are at most this many spacings apart.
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

//! A piece as seen in one image.
struct Footprint
{
    Footprint(const PairSpan& all, const PairSpan& some, const Tolerance& tolerance)
        : members(all), probes(some), spacing(std::sqrt(tolerance.spacing2)), box(boundsOf(all)),
          surroundings(inflated(box, MEETING_REACH * spacing / 2))
    {
    }

    PairSpan members, probes;
    float spacing;
    Box box, surroundings;
};

struct Part
{
    const Piece& piece;
    Footprint in[2]; //!< image 1, and image 2
};

//! In how many of the images two pieces are close.
int closeness(const Part& a, const Part& b)
{
    return overlap(a.in[0].surroundings, b.in[0].surroundings) +
           overlap(a.in[1].surroundings, b.in[1].surroundings);
}

struct Overlap
{
    bool within;  //!< at least half of a piece's members lie among the others'
    bool repeats; //!< it uses their keypoints again
};

Overlap overlapOf(const Part& part, const std::vector<const Part*>& others, int image)
{
    const Footprint& own = part.in[image];
    const int count = own.probes.size;
    float distance2[PROBES + PADDING];
    bool within[PROBES] = {}, same[PROBES] = {};
    for (const Part* other : others)
    {
        const Footprint& footprint = other->in[image];
        if (!overlap(own.box, footprint.surroundings))
            continue;
        nearestSources(footprint.members, own.probes.x, own.probes.y, count, distance2);
        for (int k = 0; k < count; ++k)
        {
            within[k] |= distance2[k] < square(WITHIN_REACH * footprint.spacing);
            same[k] |= distance2[k] == 0;
        }
    }
    return {2 * std::count(within, within + count, true) >= count,
            static_cast<float>(std::count(same, same + count, true)) >=
                SHARED_SHARE * static_cast<float>(count)};
}

//! A redundant piece lies within stronger pieces in both images, and is either their near misses,
//! which scatter, or a repeated pattern, which matches their keypoints a second time. Another copy
//! of an object is elsewhere in one image, and a mover or an overlay has keypoints of its own.
bool isRedundant(const Part& part, const std::vector<const Part*>& stronger)
{
    const Overlap first = overlapOf(part, stronger, 0), second = overlapOf(part, stronger, 1);
    return first.within && second.within &&
           (first.repeats || second.repeats || part.piece.scattered);
}

//! A rough piece would agree with anything, and one of few matches may understate its noise. So
//! both set the standard.
float commonNoise2(const Part& a, const Part& b)
{
    return std::sqrt(a.piece.forward.tolerance.noise2 * b.piece.forward.tolerance.noise2);
}

//! Lists pairs of matches that face each other across the border: the stronger's, then the
//! weaker's.
Pairs listFacing(const Part& stronger, const Part& weaker)
{
    const Footprint &first = stronger.in[0], &second = weaker.in[0];
    const float reach = MEETING_REACH * std::max(first.spacing, second.spacing);
    const Pairs border1 = sampleWithin(first.members, inflated(second.box, reach)),
                border2 = sampleWithin(second.members, inflated(first.box, reach));
    const PairSpan a = border1.span(), b = border2.span();
    float distance2[BORDER_SAMPLE + PADDING];
    nearestSources(a, b.x, b.y, b.size, distance2);
    Pairs facing;
    facing.resize(2 * MIN_MATCHES);
    int count = 0;
    for (; count < MIN_MATCHES && b.size > 0; ++count)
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
bool meet(const Part& stronger, const Part& weaker)
{
    const Pairs facing = listFacing(stronger, weaker);
    Errors first, second;
    first.measure(stronger.piece.forward, facing.span());
    second.measure(weaker.piece.forward, facing.span());
    const float limit2 = 2 * square(NOISE_DEVIATIONS) * commonNoise2(stronger, weaker);
    int smooth = 0;
    for (int k = 0; k < facing.size(); k += 2)
    {
        const auto change = [k](const Errors& errors) {
            return Point2f(errors.u[k + 1] - errors.u[k], errors.v[k + 1] - errors.v[k]);
        };
        smooth += distance2ToSegment(change(first), change(second)) < limit2;
    }
    return 2 * smooth > MIN_MATCHES;
}

bool shareHomography(const Part& stronger, const Part& weaker)
{
    const PairSpan &first = stronger.in[0].probes, &second = weaker.in[0].probes;
    const Point2f target(second.u[0], second.v[0]);
    const Point2f miss =
        project(stronger.piece.forward.homography, Point2f(second.x[0], second.y[0])) - target;
    // Most pairs are not worth a fit: one's homography misses the other by far.
    const Point2f distance = target - Point2f(first.u[0], first.v[0]);
    if (!(miss.dot(miss) < square(2 * BENDING) * distance.dot(distance)))
        return false;

    Pairs both;
    both.resize(2 * PROBES);
    for (int k = 0; k < 2 * PROBES; ++k)
    {
        const PairSpan& from = k < PROBES ? first : second;
        const int i = k % PROBES % from.size;
        both.set(k, from.x[i], from.y[i], from.u[i], from.v[i]);
    }
    Matx33f joint;
    Errors errors;
    // Either may hold a wrong match, so the second fit is weighted by the errors of the first.
    const float noise2 = commonNoise2(stronger, weaker);
    std::fill_n(roomFor(errors.weight, 2 * PROBES), 2 * PROBES, 1.f);
    for (int fit = 0; fit < 2; ++fit)
    {
        if (!fitHomography(both.span(), errors.weight.data(), USUAL_PERSPECTIVE, joint))
            return false;
        errors.measure(joint, both.span());
        errors.weigh({noise2, 0, FLT_MAX, 0}, 2 * PROBES);
    }
    float* error2 = errors.error2.data();
    return std::max(median(error2, PROBES), median(error2 + PROBES, PROBES)) <
           square(NOISE_DEVIATIONS) * noise2;
}

enum Relation
{
    APART,
    JOINED, //!< they meet at a crease, or lie in one plane
    LAYERED //!< they take the same region to different places, so no one surface holds both
};

Relation relationOf(const Part& stronger, const Part& weaker)
{
    // A mover is of one thing only with another that heads its way.
    const Point2f heading1 = stronger.piece.heading, heading2 = weaker.piece.heading;
    if (heading1 != heading2 && heading1.dot(heading2) <= 0)
        return LAYERED;
    const bool nearby = closeness(stronger, weaker) == 2;
    if ((nearby && meet(stronger, weaker)) || shareHomography(stronger, weaker))
        return JOINED;
    return nearby && overlapOf(weaker, {&stronger}, 0).within ? LAYERED : APART;
}

//! Gives each piece the number of one piece of its sheet, from 1, or else 0.
void groupPieces(const std::vector<Part>& parts, std::vector<Piece>& pieces)
{
    std::vector<const Part*> kept, others;
    std::vector<int> joined, group(pieces.size());
    std::vector<std::pair<int, int>> layered;
    float total = 0;
    for (const Piece& piece : pieces)
        total += piece.significance;
    for (const int p : strongestFirst(pieces))
    {
        const Part& part = parts[p];
        // In a crowd of small pieces, some distant ones fit one homography by chance.
        others.clear();
        std::copy_if(kept.begin(), kept.end(), std::back_inserter(others), [&](const Part* other) {
            return closeness(part, *other) > 0 || other->piece.significance >= SMALL_SHARE * total;
        });
        if (part.in[0].members.size < MIN_MATCHES || isRedundant(part, others))
            continue;
        joined.clear();
        for (const Part* other : others)
        {
            const Relation relation = relationOf(*other, part);
            const int number = static_cast<int>(other - parts.data());
            if (relation == JOINED)
                joined.push_back(number);
            else if (relation == LAYERED)
                layered.emplace_back(number, p);
        }
        if (joined.empty() && !kept.empty() &&
            part.piece.significance <
                std::min(SMALL_PIECE_SIGNIFICANCE, SMALL_SHARE * kept[0]->piece.significance))
            continue;
        kept.push_back(&part);
        group[p] = p + 1;
        for (const int other : joined)
        {
            const int from = group[p], to = group[other];
            const auto separates = [&](const std::pair<int, int>& pair) {
                return std::minmax(group[pair.first], group[pair.second]) == std::minmax(from, to);
            };
            if (from != to && std::none_of(layered.begin(), layered.end(), separates))
                std::replace(group.begin(), group.end(), from, to);
        }
    }
    for (size_t p = 0; p < pieces.size(); ++p)
        pieces[p].sheet = group[p];
}

} // namespace

std::vector<std::vector<int>> listMembers(const Array<int>& owner, size_t pieces)
{
    const int size = static_cast<int>(owner.size()),
              sampled = static_cast<int>(std::min(owner.size(), LARGE_SAMPLE * pieces));
    std::vector<std::vector<int>> members(pieces);
    for (int k = 0; k < sampled; ++k)
    {
        const int i = sampleIndex(k, sampled, size);
        if (owner[i] != NO_PIECE)
            members[owner[i]].push_back(i);
    }
    return members;
}

void assignSheets(const PairSpan& pairs, const Array<int>& owner, std::vector<Piece>& pieces)
{
    if (pieces.size() == 1)
        pieces[0].sheet = 1;
    if (pieces.size() <= 1)
        return;
    const std::vector<std::vector<int>> rows = listMembers(owner, pieces.size());
    std::vector<Pairs> members(rows.size()), probes(rows.size());
    std::vector<Part> parts;
    for (size_t p = 0; p < rows.size(); ++p)
    {
        members[p] = Pairs(pairs, rows[p]);
        probes[p] = evenSample(members[p].span(), PROBES);
        const PairSpan all = members[p].span(), some = probes[p].span();
        parts.push_back({pieces[p],
                         {{all, some, pieces[p].forward.tolerance},
                          {swapped(all), swapped(some), pieces[p].backwardTolerance()}}});
    }
    groupPieces(parts, pieces);
}

void rankSheets(const Array<int>& owner, std::vector<Piece>& pieces)
{
    if (closeSheetGaps(pieces) <= 1)
        return;
    const std::vector<std::vector<int>> rows = listMembers(owner, pieces.size());
    std::vector<float> strength(pieces.size());
    for (size_t p = 0; p < pieces.size(); ++p)
        strength[pieces[p].sheet - 1] +=
            pieces[p].natsPerMatch * static_cast<float>(rows[p].size());

    std::vector<int> rank(pieces.size());
    int number = 0;
    for (const int sheet : descendingOrder(strength))
        rank[sheet] = ++number;
    for (Piece& piece : pieces)
        piece.sheet = rank[piece.sheet - 1];
}

} // namespace svmcv
} // namespace cv
