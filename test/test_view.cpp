// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Holds the fast training and evaluation of a view to cv::ml::SVM used the ordinary way.

#include "test_precomp.hpp"

#include "../src/base/view.hpp"

#include "opencv2/ml.hpp"

namespace opencv_test {
namespace {

const float GAMMA = 1 / (250.f * 250.f);
const Regression REGRESSION = {0.5, 100, 1e-3, 100000};

class Multiquadric CV_FINAL : public ml::SVM::Kernel
{
public:
    int getType() const CV_OVERRIDE { return ml::SVM::CUSTOM; }

    void calc(int count, int width, const float* samples, const float* other,
              float* results) CV_OVERRIDE
    {
        for (int i = 0; i < count; ++i)
            results[i] = 1 / std::sqrt(1 + GAMMA * normL2Sqr<float, float>(samples + i * width,
                                                                           other, width));
    }
};

//! One component, trained on the points themselves and evaluated by predict().
Mat1f predictedBySvm(int basis, const Mat1f& sources, const Mat1f& responses, const Mat1f& queries)
{
    const Ptr<ml::SVM> svm = ml::SVM::create();
    svm->setType(ml::SVM::EPS_SVR);
    svm->setKernel(ml::SVM::RBF);
    svm->setGamma(GAMMA);
    if (basis == BASIS_MULTIQUADRIC)
        svm->setCustomKernel(makePtr<Multiquadric>());
    svm->setP(REGRESSION.epsilon);
    svm->setC(REGRESSION.c);
    svm->setTermCriteria(
        {TermCriteria::COUNT + TermCriteria::EPS, REGRESSION.iterations, REGRESSION.accuracy});
    svm->train(sources, ml::ROW_SAMPLE, responses.clone());
    Mat1f predicted;
    svm->predict(queries, predicted);
    return predicted;
}

Pairs pairsOf(const Mat1f& sources, const Mat1f& offsets)
{
    Pairs pairs;
    pairs.resize(sources.rows);
    for (int i = 0; i < sources.rows; ++i)
        pairs.set(i, sources(i, 0), sources(i, 1), sources(i, 0) + offsets(i, 0),
                  sources(i, 1) + offsets(i, 1));
    return pairs;
}

TEST(Svmcv_View, agrees_with_svm_predict)
{
    RNG rng(1);
    // One learner serves all, as it does in a call.
    ViewLearner learner;
    for (const int size : {7, 40, 40, 90})
        for (const int basis : {BASIS_MULTIQUADRIC, BASIS_GAUSSIAN})
        {
            Mat1f sources(size, 2), offsets(size, 2), queries(200, 2);
            rng.fill(sources, RNG::UNIFORM, -500, 500);
            rng.fill(queries, RNG::UNIFORM, -700, 700);
            for (int i = 0; i < size; ++i)
                for (int c = 0; c < 2; ++c)
                    offsets(i, c) = 15 * std::sin(sources(i, 1 - c) / 110) + rng.uniform(-1.f, 1.f);

            View view;
            view.basis = basis;
            view.gamma = GAMMA;
            learner.setSamples(view, pairsOf(sources, offsets).span());
            learner.train(view, nullptr, REGRESSION);
            EXPECT_FALSE(view.flat);

            Mat1f expected;
            hconcat(predictedBySvm(basis, sources, offsets.col(0), queries),
                    predictedBySvm(basis, sources, offsets.col(1), queries), expected);
            Errors errors;
            errors.measure(view, pairsOf(queries, expected).span());
            for (int i = 0; i < queries.rows; ++i)
                ASSERT_LT(std::sqrt(errors.error2[i]), 0.05) << size << " samples, basis " << basis;
        }
}

TEST(Svmcv_View, is_a_constant_if_that_keeps_every_sample_in_the_tube)
{
    RNG rng(2);
    Mat1f sources(30, 2), offsets(30, 2);
    rng.fill(sources, RNG::UNIFORM, -500, 500);
    rng.fill(offsets, RNG::UNIFORM, 4.55, 5.45);
    const Pairs samples = pairsOf(sources, offsets);
    View view;
    ViewLearner learner;
    learner.setSamples(view, samples.span());
    learner.train(view, nullptr, REGRESSION);
    EXPECT_TRUE(view.flat);

    Errors errors;
    errors.measure(view, samples.span());
    for (int i = 0; i < sources.rows; ++i)
        EXPECT_LT(std::max(std::abs(errors.u[i]), std::abs(errors.v[i])),
                  REGRESSION.epsilon + 0.01);
}

} // namespace
} // namespace opencv_test
