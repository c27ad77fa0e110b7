// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Spatial order: along a Hilbert curve, points that are close in the list are close in the image.

#ifndef OPENCV_SVMCV_CURVE_HPP
#define OPENCV_SVMCV_CURVE_HPP

#include "pairs.hpp"

namespace cv {
namespace svmcv {

class CurveOrder
{
public:
    //! A key and an index share one word, which leaves the index these bits.
    static const int INDEX_BITS = 31 - 2 * CURVE_BITS;

    //! Sorts up to 2^INDEX_BITS points of an image whose frame has this extent.
    void sort(const float* x, const float* y, int size, const Size2f& extent);

    //! The index of the point at a place in the order, and its cell on the curve.
    int index(int place) const { return words_[place] & ((1 << INDEX_BITS) - 1); }
    int key(int place) const { return words_[place] >> INDEX_BITS; }

private:
    Array<int> words_, scratch_;
};

//! The indices of any number of pairs, along the curve through the box of their sources.
std::vector<int> curveOrder(const PairSpan& pairs);

//! Cuts the curve through the sources into equal runs of at most `most` neighbours.
std::vector<std::vector<int>> groupNeighbours(const PairSpan& pairs, int most);

//! Bounding boxes of the runs of a list in spatial order, so that a search skips most of it.
class RunBoxes
{
public:
    void build(const PairSpan& pairs);

    //! As Kernels::selectNear, on the pairs of build().
    int select(const PairSpan& pairs, const Box& box, const float* homography, float radius2,
               int* selected, int* inBox) const;

private:
    std::vector<Box> boxes_;
};

} // namespace svmcv
} // namespace cv

#endif
