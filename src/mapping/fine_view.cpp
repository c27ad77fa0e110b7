// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Learns a refined view: a homography, and as much bend and detail as the matches prove.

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

//! A bend must explain the anchors better than a homography does, by this many nats.
const double MIN_GAIN = 3;

//! The kernel's length in spacings: its range, and the step of the search. A shorter kernel ripples
//! between the anchors, and a longer one converges too slowly.
const float MIN_LENGTH = 1.5f, MAX_LENGTH = 9, LENGTH_STEP = 1.3f;

//! Bend::power's step, and the least at which an anchor shows a bend.
const float POWER_STEP = 3, MIN_POWER = 0.1f;

//! The solver resolves so much of an anchor's power for each iteration per anchor.
const float POWER_PER_ITERATION = 120;

//! Each of the solver's iterations per anchor costs a pass over the anchors, so the result gets a
//! budget divided by their square, but no fewer than these.
const int BUDGET = 200000, MIN_ITERATIONS = 12;

//! The ridge of an ordinary anchor in the polish.
const float POLISH_RIDGE = 0.3f;

//! The bound C, as a multiple of the bend. It is so high that only the ridge holds the weights.
const double WEIGHT_BOUND = 1000;

//! Rounds of reweighting and of Gauss-Newton for a flat view.
const int FLAT_ROUNDS = 2;

//! A misfit is clearly worse than another at this multiple: twice the error.
const float CLEARLY_WORSE = 4;

class FineViewLearner
{
public:
    FineViewLearner(const PairSpan& matches, float pixel, View& view)
        : matches_(matches), pixel_(pixel), view_(view), trend_(pixel)
    {
    }

    bool learn(const std::vector<float>& weights, float noise2)
    {
        const int wanted = cvCeil(ANCHORS_PER_ROOT * std::sqrt(matches_.size));
        group(std::min(std::max(wanted, MIN_ANCHORS), MAX_SAMPLES));
        std::copy_n(weights.begin(), matches_.size, roomFor(errors_.weight, matches_.size));
        View plane;
        plane.homography = chooseStart(view_.homography);
        plane.tolerance = view_.tolerance;
        if (!(std::abs(determinant(plane.homography)) > 0))
            return false;
        view_ = plane;
        errors_.measure(view_, matches_);
        // A guess from views that missed the perspective would let the trend's priors flatten it
        // again.
        const float startNoise2 = noise2Of(errors_.error2.data(), matches_.size);
        noise2_ = std::min(noise2, CLEARLY_WORSE * startNoise2);
        summarise();

        // The draft sheds the error of the filter's views from the weights, and lets each cluster's
        // mean allow for the curvature within it.
        TrendFitter::Fit fit = chooseBend({1, 0});
        train(fit, QUICK_ITERATIONS);
        if (fit.bend.power > 0)
        {
            reweigh();
            fit = chooseBend(fit.bend);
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
        Mesh mesh = learnDetail(matches_, view_, {spacing_, 0, false});
        if (!mesh.offsets.empty())
            unfold(view_, mesh);
        addMesh(std::move(mesh), view_);
        return true;
    }

private:
    //! The homography about which the trend is linearised. A fit under the usual perspective is the
    //! steadiest, but flattens a steep one, and the trend would take what that leaves for noise.
    Matx33f chooseStart(const Matx33f& given)
    {
        const float* weight = errors_.weight.data();
        const auto fitted = [&](float perspective) {
            Matx33f fit = given;
            fitHomography(matches_, weight, perspective, fit);
            // Sheets that move apart can have a mirror image as their best fit.
            return determinant(fit) * determinant(given) < 0 ? given : fit;
        };
        const auto misfitOf = [&](const Matx33f& homography) {
            errors_.measure(homography, matches_);
            return std::inner_product(weight, weight + matches_.size, errors_.error2.begin(), 0.0);
        };
        const Matx33f usual = fitted(USUAL_PERSPECTIVE / pixel_);
        const Matx33f own = clearOfHorizon(given, matches_);
        const Matx33f loose = clearOfHorizon(fitted(ANY_PERSPECTIVE), matches_);
        const Matx33f steep = misfitOf(loose) < misfitOf(own) ? loose : own;
        return CLEARLY_WORSE * misfitOf(steep) < misfitOf(usual) ? steep : usual;
    }

    //! Groups the matches around centres from farthest-point sampling. Unlike a grid, that spends
    //! all centres where the matches are, and reaches their rim.
    void group(int wanted)
    {
        cluster_.assign(matches_.size, 0);
        std::vector<float> nearest2(matches_.size, FLT_MAX), radii;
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
        } while (static_cast<int>(radii.size()) < wanted && radii.back() > SAME_CORNER);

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
        return std::max(BUDGET / square(std::max(samples_.size(), MIN_ANCHORS)), MIN_ITERATIONS);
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

    //! Lowers the loss along each axis, and along the ridge on which a longer kernel needs more
    //! power, until it finds a minimum. A power of 0 asks for a draft, which starts from a guess
    //! and stops at the first step that beats a flat view.
    TrendFitter::Fit chooseBend(Bend first)
    {
        TrendFitter::Fit flat = trend_.fit({first.length, 0});
        // A homography fits so few anchors whatever their bend.
        if (samples_.size() <= MIN_MATCHES)
            return flat;
        const bool draft = first.power == 0;
        if (draft)
            first = {std::sqrt(MIN_LENGTH * MAX_LENGTH) * spacing_,
                     std::max(2 * static_cast<float>(flat.noise2) / noise2_, 1.f) / perAnchor()};
        const float most = mostPower();
        first.power = std::min(first.power, most);

        const Point moves[] = {{0, 1}, {0, -1}, {1, 1}, {-1, -1}, {-1, 0}, {1, 0}};
        const int count = sizeof(moves) / sizeof(moves[0]);
        const double needed = flat.loss - MIN_GAIN;
        TrendFitter::Fit best = trend_.fit(first);
        std::vector<Point> tried(1);
        Point here;
        for (int move = 0, failures = 0; failures < count;)
        {
            const Point next = here + moves[move];
            const Bend bend = {
                first.length * std::pow(LENGTH_STEP, static_cast<float>(next.x)),
                std::min(first.power * std::pow(POWER_STEP, static_cast<float>(next.y)), most)};
            const bool open = bend.length >= MIN_LENGTH * spacing_ &&
                              bend.length <= MAX_LENGTH * spacing_ &&
                              bend.power * perAnchor() > MIN_POWER &&
                              (next.x != here.x || bend.power != best.bend.power) &&
                              std::find(tried.begin(), tried.end(), next) == tried.end();
            tried.push_back(next);
            const TrendFitter::Fit fit = open ? trend_.fit(bend) : best;
            if (fit.loss < best.loss)
            {
                best = fit;
                here = next;
                failures = draft && best.loss < needed ? count : 0;
            }
            else
            {
                move = (move + 1) % count;
                ++failures;
            }
        }
        return best.loss < needed ? best : flat;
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
        Regression settings = {THIN_TUBE * noise, WEIGHT_BOUND * bend, FINE_ACCURACY * noise,
                               effort * samples.size};
        learner_.train(view_, ridge_.data(), settings);
        settings.accuracy /= 4;
        settings.iterations = QUICK_ITERATIONS * samples.size;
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
    float spacing_ = 0;          //!< of the anchors
    float noise2_ = 1;
    TrendFitter trend_;
    ViewLearner learner_;
    std::vector<float> ridge_;
};

} // namespace

bool learnFineView(const PairSpan& matches, const std::vector<float>& weights, float noise2,
                   const Frame& frame, View& view)
{
    return FineViewLearner(matches, frame.pixel(), view).learn(weights, noise2);
}

} // namespace svmcv
} // namespace cv
