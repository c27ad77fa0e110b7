// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Holds each path of the descriptor kernels to plain arithmetic. It needs no OpenCV library.

#include "opencv2/ts.hpp"

#include "../src/kernels/kernels_descriptors.hpp"

#include <bitset>
#include <functional>

namespace opencv_test {
namespace {

using namespace cv::svmcv;
using Bytes = std::vector<uchar>;
using Values = std::vector<float>;

void onEveryPath(const std::function<void(const DescriptorKernels&)>& check)
{
    for (int instructionSet = 0; instructionSet < ISA_COUNT; ++instructionSet)
        if (const Kernels* found = kernelsFor(instructionSet))
        {
            SCOPED_TRACE(instructionSet);
            check(*found->descriptors);
        }
}

Bytes randomBytes(cv::RNG& rng, int count)
{
    Bytes bytes(count);
    for (uchar& byte : bytes)
        byte = static_cast<uchar>(rng.uniform(0, 256));
    return bytes;
}

Values randomValues(cv::RNG& rng, int count, float limit)
{
    Values values(count);
    for (float& value : values)
        value = rng.uniform(-limit, limit);
    return values;
}

int signedOf(uchar byte)
{
    return (byte ^ 128) - 128;
}

int hamming(const uchar* a, const uchar* b, int width)
{
    size_t cost = 0;
    for (int k = 0; k < width; ++k)
        cost += std::bitset<8>(a[k] ^ b[k]).count();
    return static_cast<int>(cost);
}

int squaredDistanceOfCodes(const uchar* a, const uchar* b, int width)
{
    int cost = 0;
    for (int k = 0; k < width; ++k)
        cost += (signedOf(a[k]) - signedOf(b[k])) * (signedOf(a[k]) - signedOf(b[k]));
    return cost;
}

struct Scan
{
    int width, queryCount, targetCount;
    Bytes queries, targets;

    std::vector<int> run(const ScanKernels& kernel) const
    {
        const Bytes origin(width);
        Values lengths2;
        for (int j = 0; j < targetCount; ++j)
            lengths2.push_back(
                static_cast<float>(squaredDistanceOfCodes(target(j), origin.data(), width)));
        const int blocks = (targetCount + TARGET_BLOCK - 1) / TARGET_BLOCK;
        std::vector<int> packed(static_cast<size_t>(blocks) * TARGET_BLOCK *
                                kernel.packedSize(width));
        std::vector<int> shortlists(static_cast<size_t>(queryCount) * SHORTLIST);
        kernel.pack(targets.data(), lengths2.data(), targetCount, width, packed.data());
        kernel.scan(queries.data(), queryCount, packed.data(), targetCount, width,
                    shortlists.data());
        return shortlists;
    }

    const uchar* query(int i) const { return &queries[static_cast<size_t>(i) * width]; }
    const uchar* target(int j) const { return &targets[static_cast<size_t>(j) * width]; }

    //! Each entry costs what the best of the block of that rank does, within the tolerance.
    void check(const std::vector<int>& shortlists, const std::function<int(int, int)>& cost,
               int tolerance) const
    {
        for (int i = 0; i < queryCount; ++i)
        {
            std::vector<int> best((targetCount + TARGET_BLOCK - 1) / TARGET_BLOCK, INT_MAX);
            for (int j = 0; j < targetCount; ++j)
                best[j / TARGET_BLOCK] = std::min(best[j / TARGET_BLOCK], cost(i, j));
            std::sort(best.begin(), best.end());
            for (int rank = 0; rank < SHORTLIST; ++rank)
            {
                const int j = shortlists[i * SHORTLIST + rank];
                ASSERT_TRUE(j >= 0 && j < targetCount);
                ASSERT_NEAR(best[rank], cost(i, j), tolerance) << width << " " << i;
            }
        }
    }
};

TEST(Svmcv_DescriptorKernels, bit_scan_lists_the_nearest_of_the_best_blocks)
{
    cv::RNG rng(1);
    const DescriptorKernels& plain = *kernelsFor(ISA_PLAIN)->descriptors;
    for (const int width : {1, 7, 32, 61, MAX_BIT_CODE})
    {
        const int queries = rng.uniform(1, 150), targets = rng.uniform(64, 130);
        const Scan scan = {width, queries, targets, randomBytes(rng, queries * width),
                           randomBytes(rng, targets * width)};
        const std::vector<int> expected = scan.run(plain.bits);
        const auto cost = [&](int i, int j) {
            return std::min(hamming(scan.query(i), scan.target(j), width), 255);
        };
        scan.check(expected, cost, 0);
        onEveryPath(
            [&](const DescriptorKernels& kernel) { EXPECT_EQ(expected, scan.run(kernel.bits)); });
    }
}

//! Some are short, some too long, and some have all their length in two neighbouring bytes.
Bytes randomCodes(cv::RNG& rng, int count, int width)
{
    Values values;
    for (int i = 0; i < count; ++i)
    {
        Values row = randomValues(rng, width, i % 3 == 0 ? 0.6f : rng.uniform(1.f, 60.f));
        if (i % 3 == 0)
            row[2] = row[3] = i % 2 ? 1000.f : -1000.f;
        values.insert(values.end(), row.begin(), row.end());
    }
    kernelsFor(ISA_PLAIN)->descriptors->shorten({values.data(), count, width}, count);
    Bytes codes;
    for (const float value : values)
        codes.push_back(static_cast<uchar>(std::lrint(value)));
    return codes;
}

TEST(Svmcv_DescriptorKernels, vector_scan_never_overflows)
{
    cv::RNG rng(2);
    const DescriptorKernels& plain = *kernelsFor(ISA_PLAIN)->descriptors;
    for (const int width : {16, 32, 48, MAX_VECTOR_CODE})
    {
        const int queries = rng.uniform(60, 150), targets = rng.uniform(64, 130);
        const Scan scan = {width, queries, targets, randomCodes(rng, queries, width),
                           randomCodes(rng, targets, width)};
        const std::vector<int> expected = scan.run(plain.vectors);
        const auto cost = [&](int i, int j) {
            return squaredDistanceOfCodes(scan.query(i), scan.target(j), width);
        };
        // A key holds half the cost, and gives its last bits to the place in the block.
        scan.check(expected, cost, 2 * TARGET_BLOCK);
        onEveryPath([&](const DescriptorKernels& kernel) {
            EXPECT_EQ(expected, scan.run(kernel.vectors));
        });
    }
}

TEST(Svmcv_DescriptorKernels, costs_are_exact_at_any_width)
{
    cv::RNG rng(3);
    for (const int width : {1, 8, 31, 64, 128, 203})
    {
        const Bytes a = randomBytes(rng, width), b = randomBytes(rng, width);
        const Values x(a.begin(), a.end()), y(b.begin(), b.end());
        int squares = 0;
        for (int k = 0; k < width; ++k)
            squares += (a[k] - b[k]) * (a[k] - b[k]);
        onEveryPath([&](const DescriptorKernels& kernel) {
            const auto cost = [&](Element element, const void* first, const void* second) {
                const uchar* pair[] = {static_cast<const uchar*>(first),
                                       static_cast<const uchar*>(second)};
                float result = -1;
                kernel.costs[element](pair, pair + 1, 1, width, &result);
                return result;
            };
            EXPECT_EQ(hamming(a.data(), b.data(), width), cost(ELEMENT_BIT, a.data(), b.data()));
            EXPECT_EQ(squares, cost(ELEMENT_BYTE, a.data(), b.data()));
            EXPECT_EQ(squares, cost(ELEMENT_FLOAT, x.data(), y.data()));
        });
    }
}

TEST(Svmcv_DescriptorKernels, centring_gives_the_values_and_their_length)
{
    cv::RNG rng(5);
    const int width = 45;
    const Bytes bytes = randomBytes(rng, width);
    const Values floats(bytes.begin(), bytes.end()), mean = randomValues(rng, width, 100);
    onEveryPath([&](const DescriptorKernels& kernel) {
        Values ofBytes(width), ofFloats(width);
        const float length2 =
            kernel.centreBytes(bytes.data(), mean.data(), 0.5f, width, ofBytes.data());
        kernel.centreFloats(reinterpret_cast<const uchar*>(floats.data()), mean.data(), 0.5f, width,
                            ofFloats.data());
        EXPECT_EQ(ofBytes, ofFloats);
        double expected2 = 0;
        for (int k = 0; k < width; ++k)
        {
            EXPECT_NEAR((floats[k] - mean[k]) / 2, ofBytes[k], 1e-4);
            expected2 += ofBytes[k] * ofBytes[k];
        }
        EXPECT_NEAR(expected2, length2, 1e-5 * expected2);
    });
}

TEST(Svmcv_DescriptorKernels, products_match_their_definition)
{
    cv::RNG rng(6);
    const int rows = 2 * MATRIX_ROWS, depth = 19;
    for (int columns = MATRIX_COLUMNS; columns <= 7 * MATRIX_COLUMNS; columns += MATRIX_COLUMNS)
    {
        Values left = randomValues(rng, rows * depth, 1),
               right = randomValues(rng, depth * columns, 1);
        onEveryPath([&](const DescriptorKernels& kernel) {
            Values product(static_cast<size_t>(rows) * columns);
            kernel.multiply({left.data(), rows, depth}, {right.data(), depth, columns},
                            product.data());
            for (int n = 0; n < rows * columns; ++n)
            {
                double expected = 0;
                for (int k = 0; k < depth; ++k)
                    expected += left[n / columns * depth + k] * right[k * columns + n % columns];
                ASSERT_NEAR(expected, product[n], 1e-5);
            }
        });
    }
}

TEST(Svmcv_DescriptorKernels, orthonormalising_zeroes_a_dependent_row)
{
    cv::RNG rng(7);
    const int rows = 8, columns = 32, dependent = 5;
    Values given = randomValues(rng, rows * columns, 3);
    for (int k = 0; k < columns; ++k)
        given[dependent * columns + k] = given[k] - 2 * given[columns + k];
    onEveryPath([&](const DescriptorKernels& kernel) {
        Values basis = given;
        kernel.orthonormalise({basis.data(), rows, columns});
        for (int a = 0; a < rows; ++a)
            for (int b = 0; b <= a; ++b)
            {
                double dot = 0;
                for (int k = 0; k < columns; ++k)
                    dot += basis[a * columns + k] * basis[b * columns + k];
                EXPECT_NEAR(a == b && a != dependent, dot, 1e-5);
            }
    });
}

TEST(Svmcv_DescriptorKernels, shorten_only_long_rows)
{
    const int columns = MATRIX_COLUMNS;
    Values given(static_cast<size_t>(3) * columns);
    given[0] = -3.4f;
    given[columns - 1] = 99.6f;
    given[columns] = 600;
    given[columns + 1] = -800;
    given.back() = HUGE_VALF;
    Values expected = given;
    expected[columns] = 0.6f * MAX_CODE_LENGTH;
    expected[columns + 1] = -0.8f * MAX_CODE_LENGTH;
    expected.back() = 0;
    onEveryPath([&](const DescriptorKernels& kernel) {
        Values values = given;
        kernel.shorten({values.data(), 3, columns}, 3);
        for (size_t k = 0; k < values.size(); ++k)
            EXPECT_NEAR(expected[k], values[k], 1e-4) << k;
    });
}

} // namespace
} // namespace opencv_test
