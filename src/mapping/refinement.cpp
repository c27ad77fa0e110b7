// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "refinement.hpp"

#include "../base/homography.hpp"
#include "../base/parallel.hpp"
#include "../base/residuals.hpp"
#include "../base/sampling.hpp"
#include "clusters.hpp"
#include "evidence.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A piece is learnt from at most so many matches. More would add little to so few anchors.
const int MAX_SAMPLE = 16384;

//! Training is quadratic in the anchors, so the square root of the matches keeps it linear.
const float ANCHORS_PER_ROOT = 3.2f;
const int MIN_ANCHORS = 64;
const int MAX_ANCHORS = 200;

//! Fewer anchors cannot prove a bend, since a homography leaves them so little freedom.
const int BENDING_ANCHORS = 9;

//! The kernel's first length in spacings, and the steps by which the search may change it.
const float FIRST_LENGTH = 4.5f;
const float LENGTH_STEP = 1.5f;
const int MAX_STEPS = 3;

//! Each length is tried on so many parts of the anchors, after training on the others.
const int FOLDS = 3;

//! The degrees of freedom of the loss that judges a length. Anchors are robust means already, and
//! a heavier tail would excuse a misfit at the rim.
const float LOSS_FREEDOM = 30;

//! A bend must predict the anchors better than the plane does, by so many nats.
const float MIN_GAIN = 3;

//! Iterations per anchor, for a draft and for the result. A long kernel converges slowly.
const int DRAFT_ITERATIONS = 12;
const int FINAL_ITERATIONS = 120;

//! With a thin tube and a high bound C, the regression is the mean of a Gaussian process. The first
//! two are shares of an anchor's noise, and the last a multiple of the bend.
const double TUBE = 0.02;
const double ACCURACY = 0.5;
const double WEIGHT_BOUND = 1000;

//! No noise is taken to be smaller: about the rounding of a float coordinate, with a margin.
const float MIN_NOISE = 0.001f;

//! The median of a Gaussian's squared length in two dimensions, per variance.
const float MEDIAN_ERROR2 = 1.386f;

//! Robust weights use this many variances as their scale: they then cost Gaussian noise little.
const float ROBUST_VARIANCES = 2;

//! Rounds of reweighting for a homography.
const int PLANE_ROUNDS = 7;

//! Keeps a match near the horizon of a homography from outweighing the others.
const float MIN_DENOMINATOR = 0.1f;

class ViewRefiner
{
public:
    //! A view whose matches fix no homography stays as it is.
    void refine(const PairSpan& members, View& view)
    {
        drawSample(members);
        View plane = view;
        if (sample_.size() < MIN_MATCHES || !fitPlane(plane))
            return;
        const int wanted = cvCeil(ANCHORS_PER_ROOT * std::sqrt(sample_.size()));
        clusters_.group(sample_.span(), std::min(std::max(wanted, MIN_ANCHORS), MAX_ANCHORS));
        summarise(view);
        view.homography = plane.homography;

        float length = FIRST_LENGTH * clusters_.spacing;
        if (clusters_.samples.size() >= BENDING_ANCHORS)
        {
            draft(view, length);
            if (chooseLength(plane, length))
            {
                draft(view, length);
                return train(view, clusters_.samples.span(), clusters_.weight.data(), length,
                             FINAL_ITERATIONS);
            }
        }
        learner_.setSamples(view, clusters_.samples.span());
    }

private:
    void drawSample(const PairSpan& members)
    {
        const int count = std::min(members.size, MAX_SAMPLE);
        std::vector<int> indices(count);
        for (int k = 0; k < count; ++k)
            indices[k] = sampleIndex(k, count, members.size);
        sample_.gather(members, indices.data(), count);
    }

    //! Measures the noise about a view, and gives each match its robust weight.
    void weigh(const View& view)
    {
        const int size = sample_.size();
        errors_.measure(view, sample_.span());
        scratch_.assign(errors_.error2.begin(), errors_.error2.begin() + size);
        noise_ = std::max(std::sqrt(median(scratch_.data(), size) / MEDIAN_ERROR2), MIN_NOISE);
        errors_.weigh({ROBUST_VARIANCES * square(noise_), 0, 1, 0}, size);
    }

    void summarise(const View& view)
    {
        weigh(view);
        clusters_.average(sample_.span(), view, errors_);
    }

    //! Reweighted least squares, from an affine map on. Dividing by the denominators makes its
    //! error the geometric one.
    bool fitPlane(View& view)
    {
        for (int round = 0; round < PLANE_ROUNDS; ++round)
        {
            weigh(view);
            const Matx33f& h = view.homography;
            for (int i = 0; i < sample_.size(); ++i)
                errors_.weight[i] /=
                    square(std::max(h(2, 0) * sample_.x()[i] + h(2, 1) * sample_.y()[i] + h(2, 2),
                                    MIN_DENOMINATOR));

            if (!fitHomography(sample_.span(), errors_.weight.data(), USUAL_PERSPECTIVE,
                               view.homography))
                return false;
            view.anchors.resize(0);
            view.bias = Point2f();
        }
        return true;
    }

    //! A quick fit. It sheds the error of the last view from the weights and from the noise.
    void draft(View& view, float length)
    {
        train(view, clusters_.samples.span(), clusters_.weight.data(), length, DRAFT_ITERATIONS);
        summarise(view);
    }

    //! Moves to the length that predicts best. False if the plane alone does about as well.
    bool chooseLength(const View& plane, float& length)
    {
        const float first = length;
        float least = crossValidate(plane, length);
        for (const float factor : {1 / LENGTH_STEP, LENGTH_STEP})
        {
            for (int step = 0; step < MAX_STEPS; ++step)
            {
                const float loss = crossValidate(plane, length * factor);
                if (!(loss < least))
                    break;
                least = loss;
                length *= factor;
            }
            if (length != first)
                break;
        }
        return least < lossOf(plane, clusters_.samples.span(), clusters_.weight.data()) - MIN_GAIN;
    }

    void train(View& view, const PairSpan& samples, const float* weights, float length, int effort)
    {
        view.basis = BASIS_GAUSSIAN;
        view.gamma = 1 / square(length);
        // The ridge is the variance of an anchor over that of the bend.
        const float bend = std::max(learner_.setSamples(view, samples), MIN_NOISE);
        scratch_.resize(samples.size);
        for (int i = 0; i < samples.size; ++i)
            scratch_[i] = square(noise_ / bend) / weights[i];
        const double noise =
            noise_ *
            std::sqrt(samples.size / std::accumulate(weights, weights + samples.size, 0.0));
        learner_.train(
            view, scratch_.data(),
            {TUBE * noise, WEIGHT_BOUND * bend, ACCURACY * noise, effort * samples.size});
    }

    //! -ln of the likelihood of anchors under Student's t.
    float lossOf(const View& view, const PairSpan& samples, const float* weights)
    {
        errors_.measure(view, samples);
        float loss = 0;
        for (int i = 0; i < samples.size; ++i)
            loss += (LOSS_FREEDOM + 2) / 2 *
                    std::log1p(errors_.error2[i] * weights[i] / (LOSS_FREEDOM * square(noise_)));
        return loss;
    }

    float crossValidate(View view, float length)
    {
        const PairSpan samples = clusters_.samples.span();
        float loss = 0;
        for (int fold = 0; fold < FOLDS; ++fold)
        {
            std::vector<int> rows[2];
            std::vector<float> weights[2];
            for (int i = 0; i < samples.size; ++i)
            {
                rows[i % FOLDS == fold].push_back(i);
                weights[i % FOLDS == fold].push_back(clusters_.weight[i]);
            }
            part_.gather(samples, rows[0].data(), static_cast<int>(rows[0].size()));
            train(view, part_.span(), weights[0].data(), length, DRAFT_ITERATIONS);
            part_.gather(samples, rows[1].data(), static_cast<int>(rows[1].size()));
            loss += lossOf(view, part_.span(), weights[1].data());
        }
        return loss;
    }

    Pairs sample_, part_;
    Errors errors_;
    Clusters clusters_;
    ViewLearner learner_;
    std::vector<float> scratch_;
    float noise_ = 1;
};

//! In the caller's pixels.
double largestResidual(const Model& model, const Piece& piece, const PairSpan& members)
{
    std::vector<float> residuals(members.size + 1);
    measureResiduals(members, {piece}, model.frame1, model.frame2, residuals.data());
    return *std::max_element(residuals.begin(), residuals.end());
}

} // namespace

Model refineModel(Model model)
{
    const std::vector<Pairs> members = membersOfPieces(model);
    const auto refineViews = [&](const Range& views) {
        ViewRefiner refiner;
        for (int v = views.start; v < views.end; ++v)
            if (v % 2 == 0)
                refiner.refine(members[v / 2].span(), model.pieces[v / 2].forward);
            else
            {
                View view = model.pieces[v / 2].backward();
                refiner.refine(swapped(members[v / 2].span()), view);
                model.pieces[v / 2].setBackward(std::move(view));
            }
    };
    parallel_for_(Range(0, 2 * static_cast<int>(members.size())), refineViews);

    // The threshold stays a bound on the kept residuals. Sampson errors do not change.
    for (size_t p = 0; p < members.size() && !model.geometry.binding; ++p)
        model.threshold =
            std::max(model.threshold, largestResidual(model, model.pieces[p], members[p].span()));
    return model;
}

} // namespace svmcv
} // namespace cv
