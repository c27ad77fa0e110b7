// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The smooth part of a refined view: a homography, and as much bend as the matches prove.

#include "../precomp.hpp"

#include "../base/detail.hpp"
#include "../base/homography.hpp"
#include "refinement.hpp"
#include "trend.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Training is quadratic in the anchors, so the square root of the matches keeps it linear.
const float ANCHORS_PER_ROOT = 3;
const int MIN_ANCHORS = 64;
const int MAX_ANCHORS = 200;

//! Anchors are at least SAME_CORNER apart, but matches in one spot still
//! get this many across, to fix a rotation and a scale.
const float MIN_ACROSS = 12;

//! Fewer anchors cannot prove a bend, since a homography leaves them so little freedom.
const int BENDING_ANCHORS = 7;

//! A bend must explain the anchors better than a homography does, by this many nats, and a step of
//! the search must gain the second.
const double MIN_GAIN = 3, MIN_STEP_GAIN = 0.5;

//! The slight bend of a lens or of depth across a whole photograph, in pixels. Matches in clusters
//! that it explains better than perspective does would otherwise tilt the far corners.
const float LENS_LENGTH = 600, LENS_BEND = 10;

//! The kernel's length in spacings: where the search starts, its step, and its range. A shorter
//! kernel ripples between the anchors, and a longer one converges too slowly.
const float FIRST_LENGTH = 4, LENGTH_STEP = 1.3f;
const float MIN_LENGTH = 1.5f, MAX_LENGTH = 9;

//! Bend::power's step, and the least at which an anchor shows a bend.
const float POWER_STEP = 3, MIN_POWER = 0.1f;

//! The solver resolves so much of an anchor's power for each iteration per anchor.
const float POWER_PER_ITERATION = 120;

//! The search takes at most this many steps, before the draft and after it.
const int DRAFT_STEPS = 1, FINAL_STEPS = 6;

//! The solver's iterations per anchor. Each costs a pass over the anchors, so the result gets its
//! budget divided by their square, within a range.
const int DRAFT_ITERATIONS = 5, POLISH_ITERATIONS = 4;
const int BUDGET = 200000, MIN_ITERATIONS = 12, MAX_ITERATIONS = 100;

//! The ridge of an ordinary anchor in the polish.
const float POLISH_RIDGE = 0.3f;

//! With a thin tube and a high bound C, the regression is the mean of a Gaussian process. The first
//! two are shares of an anchor's noise, and the last a multiple of the bend.
const double TUBE = 0.02;
const double ACCURACY = 0.5;
const double WEIGHT_BOUND = 1000;

//! Rounds of reweighting and of Gauss-Newton for a flat view.
const int FLAT_ROUNDS = 2;

//! The homography about which the trend is linearised. A fit under the usual perspective is the
//! steadiest, but flattens a steep one, and the trend would take what that leaves for noise.
Matx33f chooseStart(const PairSpan& matches, const std::vector<float>& weights,
                    const float* paddedWeights, float pixel, const Matx33f& given)
{
    // Sheets that move apart can have a mirror image as their best fit.
    const auto unmirrored = [&](const Matx33f& fit) {
        return determinant(fit) * determinant(given) < 0 ? given : fit;
    };
    Matx33f usual = given, steep = given;
    fitHomography(matches, paddedWeights, USUAL_PERSPECTIVE / pixel, usual);
    fitHomography(matches, paddedWeights, ANY_PERSPECTIVE, steep);
    View plane;
    Matx33f best = plane.homography = unmirrored(usual);
    double least = misfitOf(plane, matches, weights) / CLEARLY_WORSE;
    for (const Matx33f& other : {given, unmirrored(steep)})
    {
        plane.homography = clearOfHorizon(other, matches);
        const double misfit = misfitOf(plane, matches, weights);
        if (misfit < least)
        {
            least = misfit;
            best = plane.homography;
        }
    }
    return best;
}

class SmoothViewLearner
{
public:
    SmoothViewLearner(const PairSpan& matches, float pixel, View& view)
        : matches_(matches), pixel_(pixel), view_(view), trend_(pixel)
    {
    }

    //! Of the anchors. The view has no detail finer than that.
    float spacing() const { return spacing_; }

    bool learn(const std::vector<float>& weights, float noise2)
    {
        const int wanted = cvCeil(ANCHORS_PER_ROOT * std::sqrt(matches_.size));
        group(std::min(std::max(wanted, MIN_ANCHORS), MAX_ANCHORS));
        std::copy_n(weights.begin(), matches_.size, roomFor(errors_.weight, matches_.size));
        const Matx33f start =
            chooseStart(matches_, weights, errors_.weight.data(), pixel_, view_.homography);
        if (!(std::abs(determinant(start)) > 0))
            return false;
        View plane;
        plane.homography = start;
        plane.tolerance = view_.tolerance;
        view_ = plane;
        errors_.measure(view_, matches_);
        // A guess from views that missed the perspective would let the trend's priors flatten it
        // again.
        const float startNoise2 = noise2Of(errors_.error2.data(), matches_.size);
        noise2_ = std::min(noise2, static_cast<float>(CLEARLY_WORSE) * startNoise2);
        summarise();

        // The draft sheds the error of the filter's views from the weights, and lets each cluster's
        // mean allow for the curvature within it.
        TrendFitter::Fit fit = chooseBend({FIRST_LENGTH * spacing(), 0}, DRAFT_STEPS);
        train(fit, DRAFT_ITERATIONS);
        if (fit.bend.power > 0)
        {
            reweigh();
            fit = chooseBend(fit.bend, FINAL_STEPS);
            train(fit, iterations());
        }
        while (folds(view_))
        {
            const float power = fit.bend.power / square(POWER_STEP);
            fit = trend_.fit({fit.bend.length, power * perAnchor() > MIN_POWER ? power : 0});
            train(fit, iterations());
        }
        for (int round = 0; round < FLAT_ROUNDS && fit.bend.power == 0; ++round)
        {
            reweigh();
            train(trend_.fit(fit.bend), 0);
        }
        return true;
    }

private:
    //! Groups the matches around centres from farthest-point sampling. Unlike a grid, that spends
    //! all centres where the matches are, and reaches their rim.
    void group(int wanted)
    {
        cluster_.assign(matches_.size, 0);
        std::vector<float> nearest2(matches_.size, FLT_MAX), radii;
        const float least =
            clamped(diagonal(boundsOf(matches_)) / MIN_ACROSS, FLT_MIN, SAME_CORNER);
        int centre = 0;
        do
        {
            const int number = static_cast<int>(radii.size());
            const float x = matches_.x[centre], y = matches_.y[centre];
            int* cluster = cluster_.data();
            for (int i = 0, size = matches_.size; i < size; ++i)
            {
                const float distance2 = square(matches_.x[i] - x) + square(matches_.y[i] - y);
                cluster[i] += (number - cluster[i]) * (distance2 < nearest2[i]);
                nearest2[i] = std::min(nearest2[i], distance2);
            }
            centre = static_cast<int>(std::max_element(nearest2.begin(), nearest2.end()) -
                                      nearest2.begin());
            radii.push_back(std::sqrt(nearest2[centre]));
        } while (static_cast<int>(radii.size()) < wanted && radii.back() > least);

        weights_.resize(radii.size());
        // The last radius falls to 0 as the matches run out, so this is scaled from half the
        // centres.
        spacing_ = std::max(radii[radii.size() / 2] / std::sqrt(2.f), SAME_CORNER);
    }

    //! A view comes closer to its own matches than to others, so their errors understate the noise.
    void reweigh()
    {
        errors_.measure(view_, matches_);
        const float typical2 = noise2Of(errors_.error2.data(), matches_.size);
        const float scale2 = std::max(typical2, noise2_);
        for (int i = 0; i < matches_.size; ++i)
            errors_.weight[i] = robustWeight(errors_.error2[i], 2 * scale2);
        noise2_ = std::max(typical2, std::min(noise2_, 4 * typical2));
        summarise();
    }

    //! Of the solver, per anchor.
    int iterations() const
    {
        return std::min(std::max(BUDGET / square(samples_.size()), MIN_ITERATIONS), MAX_ITERATIONS);
    }

    //! The most that those iterations resolve.
    float mostPower() const
    {
        return POWER_PER_ITERATION * static_cast<float>(iterations()) /
               *std::max_element(weights_.begin(), weights_.end());
    }

    //! Matches, in the mean.
    float perAnchor() const
    {
        return std::accumulate(weights_.begin(), weights_.end(), 0.f) /
               static_cast<float>(weights_.size());
    }

    void summarise()
    {
        std::vector<Anchor> anchors;
        average(
            matches_, errors_, static_cast<int>(weights_.size()),
            [&](int i) { return cluster_[i]; }, anchors);
        samples_ = samplesOf(anchors, view_);
        for (size_t c = 0; c < anchors.size(); ++c)
            weights_[c] = anchors[c].weight;
        trend_.setSamples(samples_.span(), weights_.data(), view_.homography, noise2_);
    }

    //! A first power of 0 is guessed from the homography's misfit.
    TrendFitter::Fit chooseBend(Bend first, int steps)
    {
        const TrendFitter::Fit flat = trend_.fit({first.length, 0});
        const float misfit2 = static_cast<float>(flat.noise2);
        TrendFitter::Fit simple = trend_.fit(
            {LENS_LENGTH * pixel_, std::min(square(LENS_BEND * pixel_) / misfit2, mostPower())});
        if (!(simple.loss < flat.loss - MIN_GAIN))
            simple = flat;
        if (samples_.size() < BENDING_ANCHORS)
            return simple;

        if (first.power == 0 || first.length > MAX_LENGTH * spacing())
            first = {FIRST_LENGTH * spacing(), std::max(2 * misfit2 / noise2_, 1.f) / perAnchor()};
        const double needed = simple.loss - MIN_GAIN;
        const TrendFitter::Fit best = climb(first, steps, needed);
        return best.loss < needed ? best : simple;
    }

    //! Lowers the loss along each axis, and along the ridge on which a longer kernel needs more
    //! power. It stops at a minimum, or after this many steps once the loss is low enough.
    TrendFitter::Fit climb(Bend first, int steps, double enough)
    {
        const Point moves[] = {{0, 1}, {0, -1}, {1, 1}, {-1, -1}, {-1, 0}, {1, 0}};
        const int count = sizeof(moves) / sizeof(moves[0]);
        const float most = mostPower();
        first.power = std::min(first.power, most);
        TrendFitter::Fit best = trend_.fit(first);
        std::vector<Point> tried(1);
        Point here;
        for (int move = 0, failures = 0; failures < count && (steps > 0 || !(best.loss < enough));)
        {
            const Point next = here + moves[move];
            const Bend bend = {
                first.length * std::pow(LENGTH_STEP, static_cast<float>(next.x)),
                std::min(first.power * std::pow(POWER_STEP, static_cast<float>(next.y)), most)};
            const bool open = bend.length >= MIN_LENGTH * spacing() &&
                              bend.length <= MAX_LENGTH * spacing() &&
                              bend.power * perAnchor() > MIN_POWER &&
                              (next.x != here.x || bend.power != best.bend.power) &&
                              std::find(tried.begin(), tried.end(), next) == tried.end();
            tried.push_back(next);
            const TrendFitter::Fit fit = open ? trend_.fit(bend) : best;
            if (fit.loss < best.loss - MIN_STEP_GAIN)
            {
                best = fit;
                here = next;
                failures = 0;
                --steps;
            }
            else
            {
                move = (move + 1) % count;
                ++failures;
            }
        }
        return best;
    }

    void train(const TrendFitter::Fit& fit, int effort)
    {
        const PairSpan samples = samples_.span();
        noise2_ = static_cast<float>(fit.noise2);
        view_.homography = trend_.homographyOf(fit);
        view_.basis = BASIS_GAUSSIAN;
        view_.gamma = 1 / square(fit.bend.length);
        const float bend = std::max(learner_.setSamples(view_, samples), LEAST_NOISE);
        if (fit.bend.power == 0)
            return;
        ridge_.resize(samples.size);
        for (int i = 0; i < samples.size; ++i)
            ridge_[i] = 1 / (fit.bend.power * weights_[i]);
        const double noise = std::sqrt(fit.noise2 / perAnchor());
        Regression settings = {TUBE * noise, WEIGHT_BOUND * bend, ACCURACY * noise,
                               effort * samples.size};
        learner_.train(view_, ridge_.data(), settings);
        settings.accuracy /= 4;
        settings.iterations = POLISH_ITERATIONS * samples.size;
        polish(settings);
    }

    //! SMO spends its time on the faint modes of the kernel, and each step there jolts the strong
    //! ones. A second regression, on what the first has left and with a large ridge, settles those
    //! quickly.
    void polish(const Regression& settings)
    {
        const PairSpan samples = samples_.span();
        float *weightU = view_.anchors.u(), *weightV = view_.anchors.v();
        const float ridge = POLISH_RIDGE * perAnchor();
        Errors left;
        left.measure(view_, samples);
        Pairs rest;
        rest.resize(samples.size);
        for (int i = 0; i < samples.size; ++i)
        {
            rest.set(i, samples.x[i], samples.y[i], left.u[i] - ridge_[i] * weightU[i],
                     left.v[i] - ridge_[i] * weightV[i]);
            ridge_[i] = std::max(ridge_[i], ridge / weights_[i]);
        }
        View change = offsetView(view_.gamma);
        learner_.setSamples(change, rest.span());
        learner_.train(change, ridge_.data(), settings);
        for (int i = 0; i < samples.size; ++i)
        {
            weightU[i] += change.anchors.u()[i];
            weightV[i] += change.anchors.v()[i];
        }
        view_.bias += change.bias;
        view_.flat = view_.flat && change.flat;
    }

    const PairSpan matches_;
    const float pixel_; //!< in working units
    View& view_;
    Errors errors_;
    std::vector<int> cluster_; //!< of each match
    Pairs samples_;
    std::vector<float> weights_; //!< how many matches each sample is worth
    float spacing_ = 0, noise2_ = 1;
    TrendFitter trend_;
    ViewLearner learner_;
    std::vector<float> ridge_;
};

} // namespace

double misfitOf(const View& view, const PairSpan& matches, const std::vector<float>& weights)
{
    Errors errors;
    errors.measure(view, matches);
    const auto end = weights.begin() + matches.size;
    return std::inner_product(weights.begin(), end, errors.error2.begin(), 0.0) /
           (2 * std::accumulate(weights.begin(), end, 0.0));
}

bool learnFineView(const PairSpan& matches, const std::vector<float>& weights, float noise2,
                   const Frame& frame, View& view)
{
    SmoothViewLearner learner(matches, frame.pixel(), view);
    if (!learner.learn(weights, noise2))
        return false;
    Mesh mesh = learnDetail(matches, view, {learner.spacing(), 0, false});
    if (!mesh.offsets.empty())
        unfold(view, mesh);
    addMesh(std::move(mesh), view);
    return true;
}

} // namespace svmcv
} // namespace cv
