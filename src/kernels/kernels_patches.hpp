// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The hot loops on patches. Like kernels.hpp, it holds no inline function.

#ifndef OPENCV_SVMCV_KERNELS_PATCHES_HPP
#define OPENCV_SVMCV_KERNELS_PATCHES_HPP

#include "kernels.hpp"

#include <cstring>

namespace cv {
namespace svmcv {

//! A patch is a square of samples, by rows. Its rim only serves the gradients, and weighs nothing.
const int MAX_PATCH_SIDE = 32;
const int PATCH_ROOM = MAX_PATCH_SIDE * MAX_PATCH_SIDE + PADDING;

//! A grey image of at least 2 x 2 and at most 2^30 pixels, whose rows have no gaps.
struct PixelSpan
{
    const ushort* pixels;
    int width, height;
};

//! The sample (x, y) of a patch lies at the pixel (xx x + xy y + x0, yx x + yy y + y0).
struct PatchPlace
{
    PixelSpan image;
    float xx, xy, x0, yx, yy, y0;
};

//! The places of the samples about the patch's centre, and their weights. The rest is 0.
struct PatchWindow
{
    alignas(64) float x[PATCH_ROOM], y[PATCH_ROOM], weight[PATCH_ROOM];
    int side;
};

//! Weighted sums over the values v of a patch, less some constant. They use the values t and the
//! gradient g of a template, whose steepest-descent images are gx and gy, each times 1, x and y.
struct PatchSums
{
    float value, square, product; //!< v, v v and v t
    float descent[6];             //!< v times each steepest-descent image
};

//! The patch of image 1, prepared for any number of comparisons. Arrays begin at the second row.
struct PatchTemplate
{
    alignas(64) float weight[PATCH_ROOM], value[PATCH_ROOM], gx[PATCH_ROOM], gy[PATCH_ROOM];
    float totalWeight;
    float descent[6];   //!< the weighted sum of each steepest-descent image
    float tensor[3][6]; //!< of gx gx, gx gy and gy gy, each times 1, x, y, xx, xy and yy
    PatchSums own;      //!< the template compared with itself
};

struct PatchKernels
{
    //! Samples `source` bilinearly. A sample that is outside the image at either place weighs 0.
    void (*makeTemplate)(const PatchWindow& window, const PatchPlace& source,
                         const PatchPlace& target, PatchTemplate& out);

    //! Samples `target` bilinearly, and sums it against the template.
    void (*compare)(const PatchWindow& window, const PatchTemplate& source,
                    const PatchPlace& target, PatchSums& out);
};

} // namespace svmcv
} // namespace cv

#endif
