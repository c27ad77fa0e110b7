// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The hot loops on descriptors. Like kernels.hpp, it holds no inline function.

#ifndef OPENCV_SVMCV_KERNELS_DESCRIPTORS_HPP
#define OPENCV_SVMCV_KERNELS_DESCRIPTORS_HPP

#include "kernels.hpp"

#include <cstring>

namespace cv {
namespace svmcv {

//! What a descriptor is made of, and so how two are compared.
enum Element
{
    ELEMENT_BIT,   //!< the cost is the Hamming distance
    ELEMENT_BYTE,  //!< the cost is the square of the L2 distance
    ELEMENT_FLOAT, //!< the same
    ELEMENT_COUNT
};

//! A scan takes the targets in blocks, and lists the best one of each of the best blocks.
constexpr int TARGET_BLOCK = 16, SHORTLIST = 4;

//! Blocks are numbered in 16 bits.
const int MAX_SCAN_TARGETS = TARGET_BLOCK << 15;

//! A code stands for a descriptor in a scan: a short vector of signed bytes, or a string of bits.
//! These are the most bytes of each.
constexpr int MAX_VECTOR_CODE = 128, MAX_BIT_CODE = 64;

//! A vector code is scaled to this length at most, and rounding adds under 6. Up to a length of
//! 111, two products of its bytes with another's, offset by 128, sum within 16 bits.
const float MAX_CODE_LENGTH = 105;

//! The rows of a FloatMatrix come in fours, and its columns in multiples of the widest vector.
const int MATRIX_ROWS = 4, MATRIX_COLUMNS = 16;

//! By rows, without gaps.
struct FloatMatrix
{
    float* data;
    int rows, columns;
};

//! Scans codes of `width` bytes.
struct ScanKernels
{
    //! The ints that pack() writes for each target.
    int (*packedSize)(int width);

    //! Lays out at least one target for scan(), in whole blocks. Vector codes come with the
    //! squared lengths of what they stand for, since a short code may be near any query and the
    //! descriptor far from all.
    void (*pack)(const uchar* codes, const float* lengths2, int count, int width, int* packed);

    //! Writes SHORTLIST targets for each query, the nearest first. There are at least SHORTLIST
    //! blocks.
    void (*scan)(const uchar* queries, int queryCount, const int* packed, int targetCount,
                 int width, int* shortlists);
};

//! These neither read nor write past their arrays.
struct DescriptorKernels
{
    ScanKernels vectors; //!< the width is even
    ScanKernels bits;

    //! The cost between first[k] and second[k], for each Element. Bits are counted in bytes.
    void (*costs[ELEMENT_COUNT])(const uchar* const* first, const uchar* const* second, int count,
                                 int width, float* costs);

    //! Writes (descriptor - mean) x scale, and returns its squared length.
    float (*centreBytes)(const uchar* descriptor, const float* mean, float scale, int width,
                         float* centred);
    float (*centreFloats)(const uchar* descriptor, const float* mean, float scale, int width,
                          float* centred);

    void (*multiply)(const FloatMatrix& left, const FloatMatrix& right, float* product);

    //! Modified Gram-Schmidt. A row that depends on those before it becomes 0.
    void (*orthonormalise)(const FloatMatrix& rows);

    //! Scales those of the first `count` rows that are longer than MAX_CODE_LENGTH down to it.
    void (*shorten)(const FloatMatrix& rows, int count);
};

} // namespace svmcv
} // namespace cv

#endif
