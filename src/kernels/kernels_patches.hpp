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
//! On photographs, larger ones gave no better poses: more of them lie across two surfaces.
const int PATCH_SIDE = 16, PATCH_SIZE = PATCH_SIDE * PATCH_SIDE;

//! The samples of all rows but the first and the last. They fill whole vectors.
const int INNER_SIZE = PATCH_SIZE - 2 * PATCH_SIDE;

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

//! The places of the samples about the patch's centre, and their weights.
struct PatchWindow
{
    alignas(64) float x[PATCH_SIZE], y[PATCH_SIZE], weight[PATCH_SIZE];
};

//! Weighted sums over the values v of a patch, less some constant. They use the values t and the
//! gradient g of a template, whose steepest-descent images are gx and gy, each times 1, x and y.
struct PatchSums
{
    float value, square, product; //!< v, v v and v t
    float blur;                   //!< v times the Laplacian of t, which is how blur changes t
    float descent[6];             //!< v times each steepest-descent image
};

//! The patch of image 1, prepared for any number of comparisons. Its arrays hold the inner rows.
struct PatchTemplate
{
    alignas(64) float weight[INNER_SIZE], value[INNER_SIZE], gx[INNER_SIZE], gy[INNER_SIZE];
    alignas(64) float laplacian[INNER_SIZE];
    float totalWeight;
    float descent[6];   //!< the weighted sum of each steepest-descent image
    float tensor[3][6]; //!< of gx gx, gx gy and gy gy, each times 1, x, y, xx, xy and yy
    PatchSums own;      //!< the template compared with itself
    PatchSums blur;     //!< and with its Laplacian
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
