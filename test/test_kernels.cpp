// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Holds each SIMD path to the plain one, and the plain one to known answers. It needs no OpenCV
// library, so that it can be cross-built.

#include "opencv2/ts.hpp"

#include "../src/kernels/kernels.hpp"

#include <functional>

namespace opencv_test {
namespace {

using namespace cv::svmcv;
using Values = std::vector<float>;

const float HOMOGRAPHY[9] = {0.9f, -0.3f, 12, 0.25f, 1.1f, -7, 2e-4f, -1e-4f, 1};

//! A third of the pairs follow the homography. The padding is full of traps.
struct Input
{
    explicit Input(int count) : size(count), rng(count)
    {
        for (Values* values : {&x, &y, &u, &v, &weight})
            values->assign(size + PADDING, count % 2 ? NAN : 1.f);
        for (int i = 0; i < size; ++i)
        {
            const float* h = HOMOGRAPHY;
            x[i] = rng.uniform(-500.f, 500.f);
            y[i] = rng.uniform(-400.f, 400.f);
            const float w = h[6] * x[i] + h[7] * y[i] + 1, off = i % 3 ? 300.f : 1.f;
            u[i] = (h[0] * x[i] + h[1] * y[i] + h[2]) / w + rng.uniform(-off, off);
            v[i] = (h[3] * x[i] + h[4] * y[i] + h[5]) / w + rng.uniform(-off, off);
            weight[i] = rng.uniform(0.1f, 2.f);
        }
    }

    PairSpan pairs() const { return {x.data(), y.data(), u.data(), v.data(), size}; }
    Values output() const { return Values(size + PADDING); }

    ViewSpan view(int basis) const
    {
        return {HOMOGRAPHY, x.data(),
                y.data(),   weight.data(),
                u.data(),   std::min(size, 40),
                false,      basis,
                2e-5f,      1,
                -2};
    }

    int size;
    cv::RNG rng;
    Values x, y, u, v, weight;
};

template <typename T>
Values firstOf(const std::vector<T>& values, int count)
{
    return Values(values.begin(), values.begin() + count);
}

Values joined(Values a, const Values& b)
{
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

//! Each output must be within the tolerance, as a share of its size plus `floor`.
void expectSameOnEveryPath(const std::function<Values(const Kernels&, Input&)>& run,
                           float tolerance = 0, float floor = 0)
{
    for (const int size : {1, 3, 15, 16, 17, 31, 32, 33, 64, 100, 257})
    {
        Input reference(size);
        const Values expected = run(*kernelsFor(ISA_PLAIN), reference);
        for (int set = ISA_BASELINE; set < ISA_COUNT; ++set)
        {
            if (!kernelsFor(set))
                continue;
            SCOPED_TRACE(testing::Message() << "instruction set " << set << ", size " << size);
            Input input(size);
            const Values actual = run(*kernelsFor(set), input);
            ASSERT_EQ(expected.size(), actual.size());
            for (size_t i = 0; i < actual.size(); ++i)
                ASSERT_NEAR(expected[i], actual[i], tolerance * (std::abs(expected[i]) + floor))
                    << i;
        }
    }
}

TEST(Svmcv_Kernels, have_the_width_of_their_instruction_set)
{
    RecordProperty("lanes", kernels().lanes); // for scripts/test-cpus
    EXPECT_EQ(1, kernelsFor(ISA_PLAIN)->lanes);
#if CV_SSE2 || CV_NEON
    EXPECT_GE(kernelsFor(ISA_BASELINE)->lanes, 4);
#endif
    for (const int set : {ISA_AVX2, ISA_AVX512})
        if (kernelsFor(set))
        {
            EXPECT_EQ(set == ISA_AVX2 ? 8 : 16, kernelsFor(set)->lanes);
            EXPECT_GE(kernels().lanes, kernelsFor(set)->lanes);
        }
}

TEST(Svmcv_Kernels, curve_visits_each_cell_once_in_unit_steps)
{
    const int side = 1 << CURVE_BITS, cells = side * side;
    Values x(cells + PADDING), y(cells + PADDING);
    for (int i = 0; i < cells; ++i)
    {
        const int row = i / side;
        x[i] = static_cast<float>(i % side);
        y[i] = static_cast<float>(row);
    }
    for (int set = 0; set < ISA_COUNT; ++set)
    {
        if (!kernelsFor(set))
            continue;
        std::vector<int> keys(cells + PADDING), cellAt(cells, -1);
        kernelsFor(set)->curveKeys(x.data(), y.data(), cells, -0.5f, -0.5f, 1, keys.data());
        for (int i = 0; i < cells; ++i)
            cellAt.at(keys[i]) = i;
        ASSERT_EQ(0, std::count(cellAt.begin(), cellAt.end(), -1));
        for (int key = 1; key < cells; ++key)
            ASSERT_EQ(1, std::abs(x[cellAt[key]] - x[cellAt[key - 1]]) +
                             std::abs(y[cellAt[key]] - y[cellAt[key - 1]]));
    }
}

TEST(Svmcv_Kernels, count_and_list_the_same_support)
{
    expectSameOnEveryPath([](const Kernels& simd, Input& input) {
        const int window = 20, reach = 30, maxAngle = 9000, margin = window + PADDING;
        std::vector<ushort> ranks(input.size + 2 * margin), angles(ranks.size());
        for (size_t i = 0; i < ranks.size(); ++i)
        {
            ranks[i] = static_cast<ushort>(input.rng.uniform(0, 150));
            angles[i] = static_cast<ushort>(input.rng.uniform(0, 65536));
        }
        const ushort *rank = &ranks[margin], *angle = &angles[margin];
        std::vector<ushort> all(input.size + PADDING), aligned(all.size());
        simd.countSupport(rank, angle, input.size, window, reach, maxAngle, all.data(),
                          aligned.data());
        std::vector<int> places(2 * margin);
        const int listed = simd.listSupport(rank, angle, window, reach, maxAngle, places.data());

        int close = 0, alike = 0;
        for (int j = -window; j <= window; ++j)
        {
            close += rank[j] != rank[0] && std::abs(rank[j] - rank[0]) <= reach;
            alike += std::abs(rank[j] - rank[0]) <= reach &&
                     std::abs(static_cast<short>(angle[j] - angle[0])) <= maxAngle;
        }
        EXPECT_EQ(close, all[0]);
        EXPECT_EQ(alike, listed);
        return joined(joined(firstOf(all, input.size), firstOf(aligned, input.size)),
                      firstOf(places, listed));
    });
}

TEST(Svmcv_Kernels, find_a_planted_linear_map)
{
    const Values maps[] = {
        {0.6f, -0.8f, 0.8f, 0.6f}, {0.6f, 0.8f, 0.8f, -0.6f}, {3, 0.5f, 0, 0.8f}};
    for (const Values& planted : maps)
        for (int set = 0; set < ISA_COUNT; ++set)
        {
            if (!kernelsFor(set))
                continue;
            Input input(21);
            for (int i = 12; i < input.size; ++i)
            {
                input.u[i] = planted[0] * input.x[i] + planted[1] * input.y[i];
                input.v[i] = planted[2] * input.x[i] + planted[3] * input.y[i];
            }
            const Values inverseTolerance2(input.size + PADDING, 0.25f);
            float map[4] = {};
            // Nine follow it. A general map uses up two of them, and is discounted by 15%.
            EXPECT_GT(kernelsFor(set)->bestLinearMap(input.pairs(), inverseTolerance2.data(), map),
                      5.9);
            for (int k = 0; k < 4; ++k)
                EXPECT_NEAR(planted[k], map[k], 1e-3) << "instruction set " << set;
        }
}

TEST(Svmcv_Kernels, vote_for_the_same_ratios)
{
    expectSameOnEveryPath(
        [](const Kernels& simd, Input& input) {
            const float seed[] = {10, 20, 15, 17};
            std::vector<int> cells(input.size + PADDING);
            const float spread = simd.ratioCells(input.pairs(), seed, 10, 9, cells.data());
            // Which of the spare cells a lane takes is its own affair.
            for (int& cell : cells)
                cell = std::min(cell, RATIO_CELLS);
            return joined(firstOf(cells, input.size), {spread});
        },
        1e-5f);
}

TEST(Svmcv_Kernels, select_count_and_bound_the_same_pairs)
{
    expectSameOnEveryPath([](const Kernels& simd, Input& input) {
        std::vector<int> selected(input.size + PADDING);
        int inBox = 0;
        const int count = simd.selectNear(input.pairs(), {-300, -400, 500, 200}, HOMOGRAPHY, 4,
                                          selected.data(), &inBox);
        int planted = 0;
        for (int i = 0; i < input.size; i += 3)
            planted += input.x[i] >= -300 && input.y[i] <= 200;
        EXPECT_EQ(planted, count);
        const Box box = simd.bounds(input.x.data(), input.y.data(), input.size);
        const int close = simd.countNear(input.x.data(), input.y.data(), input.size, 1, 1, 9e4f);
        return joined(firstOf(selected, count),
                      {static_cast<float>(inBox), static_cast<float>(close), box.left, box.top,
                       box.right, box.bottom});
    });
}

TEST(Svmcv_Kernels, sum_the_same_moments)
{
    expectSameOnEveryPath(
        [](const Kernels& simd, Input& input) {
            // All terms are positive about this centre, so that no sum cancels.
            const float centre[] = {-600, -600, -1500, -1500};
            cv::svmcv::Moments moments;
            simd.moments(input.pairs(), input.weight.data(), centre, moments);
            Values sums;
            for (const auto& row : moments.sum)
                sums.insert(sums.end(), row, row + 6);
            return sums;
        },
        1e-5f);
}

TEST(Svmcv_Kernels, evaluate_the_same_views)
{
    for (const int basis : {BASIS_MULTIQUADRIC, BASIS_GAUSSIAN})
    {
        expectSameOnEveryPath(
            [basis](const Kernels& simd, Input& input) {
                const ViewSpan view = input.view(basis);
                Values gram(view.size * view.size + PADDING);
                simd.gram(view, gram.data());
                return firstOf(gram, view.size * view.size);
            },
            1e-5f, 1e-3f);
        expectSameOnEveryPath(
            [basis](const Kernels& simd, Input& input) {
                Values u = input.output(), v = u, distance2 = u;
                simd.predict(input.view(basis), input.u.data(), input.v.data(), input.size,
                             u.data(), v.data(), distance2.data());
                return joined(joined(firstOf(u, input.size), firstOf(v, input.size)),
                              firstOf(distance2, input.size));
            },
            1e-5f, 500);
    }
}

TEST(Svmcv_Kernels, give_the_same_errors_and_odds)
{
    expectSameOnEveryPath(
        [](const Kernels& simd, Input& input) {
            Values u = input.x, v = input.y, error2 = input.output(), odds = error2,
                   weight = error2;
            simd.subtract(input.pairs(), u.data(), v.data(), error2.data());
            simd.studentOdds(error2.data(), input.weight.data(), input.size, 0.5f, 0.3f, 2, 3,
                             1e-4f, odds.data(), weight.data());
            return joined(joined(firstOf(u, input.size), firstOf(odds, input.size)),
                          firstOf(weight, input.size));
        },
        1e-5f);
}

} // namespace
} // namespace opencv_test
