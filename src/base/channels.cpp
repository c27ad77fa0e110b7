// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "channels.hpp"

namespace cv {
namespace svmcv {

Channels computeChannels(const Mat1w& grey, const Mat1b& valid, float contrast, bool signless)
{
    const int width = grey.cols / 2 - 1, height = grey.rows / 2 - 1, stride = width + PADDING;
    const Rect cells(0, 0, width, height);
    Channels channels;
    channels.directions = Mat(height, stride, CV_8UC(DIRECTIONS))(cells);
    channels.brightness = Mat1f::zeros(height, stride)(cells);

    // The pooling weighs 4 x 16 x 16 and Sobel's operator 8, so a slope of the whole contrast in
    // one pixel would give a pooled length of 255 squared.
    const float gain = 255.f * 255 / (4 * 16 * 16) / std::sqrt(8 * contrast);
    const ChannelKernels& kernel = *kernels().channels;
    const auto poolRows = [&](const Range& run) {
        // The last five rows of cells, and one for the kernel, which reads before its start.
        const int taps = 5;
        Mat1f ring = Mat1f::zeros(taps + 1, CELL_PLANES * stride + PADDING);
        Mat1w pixels = Mat1w::zeros(4, 2 * stride);
        std::vector<float> weights(stride);
        const float* rows[taps] = {};
        for (int y = run.start - 2; y < run.end + 2; ++y)
        {
            const int row = std::min(std::max(y, 0), height - 1);
            for (int k = 0; k < pixels.rows; ++k)
                std::copy_n(grey[2 * row + k], grey.cols, pixels[k]);
            std::fill_n(weights.begin(), width, gain);
            for (int x = 0; !valid.empty() && x < width; ++x)
                weights[x] = valid(row, x) ? gain : 0;
            std::copy(rows + 1, rows + taps, rows);
            float* const newest = ring[(y + taps) % taps];
            rows[taps - 1] = newest;
            kernel.sumCells(pixels[0], weights.data(), width, stride, signless, newest);
            if (y >= run.start + 2)
                kernel.poolCells(rows, width, stride, ring[taps] + PADDING,
                                 channels.directions.ptr(y - 2), channels.brightness[y - 2]);
        }
    };
    forEachRun(height, poolRows, ROW_BLOCKS);
    return channels;
}

} // namespace svmcv
} // namespace cv
