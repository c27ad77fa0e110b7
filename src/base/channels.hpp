// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Channels of oriented gradients: what features describe, and what images from different sensors
// still share.

#ifndef OPENCV_SVMCV_CHANNELS_HPP
#define OPENCV_SVMCV_CHANNELS_HPP

#include "../kernels/kernels_channels.hpp"
#include "parallel.hpp"

namespace cv {
namespace svmcv {

//! Threads share an image in bands of rows.
const Blocks ROW_BLOCKS = {64, 3};

//! An image in cells of 2 x 2 pixels, without its outermost ones. Gradients are pooled with a
//! deviation of 2 pixels.
struct Channels
{
    //! Byte k of a cell is the root of the pooled gradient at k x 45 degrees from x towards y.
    Mat_<Vec<uchar, DIRECTIONS>> directions;
    Mat1f brightness; //!< the sum of 1,024 grey levels, but in the two outer columns

    //! Where a cell's centre lies in the image.
    static Point2f pixelOf(const Point2f& cell) { return cell * 2 + Point2f(1.5f, 1.5f); }
};

/** @param grey At least 4 x 4.
@param valid An entry for each cell, 0 if its gradients are not to be used; or empty.
@param contrast The usual range of the grey levels.
@param signless Opposite directions both hold their sum, so that a negative has the same channels.
*/
CV_EXPORTS Channels computeChannels(const Mat1w& grey, const Mat1b& valid, float contrast,
                                    bool signless);

} // namespace svmcv
} // namespace cv

#endif
