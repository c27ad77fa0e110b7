// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "parallax.hpp"

#include "../base/parallel.hpp"

#include "../base/homography.hpp"
#include "epipolar.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The plane is sought from this many of the largest pieces, among this many delegates.
const int PLANE_STARTS = 2;
const int PLANE_DELEGATES = 128;

//! The plane may have any perspective, where a view would doubt it.
const float PLANE_PERSPECTIVE = 10 * USUAL_PERSPECTIVE;

//! In working units: matches this near a plane count towards it.
const float PLANE_RADIUS = 4;

//! Parallax begins at this many noise scales, and no sooner than at this many working units.
const float PARALLAX_NOISES = 6;
const float MIN_PARALLAX = 1;

//! In working units: lenses, detectors and uneven walls feign parallax up to this. It counts only
//! as far as it is more than this much evidence per match on the plane.
const float SLIGHT_PARALLAX = 8;
const float FEIGNED_EVIDENCE = 0.1f;

//! In noise scales: a match this near its line hits it.
const float HIT_RADIUS = 4;

//! A piece with this much credit cannot outvote others, but it may prove depth.
const float SOME_CREDIT = 1.f / 3;

//! In votes: about three matches.
const float SWING_VOTES = 20;

//! In working units: about a window.
const float HUDDLE_RADIUS = 60;

//! No match off the plane is taken to be likelier right than this.
const float MAX_BELIEF = 0.5f;

//! The evidence, in log likelihood, that depth needs beyond what the search's luck explains.
const float PARALLAX_SIGNIFICANCE = 2;

void measurePlane(const Matx33f& homography, const Voters& voters, Errors& errors)
{
    View view;
    view.homography = homography;
    errors.measure(view, voters.pairs.span());
}

//! Sets the weights of the plane's next fit, and returns its votes.
float weighPlane(const Matx33f& homography, const Voters& voters, float radius, Errors& errors)
{
    measurePlane(homography, voters, errors);
    float* weights = roomFor(errors.weight, voters.size());
    float votes = 0;
    for (int i = 0; i < voters.size(); ++i)
    {
        const float near = clamped(1 - errors.error2[i] / square(radius), 0, 1);
        weights[i] = square(near) * voters.weight[i];
        votes += weights[i] * near;
    }
    return votes;
}

//! The voters well off the plane that lie on their lines: the lone ones, or the members.
std::vector<int> listHits(const Voters& voters, const Plane& plane,
                          const std::vector<float>& error2, float noise, bool lone)
{
    return listWhere(voters.size(), [&](int i) {
        return (plane.parallax2[i] > square(SLIGHT_PARALLAX)) &
               (error2[i] < square(HIT_RADIUS * noise)) & ((voters.owner[i] == NO_PIECE) == lone);
    });
}

float beliefIn(float share)
{
    return std::min(std::sqrt(share), share / SOME_CREDIT);
}

//! How much of an independent witness of depth each voter is.
std::vector<float> independenceOf(const Electorate& voters, const std::vector<int>& loneHits)
{
    std::vector<float> shares(voters.size());
    for (int i = 0; i < voters.size(); ++i)
        shares[i] = voters.owner[i] == NO_PIECE ? voters.share[i] : beliefIn(voters.share[i]);

    // A huddle of hits that no sheet would have is one event: some window's copy.
    Pairs hits;
    hits.gather(voters.pairs.span(), loneHits.data(), static_cast<int>(loneHits.size()));
    for (int k = 0; k < hits.size(); ++k)
    {
        const int huddle = kernels().countNear(hits.x(), hits.y(), hits.size(), hits.x()[k],
                                               hits.y()[k], square(HUDDLE_RADIUS));
        shares[loneHits[k]] = std::min(shares[loneHits[k]], 1 / static_cast<float>(huddle));
    }
    return shares;
}

} // namespace

Plane findDominantPlane(const Voters& voters, const std::vector<Piece>& pieces)
{
    std::vector<float> sizes(pieces.size()), weights(voters.size());
    for (int i = 0; i < voters.size(); ++i)
        if (voters.owner[i] != NO_PIECE)
            sizes[voters.owner[i]] += weights[i] = voters.weight[i];
    const Voters members = voters.delegates(weights, PLANE_DELEGATES);

    Plane plane;
    Errors errors;
    Matx22f slope;
    float mostVotes = -1;
    for (int start = 0; start < std::min(PLANE_STARTS, static_cast<int>(pieces.size())); ++start)
    {
        const auto largest = std::max_element(sizes.begin(), sizes.end());
        *largest = -1;
        const View& view = pieces[largest - sizes.begin()].forward;
        Matx33f homography = view.homography;
        for (const float widening : {4.f, 2.f, 1.f, 1.f})
        {
            weighPlane(homography, members, widening * PLANE_RADIUS, errors);
            fitHomography(members.pairs.span(), errors.weight.data(), PLANE_PERSPECTIVE,
                          homography);
        }
        const float votes = weighPlane(homography, members, PLANE_RADIUS, errors);
        if (votes > mostVotes)
        {
            mostVotes = votes;
            plane.homography = homography;
            const PairSpan anchors = view.anchors.span();
            slope = jacobian(homography, Point2f(anchors.x[0], anchors.y[0]));
        }
    }

    // The noise of image 1 reaches image 2 stretched, and must not pass for parallax.
    const Matx22f metric = (Matx22f::eye() + slope * slope.t()).inv();
    measurePlane(plane.homography, voters, errors);
    plane.parallax2.resize(voters.size());
    for (int i = 0; i < voters.size(); ++i)
    {
        const Vec2f error(errors.u[i], errors.v[i]);
        plane.parallax2[i] = error.dot(metric * error) * voters.precision[i];
    }
    return plane;
}

float leastParallax2(float noise)
{
    return square(std::max(PARALLAX_NOISES * noise, MIN_PARALLAX));
}

bool discountRepeats(Electorate& voters, const Plane& plane, const Matx33d& fundamental,
                     float noise)
{
    const std::vector<int> hits =
        listHits(voters, plane, voters.errorsOf(fundamental), noise, false);
    float belief = 0, lost = 0;
    for (const int i : hits)
        belief += beliefIn(voters.share[i]) / static_cast<float>(hits.size());
    const float factor = std::min(square(2 * belief), 1.f);
    for (const int i : hits)
    {
        lost += (1 - factor) * voters.weight[i];
        voters.weight[i] *= factor;
        voters.share[i] *= factor;
    }
    return lost > SWING_VOTES;
}

bool fixesEpipole(const Electorate& voters, const Plane& plane, const Matx33d& fundamental,
                  float noise)
{
    const std::vector<float> error2 = voters.errorsOf(fundamental);
    const std::vector<float> shares =
        independenceOf(voters, listHits(voters, plane, error2, noise, true));
    const float least2 = leastParallax2(noise);
    float evidence = 0, slight = 0, flat = 0, believed = 1, firstLuck = 0, secondLuck = 0;
    for (int i = 0; i < voters.size(); ++i)
    {
        if (!(plane.parallax2[i] > least2))
        {
            flat += voters.share[i];
            continue;
        }
        // Each term is the log of a likelihood ratio: against parallax in a random direction.
        const float chance = 1 / (static_cast<float>(CV_PI) * std::sqrt(plane.parallax2[i]));
        const float odds = voters.odds[i] * chance, right = std::min(odds / (1 + odds), MAX_BELIEF);
        const float ratio = densityOfError(error2[i], noise) / chance;
        (plane.parallax2[i] < square(SLIGHT_PARALLAX) ? slight : evidence) +=
            shares[i] * std::log(1 - right + right * ratio);
        believed += shares[i] * right;
        const float luck = ratio > 1 ? shares[i] * std::log(ratio) : 0;
        secondLuck = std::max(secondLuck, std::min(luck, firstLuck));
        firstLuck = std::max(firstLuck, luck);
    }
    evidence += std::max(slight - FEIGNED_EVIDENCE * flat, 0.f);
    // Any two matches propose an epipole, and then prove nothing by lying on their lines.
    return evidence - firstLuck - secondLuck > std::log(believed) + PARALLAX_SIGNIFICANCE;
}

} // namespace svmcv
} // namespace cv
