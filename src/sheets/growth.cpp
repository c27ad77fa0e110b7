// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "../base/grid.hpp"
#include "../base/homography.hpp"
#include "../base/significance.hpp"
#include "stages.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Growth goes on while a round adds this share of matches, or leaves only this share of the
//! squared noise.
const float MIN_GROWTH = 0.07f;
const float IMPROVED = 0.45f;
const int MAX_ROUNDS = 14;

//! A round looks at this many matches, and aims at an anchor for every few of them, up to the most.
//! That tells right matches from gross errors. Near misses are left to sharpenViews().
const int MAX_SAMPLE = 448, MAX_ANCHORS = 30;
const float MEMBERS_PER_ANCHOR = 2.5f;

//! An anchor's ridge is its squared noise over that of the signal, times this.
const float MATCH_RIDGE = 2;

//! The regression's tube, and its most deviations. Errors within about a pixel decide no match.
const float TUBE = 0.8f, TUBE_DEVIATIONS = 2;

//! The backward view is a second chance for what the forward one refused, so it needs better odds.
const float BACKWARD_ODDS = 8;

//! Makes an anchor of each cell of a grid that has two members, and aims at `wanted` of them.
//! If a match alone in its cell makes none, no wrong match can bend the view towards itself.
//! Returns the side of a cell.
float placeAnchors(const PairSpan& members, const Errors& errors, int wanted,
                   std::vector<Anchor>& anchors)
{
    const Box box = boundsOf(members);
    const float width = box.right - box.left + 1, height = box.bottom - box.top + 1;
    const auto fill = [&](float side) {
        const Size cells(std::max(cvRound(width / side), 1), std::max(cvRound(height / side), 1));
        const Size2f cell(width / static_cast<float>(cells.width),
                          height / static_cast<float>(cells.height));
        const Grid grid(Point2f(box.left, box.top), cell, cells);
        average(
            members, errors, grid.size(),
            [&](int i) { return grid.cellOf(members.x[i], members.y[i]); }, anchors);
    };
    const auto filled = [&] {
        const auto holdsTwo = [](const Anchor& anchor) { return anchor.count >= 2; };
        return static_cast<int>(std::count_if(anchors.begin(), anchors.end(), holdsTwo));
    };
    const float count = static_cast<float>(wanted);
    float spacing =
        std::max({std::sqrt(width * height / count), std::max(width, height) / count, SAME_PIXELS});
    fill(spacing);

    // Matches that fill little of their box leave room for finer cells.
    if (3 * filled() < 2 * wanted && spacing > SAME_PIXELS && members.size > 6 * filled())
    {
        spacing = std::max(spacing * std::sqrt(static_cast<float>(std::max(filled(), 1)) / count),
                           std::max(spacing / 3, SAME_PIXELS));
        fill(spacing);
    }

    const int least = filled() > 0 ? 2 : 1;
    const auto isThin = [&](const Anchor& anchor) { return anchor.count < least; };
    anchors.erase(std::remove_if(anchors.begin(), anchors.end(), isThin), anchors.end());
    return spacing;
}

void train(ViewLearner& learner, View& view, const PairSpan& samples,
           const std::vector<Anchor>& anchors, float spacing, float noise)
{
    const float bend = learner.setSamples(view, samples);
    const float noiseShare = square(noise) / (square(bend) + square(noise));
    std::vector<float> ridge(anchors.size());
    for (size_t i = 0; i < anchors.size(); ++i)
        ridge[i] = MATCH_RIDGE * noiseShare / static_cast<float>(anchors[i].count);
    const double tube = std::min(TUBE, TUBE_DEVIATIONS * noise);
    learner.smooth(view, ridge, spacing, bend, tube, tube / 2);
}

} // namespace

bool PieceGrower::grow(Pool& pool, const SeedPatch& patch, Piece& piece)
{
    const Tolerance& tolerance = piece.forward.tolerance;
    membership_.start(patch, piece.forward);
    if (!converge(pool, piece))
        return false;
    deferBackward(piece);

    int count = 0;
    const int* members = membership_.listMembers(pool, piece, count);
    for (int k = 0; k < count; ++k)
        pool.claim(members[k]);
    piece.exact = piece.forward.flat && tolerance.noise2 <= square(minNoise_);
    piece.scattered = membership_.localNoise2 > square(DETECTOR_NOISE);

    const float hits = static_cast<float>(count) * pool.weight();
    const float trials = std::max(membership_.candidates * pool.weight(), hits);
    const float chance =
        static_cast<float>(CV_PI) * std::max(4 * tolerance.noise2, 1.f) / pool.targetArea();
    piece.significance = std::max(
        patch.significance, negLogBinomialTail(hits - FREE_MATCHES, trials - FREE_MATCHES, chance) -
                                FREE_MATCHES * std::log(trials));
    piece.sheet = 1;
    piece.natsPerMatch = piece.significance / hits;
    return true;
}

bool PieceGrower::converge(const Pool& pool, Piece& piece)
{
    View& view = piece.forward;
    bool rested = false;
    for (int round = 0; round < MAX_ROUNDS; ++round)
    {
        const float before = membership_.members + membership_.plausible;
        const float noise2Before = view.tolerance.noise2;
        relearn(view);
        membership_.update(pool, piece, scale2_, MAX_SAMPLE);
        if (membership_.members < MIN_MATCHES)
            return false;
        if (membership_.members + membership_.plausible > before * (1 + MIN_GROWTH))
            continue;
        if (view.tolerance.noise2 <= IMPROVED * noise2Before)
            continue;
        // A small piece gets one round more.
        if (rested || membership_.members > FEW_MEMBERS)
            break;
        rested = true;
    }
    return true;
}

void PieceGrower::relearn(View& view)
{
    const PairSpan sample = membership_.sample();
    const int wanted = std::max(cvRound(static_cast<float>(sample.size) / MEMBERS_PER_ANCHOR), 1);
    const float spacing =
        placeAnchors(sample, membership_.errors(), std::min(wanted, MAX_ANCHORS), anchors_);
    samples_ = samplesOf(anchors_, view);
    centre_ = Point2f();
    for (const Anchor& anchor : anchors_)
        centre_ += anchor.place / static_cast<float>(anchors_.size());

    // If the fit collapses, the last homography stays.
    fitHomography(sample, membership_.errors().weight.data(), USUAL_PERSPECTIVE, view.homography);
    scale2_ = squaredScaleAt(view.homography, centre_);
    noise_ = std::sqrt(std::min(membership_.localNoise2, view.tolerance.noise2));
    train(learner_, view, samples_.span(), anchors_, spacing, noise_);
    view.tolerance.spacing2 = square(spacing);
}

//! The backward view has the same anchors and tolerance, seen from image 2.
void PieceGrower::deferBackward(Piece& piece) const
{
    const float scale = std::sqrt(scale2_);
    const Tolerance& forward = piece.forward.tolerance;
    const Matx33f inverse = invertHomography(piece.forward.homography, centre_);
    const Tolerance tolerance = {forward.noise2 / scale2_, forward.drift2 / scale2_,
                                 forward.spacing2 * scale2_,
                                 forward.chance * scale2_ * BACKWARD_ODDS};
    const Pairs& samples = samples_;
    const std::vector<Anchor>& anchors = anchors_;
    const float spacing = std::sqrt(tolerance.spacing2), noise = noise_ / scale;
    piece.setBackward(tolerance, [inverse, tolerance, samples, anchors, spacing, noise] {
        View view;
        view.homography = inverse;
        view.tolerance = tolerance;
        ViewLearner learner;
        train(learner, view, swapped(samples.span()), anchors, spacing, noise);
        return view;
    });
}

} // namespace svmcv
} // namespace cv
