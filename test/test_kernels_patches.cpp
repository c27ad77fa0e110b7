// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Holds the patch kernels to the truth, and each SIMD path to the plain one. It needs no OpenCV
// library.

#include "opencv2/ts.hpp"

#include "../src/kernels/kernels_patches.hpp"

namespace opencv_test {
namespace {

using namespace cv::svmcv;

const int WIDTH = 53, HEIGHT = 41;

PatchWindow evenWindow()
{
    PatchWindow window = {};
    const float middle = (PATCH_SIDE - 1) / 2.f;
    for (int i = 0; i < PATCH_SIZE; ++i)
    {
        const int row = i / PATCH_SIDE;
        window.x[i] = static_cast<float>(i % PATCH_SIDE) - middle;
        window.y[i] = static_cast<float>(row) - middle;
        if (std::max(std::abs(window.x[i]), std::abs(window.y[i])) < middle)
            window.weight[i] = 1.f / ((PATCH_SIDE - 2) * (PATCH_SIDE - 2));
    }
    return window;
}

//! Anywhere in the image or up to 30 pixels outside it, in any shape.
PatchPlace randomPlace(cv::RNG& rng, const std::vector<ushort>& pixels)
{
    PatchPlace place = {{pixels.data(), WIDTH, HEIGHT}, 0, 0, 0, 0, 0, 0};
    for (float* entry : {&place.xx, &place.xy, &place.yx, &place.yy})
        *entry = rng.uniform(-1.5f, 1.5f);
    place.x0 = rng.uniform(-30.f, WIDTH + 30.f);
    place.y0 = rng.uniform(-30.f, HEIGHT + 30.f);
    return place;
}

//! Every sum, divided by the size that it may reach.
std::vector<float> sumsOf(const PatchKernels& path, const PatchPlace& from, const PatchPlace& to)
{
    const PatchWindow window = evenWindow();
    PatchTemplate source;
    PatchSums compared;
    path.makeTemplate(window, from, to, source);
    path.compare(window, source, to, compared);
    const float grey = 65536, grey2 = grey * grey;
    std::vector<float> sums = {source.totalWeight};
    for (const PatchSums& each : {source.own, source.blur, compared})
    {
        sums.insert(sums.end(), {each.value / grey, each.square / grey2, each.product / grey2,
                                 each.blur / grey2});
        for (const float descent : each.descent)
            sums.push_back(descent / grey2);
    }
    for (int k = 0; k < 6; ++k)
        sums.insert(sums.end(), {source.descent[k] / grey, source.tensor[0][k] / grey2,
                                 source.tensor[1][k] / grey2, source.tensor[2][k] / grey2});
    return sums;
}

TEST(Svmcv_PatchKernels, are_the_same_on_every_path)
{
    cv::RNG rng(1);
    std::vector<ushort> pixels(static_cast<size_t>(WIDTH) * HEIGHT);
    for (ushort& pixel : pixels)
        pixel = static_cast<ushort>(rng.uniform(0, 65536));
    for (int trial = 0; trial < 200; ++trial)
    {
        const PatchPlace from = randomPlace(rng, pixels), to = randomPlace(rng, pixels);
        const std::vector<float> expected = sumsOf(*kernelsFor(ISA_PLAIN)->patches, from, to);
        for (int isa = ISA_BASELINE; isa < ISA_COUNT; ++isa)
            if (const Kernels* path = kernelsFor(isa))
            {
                const std::vector<float> actual = sumsOf(*path->patches, from, to);
                for (size_t i = 0; i < expected.size(); ++i)
                    ASSERT_NEAR(actual[i], expected[i], 1e-4)
                        << "set " << isa << ", trial " << trial << ", sum " << i;
            }
    }
}

TEST(Svmcv_PatchKernels, measure_a_ramp_and_weigh_only_what_is_inside)
{
    std::vector<ushort> pixels;
    for (int y = 0; y < HEIGHT; ++y)
        for (int x = 0; x < WIDTH; ++x)
            pixels.push_back(static_cast<ushort>(1000 * x + 300 * y));
    const PixelSpan image = {pixels.data(), WIDTH, HEIGHT};
    const PatchPlace turned = {image, 0, -1.5f, 25.3f, 0.5f, 0, 20.6f};
    const PatchPlace halfOutside = {image, 1, 0, 1.5f, 0, 1, 20};
    for (int isa = ISA_PLAIN; isa < ISA_COUNT; ++isa)
        if (const Kernels* path = kernelsFor(isa))
        {
            PatchTemplate source;
            path->patches->makeTemplate(evenWindow(), turned, turned, source);
            EXPECT_NEAR(source.totalWeight, 1, 1e-5);
            EXPECT_NEAR(source.descent[0], 0.5 * 300, 0.01);
            EXPECT_NEAR(source.descent[3], -1.5 * 1000, 0.01);
            path->patches->makeTemplate(evenWindow(), turned, halfOutside, source);
            EXPECT_NEAR(source.totalWeight, 0.5, 1e-5);
        }
}

} // namespace
} // namespace opencv_test
