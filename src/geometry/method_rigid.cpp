// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "method_rigid.hpp"

#include "../base/judge.hpp"
#include "../base/sampling.hpp"
#include "../sheets/method_sheets.hpp"
#include "epipolar.hpp"
#include "epipolar_search.hpp"
#include "places.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A match contradicts its line beyond this many noise scales, and this many working units: a few
//! keypoints of every detector are that far off, however precise the rest.
const float MAX_NOISES = 6;
const float MIN_BOUND = 1.5f;

//! In noise scales of the views: three quarters of the matches of a still camera move by less.
const float STILL_NOISES = 2;

//! A piece with a smaller share of its matches on their lines deforms. Lines that are no sharper
//! than BENDING_NOISE take in much by their width alone.
const float RIGID_SHARE = 0.7f;
const float RIGID_SHARE_OF_WIDE_LINES = 0.92f;

//! In working units: ordinary lenses leave errors below this, smooth though they are.
const float BENDING_NOISE = 1;

//! Noise passes for bending in one scene of 700.
const float BENDING_DEVIATIONS = 3;

//! So many members tell what is usual among all.
const int PROBES = 64;

//! A facade repeats along its rows and its columns, so two epipoles may have to be set aside.
const int MAX_RECOUNTS = 3;

//! The odds that a match outside the sheets needs.
const float RECOVERY_ODDS = 3;

//! In working units: more than float coordinates can change a Sampson error by.
const double ROUNDING_MARGIN = 1e-3;

//! Whether most members stay where they are. One mover before such a camera looks exactly like
//! depth before a distant background.
bool isStill(const Matches& matches, const std::vector<int>& members, float maxNoise)
{
    const double radius = STILL_NOISES * maxNoise * matches.frame2.unit;
    const PairSpan pairs = matches.pairs.span();
    const auto still = std::count_if(members.begin(), members.end(), [&](int i) {
        const Point2d step = matches.frame2.toCaller(pairs.u[i], pairs.v[i]) -
                             matches.frame1.toCaller(pairs.x[i], pairs.y[i]);
        return step.dot(step) < square(radius);
    });
    return 2 * static_cast<size_t>(still) > members.size();
}

//! Whether the errors are large, and yet no noise: neighbours lie on the same side of their lines.
bool deforms(const PairSpan& pairs, const std::vector<int>& members, const EpipolarFit& geometry)
{
    if (geometry.noise < BENDING_NOISE)
        return false;
    const auto sideOf = [&](int i) {
        return Vec3d(pairs.u[i], pairs.v[i], 1)
                   .dot(geometry.fundamental * Vec3d(pairs.x[i], pairs.y[i], 1)) > 0;
    };
    const std::vector<int> probes = evenSample(members, PROBES);
    float alike = 0;
    for (const int i : probes)
    {
        std::pair<float, int> nearest(FLT_MAX, i);
        for (const int j : members)
        {
            const float distance2 =
                square(pairs.x[i] - pairs.x[j]) + square(pairs.y[i] - pairs.y[j]);
            if (distance2 < nearest.first && distance2 > square(CORNER_RADIUS))
                nearest = std::make_pair(distance2, j);
        }
        alike += sideOf(i) == sideOf(nearest.second);
    }
    // Noise gives a half, with a deviation of half the square root.
    const float count = static_cast<float>(probes.size());
    return alike > count / 2 + BENDING_DEVIATIONS * std::sqrt(count) / 2;
}

//! A view's errors include the depth that it misses, so the lines should fit at least as well.
float maxNoiseOf(const Verdict& sheets, const std::vector<int>& members)
{
    std::vector<float> noise2;
    for (const int i : evenSample(members, PROBES))
        noise2.push_back(sheets.pieces[sheets.owner[i]].forward.tolerance.noise2);
    return std::max(std::sqrt(median(noise2.data(), static_cast<int>(noise2.size()))), USUAL_NOISE);
}

//! How many matches a piece has, and how many of them lie on their lines.
struct Tally
{
    int all = 0, onLine = 0;
};

std::vector<Tally> tallyPieces(const Verdict& verdict, const std::vector<float>& errors,
                               double bound)
{
    std::vector<Tally> tallies(verdict.pieces.size() + 1);
    for (size_t i = 0; i < errors.size(); ++i)
    {
        Tally& tally = tallies[verdict.owner[i] + 1];
        ++tally.all;
        tally.onLine += errors[i] <= bound;
    }
    tallies.erase(tallies.begin());
    return tallies;
}

//! False if the matrix only cuts a band out of the piece that supports it most.
bool isRigid(const std::vector<Tally>& tallies, float noise)
{
    const Tally& best = *std::max_element(tallies.begin(), tallies.end(),
                                          [](Tally a, Tally b) { return a.onLine < b.onLine; });
    const float share = noise < BENDING_NOISE ? RIGID_SHARE : RIGID_SHARE_OF_WIDE_LINES;
    return static_cast<float>(best.onLine) > share * static_cast<float>(best.all);
}

//! Takes their owners from the matches off their lines, and lists those on them that have none.
std::vector<int> dropAndListLone(const std::vector<float>& errors, double bound, Verdict& verdict)
{
    Array<int>& owner = verdict.owner;
    std::vector<int> survivor(verdict.pieces.size() + 1, NO_PIECE);
    for (size_t p = 0; p < verdict.pieces.size(); ++p)
        if (verdict.pieces[p].sheet > 0)
            survivor[p + 1] = static_cast<int>(p);
    for (size_t i = 0; i < owner.size(); ++i)
        owner[i] = survivor[(owner[i] + 1) * (errors[i] <= bound)];
    return listWhere(static_cast<int>(owner.size()),
                     [&](int i) { return (errors[i] <= bound) & (owner[i] == NO_PIECE); });
}

//! Gives the likely ones of the lone matches to the nearest piece. A line cannot choose between two
//! matches of one keypoint, so it recovers neither.
void recover(const PairSpan& pairs, const std::vector<Rating>& ratings,
             const std::vector<float>& errors, double unit, float noise, Array<int>& owner)
{
    std::vector<int> recovered;
    for (const Rating& rating : ratings)
    {
        const float error2 = square(static_cast<float>(errors[rating.match] / unit));
        if (rating.odds * densityOfError(error2, noise / std::sqrt(rating.precision)) >
            RECOVERY_ODDS)
        {
            owner[rating.match] = rating.piece;
            recovered.push_back(rating.match);
        }
    }
    dropContested(pairs, recovered, owner);
}

//! Keeps the strongest of the sheets that still own matches.
void limitSheets(int maxSheets, Verdict& verdict)
{
    std::vector<int> rank(verdict.pieces.size() + 1);
    for (const int owner : verdict.owner)
        if (owner != NO_PIECE)
            rank[verdict.pieces[owner].sheet] = 1;
    std::partial_sum(rank.begin(), rank.end(), rank.begin());
    for (int& owner : verdict.owner)
        if (owner != NO_PIECE && rank[verdict.pieces[owner].sheet] > maxSheets)
            owner = NO_PIECE;
}

bool findFixedGeometry(const Matches& matches, const Verdict& verdict, const Sample& sample,
                       const Plausibility& plausibility, float maxNoise, EpipolarFit& geometry)
{
    Electorate voters(matches, verdict.owner, sample, plausibility);
    const Plane plane = findDominantPlane(voters, verdict.pieces);
    const auto search = [&](const CameraPrior* prior) {
        for (int round = 0; round < MAX_RECOUNTS; ++round)
        {
            if (!findGeometry(voters, plane, prior, maxNoise, geometry))
                return false;
            if (!discountRepeats(voters, plane, geometry.fundamental, geometry.noise))
                break;
        }
        return fixesEpipole(voters, plane, geometry.fundamental, geometry.noise);
    };
    // Where the prior has led nowhere, the cameras may be unusual.
    const CameraPrior ordinary(matches);
    return (search(&ordinary) || search(nullptr)) &&
           !deforms(matches.pairs.span(), sample.members, geometry);
}

//! False if the sheets fix no matrix. The verdict is then unchanged.
bool imposeRigidity(const Matches& matches, const Settings& settings, Verdict& verdict)
{
    const Sample sample(verdict.owner);
    if (sample.members.empty())
        return false;
    const float maxNoise = maxNoiseOf(verdict, sample.members);
    if (isStill(matches, sample.members, maxNoise))
        return false;
    Plausibility plausibility(matches, verdict, sample);
    EpipolarFit geometry;
    if (!findFixedGeometry(matches, verdict, sample, plausibility, maxNoise, geometry))
        return false;

    const Mat matrix = toCallerFundamental(geometry.fundamental, matches.frame1, matches.frame2);
    std::vector<float> errors(matches.pairs.size());
    measureSampsonErrors(matches.pairs.span(), matrix, matches.frame1, matches.frame2,
                         errors.data());
    const double unit = std::max(matches.frame1.unit, matches.frame2.unit);
    const double automatic = std::max(MAX_NOISES * geometry.noise, MIN_BOUND) * unit;
    const std::vector<Tally> tallies =
        tallyPieces(verdict, errors, std::max(automatic, settings.threshold));
    if (!checkRange(matrix) || !isRigid(tallies, geometry.noise))
        return false;

    verdict.threshold = settings.threshold > 0 ? settings.threshold : automatic;
    for (size_t p = 0; p < tallies.size(); ++p)
        if (2 * tallies[p].onLine < tallies[p].all)
            verdict.pieces[p].sheet = 0;
    const double bound =
        std::max(verdict.threshold - ROUNDING_MARGIN * unit, verdict.threshold / 2);
    const std::vector<int> lone = dropAndListLone(errors, bound, verdict);
    std::vector<Rating> ratings;
    if (plausibility.landmarks.forgetDropped(verdict.pieces))
        plausibility.rate(lone, 0, ratings);
    recover(matches.pairs.span(), ratings, errors, unit, geometry.noise, verdict.owner);
    if (settings.maxSheets > 0)
        limitSheets(settings.maxSheets, verdict);
    // A user's threshold may have left no match, and empty views have no matrix.
    if (std::any_of(verdict.owner.begin(), verdict.owner.end(),
                    [](int owner) { return owner != NO_PIECE; }))
    {
        verdict.geometry.kind = GEOMETRY_GENERAL;
        verdict.geometry.matrix = matrix;
        verdict.geometry.binding = true;
    }
    return true;
}

} // namespace

Verdict learnRigid(const Matches& matches, const Settings& settings)
{
    // The geometry needs every sheet, and the threshold will bound another error.
    Verdict verdict = learnSheets(matches, Settings());
    if (imposeRigidity(matches, settings, verdict) ||
        (settings.threshold == 0 && settings.maxSheets == 0))
        return verdict;
    return learnSheets(matches, settings);
}

} // namespace svmcv
} // namespace cv
