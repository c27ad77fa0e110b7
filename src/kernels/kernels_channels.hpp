// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The hot loops on channels of oriented gradients. Like kernels.hpp, it holds no inline function.

#ifndef OPENCV_SVMCV_KERNELS_CHANNELS_HPP
#define OPENCV_SVMCV_KERNELS_CHANNELS_HPP

#include "kernels_patches.hpp"

namespace cv {
namespace svmcv {

//! A row of cells is one plane for each direction, and one for the brightness.
const int DIRECTIONS = 8, CELL_PLANES = DIRECTIONS + 1;

//! A block is compared at this many shifts along each axis.
const int SHIFTS = 11;

struct ChannelKernels
{
    //! Adds bilinear samples at the images of (x, y), (x + 1, y) and so on under a homography.
    void (*addSamples)(const PixelSpan& image, const float* homography, float x, float y, int size,
                       float* sums);

    //! Sums the gradients of cells of 2 x 2 pixels, each times its weight. `pixels` is 4 rows that
    //! start a pixel before the first cell, and are 2 `stride` apart. Planes are `stride` apart.
    void (*sumCells)(const ushort* pixels, const float* weights, int size, int stride,
                     bool signless, float* planes);

    //! Smooths five rows of cells into one, and writes its channels and its brightness.
    //! `scratch` has the size of a row, and zeros around each plane.
    void (*poolCells)(const float* const* rows, int size, int stride, float* scratch,
                      uchar* channels, float* brightness);

    //! Lists the entries from 1 to `size` - 2 of a row that exceed `least` and their 8 neighbours.
    int (*listPeaks)(const float* row, int size, int stride, float least, int* peaks);

    //! The products of a block of `side` x `side` cells of 4 floats with SHIFTS x SHIFTS others,
    //! of which `target` is the first. `side` is a multiple of 4.
    void (*correlate)(const float* block, const float* target, int side, int stride,
                      float* products);
};

} // namespace svmcv
} // namespace cv

#endif
