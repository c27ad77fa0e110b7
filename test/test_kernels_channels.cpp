// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Holds the channel kernels to the truth, and each SIMD path to the plain one. It needs no OpenCV
// library.

#include "opencv2/ts.hpp"

#include "../src/kernels/kernels_channels.hpp"

namespace opencv_test {
namespace {

using namespace cv::svmcv;

const int CELLS = 37, STRIDE = CELLS + PADDING;

struct PooledRow
{
    std::vector<uchar> channels = std::vector<uchar>(size_t{DIRECTIONS} * STRIDE);
    std::vector<float> brightness = std::vector<float>(STRIDE);
};

//! Pools five copies of the cells of four rows of pixels.
PooledRow pool(const ChannelKernels& path, const std::vector<ushort>& pixels, bool signless)
{
    std::vector<float> weights(STRIDE), planes(size_t{CELL_PLANES} * STRIDE);
    std::vector<float> scratch(planes.size() + PADDING);
    std::fill_n(weights.begin(), CELLS, 0.1f);
    path.sumCells(pixels.data(), weights.data(), CELLS, STRIDE, signless, planes.data());
    const std::vector<const float*> rows(5, planes.data());
    PooledRow row;
    path.poolCells(rows.data(), CELLS, STRIDE, &scratch[PADDING], row.channels.data(),
                   row.brightness.data());
    return row;
}

std::vector<const ChannelKernels*> allPaths()
{
    std::vector<const ChannelKernels*> paths;
    for (int isa = ISA_PLAIN; isa < ISA_COUNT; ++isa)
        if (const Kernels* path = kernelsFor(isa))
            paths.push_back(path->channels);
    return paths;
}

std::vector<float> randomFloats(size_t count)
{
    cv::RNG rng(2);
    std::vector<float> values(count);
    for (float& value : values)
        value = rng.uniform(-1.f, 1.f);
    return values;
}

TEST(Svmcv_ChannelKernels, sample_a_ramp_in_perspective)
{
    const int width = 60, height = 50, size = PATCH_SIZE + 7;
    std::vector<ushort> pixels;
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x)
            pixels.push_back(static_cast<ushort>(700 * x + 300 * y));
    const float h[9] = {0.4f, 0.1f, -6, 0.1f, 0.9f, 2, 1e-3f, 0, 1};
    for (const ChannelKernels* path : allPaths())
    {
        std::vector<float> sums(size + PADDING, 5);
        path->addSamples({pixels.data(), width, height}, h, 0.25f, 10, size, sums.data());
        for (int i = 0; i < size; ++i)
        {
            const double x = i + 0.25, w = h[6] * x + 1;
            const double u = std::min(std::max((h[0] * x + h[1] * 10 + h[2]) / w, 0.), width - 1.);
            ASSERT_NEAR(sums[i], 5 + 700 * u + 300 * (h[3] * x + h[4] * 10 + h[5]) / w, 0.1) << i;
        }
    }
}

TEST(Svmcv_ChannelKernels, pool_the_same_on_every_path)
{
    cv::RNG rng(1);
    std::vector<ushort> pixels(size_t{8} * STRIDE);
    for (int trial = 0; trial < 20; ++trial)
    {
        for (ushort& pixel : pixels)
            pixel = static_cast<ushort>(rng.uniform(0, 65536 >> trial / 2));
        const PooledRow expected = pool(*allPaths()[0], pixels, trial % 2 != 0);
        for (const ChannelKernels* path : allPaths())
        {
            const PooledRow actual = pool(*path, pixels, trial % 2 != 0);
            for (int i = 0; i < CELLS * DIRECTIONS; ++i)
                ASSERT_NEAR(actual.channels[i], expected.channels[i], 1) << "trial " << trial;
            for (int i = 2; i < CELLS - 2; ++i) // the outer columns have no brightness
                ASSERT_NEAR(actual.brightness[i] / expected.brightness[i], 1, 1e-3)
                    << "trial " << trial;
        }
    }
}

TEST(Svmcv_ChannelKernels, put_a_ramp_in_its_direction)
{
    const int steps[DIRECTIONS] = {1, 1, 0, -1, -1, -1, 0, 1};
    for (int k = 0; k < DIRECTIONS; ++k)
    {
        std::vector<ushort> pixels;
        for (int y = 0; y < 4; ++y)
            for (int x = 0; x < 2 * STRIDE; ++x)
                pixels.push_back(
                    static_cast<ushort>(30000 + 200 * (steps[k] * x + steps[(k + 6) % 8] * y)));
        for (const ChannelKernels* path : allPaths())
        {
            const PooledRow row = pool(*path, pixels, false), both = pool(*path, pixels, true);
            const uchar* cell = row.channels.data();
            EXPECT_EQ(std::max_element(cell, cell + DIRECTIONS) - cell, k);
            EXPECT_EQ(cell[(k + 2) % 8] + cell[(k + 4) % 8] + cell[(k + 6) % 8], 0);
            EXPECT_EQ(both.channels[(k + 4) % 8], cell[k]);
            const double middle = 30000 + 200 * (11.5 * steps[k] + 1.5 * steps[(k + 6) % 8]);
            EXPECT_NEAR(row.brightness[5] / 1024, middle, 0.01);
        }
    }
}

TEST(Svmcv_ChannelKernels, list_the_peaks)
{
    const std::vector<float> values = randomFloats(size_t{3} * STRIDE);
    std::vector<int> expected;
    for (int x = 1; x < CELLS - 1; ++x)
    {
        int lower = 0;
        for (int k = 0; k < 9; ++k)
            lower += values[k / 3 * STRIDE + x + k % 3 - 1] < values[STRIDE + x];
        if (lower == 8 && values[STRIDE + x] > 0.5f)
            expected.push_back(x);
    }
    ASSERT_FALSE(expected.empty());
    for (const ChannelKernels* path : allPaths())
    {
        std::vector<int> peaks(STRIDE);
        peaks.resize(path->listPeaks(&values[STRIDE], CELLS, STRIDE, 0.5f, peaks.data()));
        EXPECT_EQ(peaks, expected);
    }
}

TEST(Svmcv_ChannelKernels, correlate_a_block_at_every_shift)
{
    const int side = 8, stride = 4 * (side + SHIFTS);
    const std::vector<float> values = randomFloats(size_t{stride} * (side + SHIFTS));
    const float* block = &values[3 * stride + 8];
    for (const ChannelKernels* path : allPaths())
    {
        float products[SHIFTS * SHIFTS];
        path->correlate(block, values.data(), side, stride, products);
        for (int shift = 0; shift < SHIFTS * SHIFTS; ++shift)
        {
            double expected = 0;
            for (int y = 0; y < side; ++y)
                for (int x = 0; x < 4 * side; ++x)
                    expected += block[y * stride + x] *
                                values[(y + shift / SHIFTS) * stride + x + 4 * (shift % SHIFTS)];
            ASSERT_NEAR(products[shift], expected, 1e-3);
        }
    }
}

} // namespace
} // namespace opencv_test
