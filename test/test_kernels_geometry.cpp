// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Holds each SIMD path of the geometry kernels to the plain one. It needs no OpenCV library.

#include "opencv2/ts.hpp"

#include "../src/kernels/kernels_geometry.hpp"

#include <functional>

namespace opencv_test {
namespace {

using namespace cv::svmcv;
using Values = std::vector<float>;

//! Near the geometry of a rectified pair, where v = y.
const float MATRIX[9] = {1e-7f, -2e-7f, 1e-4f, 3e-7f, 1e-7f, -1, -2e-4f, 1, 0.1f};
const float HOMOGRAPHY[9] = {1, 0.01f, 30, -0.01f, 1, 1, 1e-5f, 2e-5f, 1};

struct Input
{
    explicit Input(int count) : size(count)
    {
        cv::RNG rng(count);
        for (Values* values : {&x, &y, &u, &v, &share, &odds, &weight, &precision})
            values->resize(size + PADDING);
        for (int i = 0; i < size; ++i)
        {
            x[i] = rng.uniform(-500.f, 500.f);
            y[i] = rng.uniform(-400.f, 400.f);
            u[i] = x[i] + rng.uniform(0.f, 60.f);
            v[i] = y[i] + (i % 3 ? rng.uniform(-200.f, 200.f) : rng.uniform(0.5f, 2.f));
            weight[i] = rng.uniform(0.5f, 7.f);
            share[i] = rng.uniform(0.2f, 1.f);
            odds[i] = rng.uniform(2.f, 1000.f);
            precision[i] = rng.uniform(0.3f, 1.2f);
        }
    }

    PairSpan pairs() const { return {x.data(), y.data(), u.data(), v.data(), size}; }
    WeightedSpan weighted() const
    {
        return {pairs(), share.data(), odds.data(), weight.data(), precision.data()};
    }

    int size;
    Values x, y, u, v, share, odds, weight, precision;
};

//! Each output must be within the tolerance, as a share of its size plus `floor`.
void expectSameOnEveryPath(const std::function<Values(const GeometryKernels&, const Input&)>& run,
                           float tolerance, float floor)
{
    for (const int size : {1, 3, 16, 17, 47, 300})
    {
        const Input input(size);
        const Values expected = run(*kernelsFor(ISA_PLAIN)->geometry, input);
        for (int isa = ISA_BASELINE; isa < ISA_COUNT; ++isa)
            if (const Kernels* path = kernelsFor(isa))
            {
                const Values actual = run(*path->geometry, input);
                for (size_t i = 0; i < expected.size(); ++i)
                    ASSERT_NEAR(actual[i], expected[i], tolerance * (std::abs(expected[i]) + floor))
                        << "set " << isa << ", size " << size << ", output " << i;
            }
    }
}

const ErrorKernels& errorsOf(const GeometryKernels& path, bool sampson)
{
    return sampson ? path.sampson : path.transfer;
}

Values measured(const GeometryKernels& path, const Input& input, bool sampson)
{
    Values error2(input.size + PADDING);
    errorsOf(path, sampson).measure(input.pairs(), sampson ? MATRIX : HOMOGRAPHY, 2, error2.data());
    return error2;
}

TEST(Svmcv_GeometryKernels, measure_and_score_are_the_same_on_every_path)
{
    for (const bool sampson : {true, false})
        expectSameOnEveryPath(
            [=](const GeometryKernels& path, const Input& input) {
                Values values = measured(path, input, sampson);
                values.resize(input.size);
                values.push_back(
                    errorsOf(path, sampson)
                        .score(input.weighted(), sampson ? MATRIX : HOMOGRAPHY, sampson ? 4 : 400));
                return values;
            },
            1e-3f, 0.1f);
}

TEST(Svmcv_GeometryKernels, weigh_is_the_same_on_every_path)
{
    for (const int squarings : {1, 4})
        expectSameOnEveryPath(
            [=](const GeometryKernels& path, const Input& input) {
                Values values(input.size + PADDING);
                const MixtureSums sums =
                    path.weigh(input.weighted(), measured(path, input, true).data(),
                               {20, 1, 1.7f, 5, squarings}, values.data());
                values.resize(input.size);
                values.insert(values.end(),
                              {sums.logLikelihood, sums.inliers, sums.weights, sums.weightedZ});
                return values;
            },
            1e-3f, 0.1f);
}

TEST(Svmcv_GeometryKernels, add_depth_errors_counts_the_way_beyond_infinity)
{
    // Points in front move right of where infinity is, here by 30 px or more.
    const float infinity[9] = {1, 0, 30, 0, 1, 0, 0, 0, 1}, epipole[3] = {1, 0, 0};
    const Input input(47);
    for (int isa = ISA_PLAIN; isa < ISA_COUNT; ++isa)
        if (const Kernels* path = kernelsFor(isa))
        {
            Values error2(input.size + PADDING, 1.f);
            path->geometry->addDepthErrors(input.pairs(), infinity, epipole, error2.data());
            for (int i = 0; i < input.size; ++i)
            {
                const float beyond = std::max(input.x[i] + 30 - input.u[i], 0.f);
                ASSERT_NEAR(error2[i], 1 + beyond * beyond / 2, 0.01) << "set " << isa;
            }
        }
}

TEST(Svmcv_GeometryKernels, solve_five_points_finds_the_true_essential_matrix_on_every_path)
{
    // Camera 2 steps aside along x, so E is [x]x.
    cv::RNG rng(1);
    FivePointStarts starts;
    FivePointBatch input = {};
    for (int lane = 0; lane < BATCH; ++lane)
    {
        for (int k = 0; k < 5; ++k)
        {
            input.x[k][lane] = rng.uniform(-0.5f, 0.5f);
            input.v[k][lane] = input.y[k][lane] = rng.uniform(-0.5f, 0.5f);
            input.u[k][lane] = input.x[k][lane] - 1 / rng.uniform(3.f, 9.f);
        }
        for (int a = 0; a < 3; ++a)
        {
            const float angle = (a ? 1.57f : 0) + rng.uniform(-0.1f, 0.1f);
            starts.cosine[a][lane] = std::cos(angle);
            starts.sine[a][lane] = std::sin(angle);
        }
    }
    for (int isa = ISA_PLAIN; isa < ISA_COUNT; ++isa)
        if (const Kernels* path = kernelsFor(isa))
        {
            FivePointBatch batch = input;
            path->geometry->solveFivePoints(starts, 8, batch);
            int solved = 0;
            for (int lane = 0; lane < BATCH; ++lane)
                solved += batch.misfit[lane] < 1e-10f &&
                          std::abs(batch.essential[5][lane] - batch.essential[7][lane]) > 1.9999f;
            EXPECT_GT(solved, BATCH / 2) << "set " << isa;
        }
}

TEST(Svmcv_GeometryKernels, sum_normal_is_the_same_on_every_path)
{
    for (const bool sampson : {true, false})
        expectSameOnEveryPath(
            [=](const GeometryKernels& path, const Input& input) {
                NormalSums sums;
                errorsOf(path, sampson)
                    .sumNormal(input.pairs(), input.weight.data(), sampson ? MATRIX : HOMOGRAPHY,
                               sums);
                // Each coordinate in a term makes it some hundreds of times larger.
                const float sizes[6] = {9e4f, 9e4f, 300, 9e4f, 300, 1};
                const int alone[3] = {2, 4, 5};
                Values values(36 + 9);
                for (int k = 0; k < 36; ++k)
                    values[k] = sums.normal[k / 6][k % 6] / (sizes[k / 6] * sizes[k % 6]);
                for (int k = 0; k < 9; ++k)
                    values[36 + k] = sums.gradient[k] / (sizes[alone[k / 3]] * sizes[alone[k % 3]]);
                return values;
            },
            1e-3f, 1);
}

TEST(Svmcv_GeometryKernels, predict_targets_is_the_same_on_every_path)
{
    expectSameOnEveryPath(
        [](const GeometryKernels& path, const Input& input) {
            const Predictor predictors[] = {{-300, 100, -270, 100, {1, 0.1f, 0, 1}, 20, 1},
                                            {200, -200, 250, -199, {0.8f, 0, 0.1f, 0.9f}, 5, 1.2f},
                                            {100, 300, 110, 301, {1, 0, 0, 1}, 9, 1}};
            Values density(input.size + PADDING), values;
            std::vector<int> best(density.size());
            path.predictTargets(input.pairs(), {predictors, 3, 40, 0.5f}, density.data(),
                                best.data());
            for (int i = 0; i < input.size; ++i)
                values.insert(values.end(), {density[i], static_cast<float>(best[i])});
            return values;
        },
        1e-2f, 0);
}

} // namespace
} // namespace opencv_test
