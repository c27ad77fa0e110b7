// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The hot loops, on plain pointers. This header is compiled for every instruction set, so it holds
// no inline function: the linker could keep an AVX copy of one for all callers.

#ifndef OPENCV_SVMCV_KERNELS_HPP
#define OPENCV_SVMCV_KERNELS_HPP

#include "opencv2/core/cvdef.h"

namespace cv {
namespace svmcv {

//! Kernels work on whole vectors: they may read and write this many entries past any array.
const int PADDING = 32;

//! Matches (x, y) -> (u, v).
struct PairSpan
{
    const float *x, *y, *u, *v;
    int size;
};

struct Box
{
    float left, top, right, bottom;
};

enum BasisFunction
{
    BASIS_MULTIQUADRIC = 0, //!< 1 / sqrt(1 + gamma d^2)
    BASIS_GAUSSIAN = 1      //!< exp(-gamma d^2)
};

//! Beyond its horizon a homography would flip and diverge, so its denominator stops here. It is 1
//! amid the matches.
constexpr float MIN_DENOMINATOR = 0.02f;

//! A homography plus a kernel expansion on anchors.
struct ViewSpan
{
    const float* homography; //!< 9 entries, by rows
    const float *x, *y, *weightU, *weightV;
    int size;
    bool flat; //!< all weights are 0
    int basis;
    float gamma, biasU, biasV;
};

//! Weighted sums of 1, x, y, xx, xy, yy, each times 1, u, v and uu + vv.
struct Moments
{
    float sum[4][6];
};

//! Offsets along a row of pixels, interpolated between a row above and one `below` entries later.
struct RowOffsets
{
    const float *u, *v;
    int below;
    float share; //!< of the row below
};

//! A row of pixels, mapped to origin + unit x (the homography + a bend + any detail).
struct MapRow
{
    const float* homography;
    const float* x;
    float y;
    RowOffsets bend, detail; //!< the arrays of the latter may be null
    float unit, originU, originV;
};

// Each layer above sheets/ has a table of its own, in kernels_<table>.hpp.
struct GeometryKernels;
struct DescriptorKernels;
struct PatchKernels;
struct ChannelKernels;

//! The Hilbert curves have 512 x 512 cells of a few pixels each.
const int CURVE_BITS = 9;

//! Kernels::ratioCells has a square of cells, and PADDING spare ones for the ratios outside it.
const int RATIO_SIDE = 32, RATIO_CELLS = RATIO_SIDE * RATIO_SIDE;

struct Kernels
{
    int lanes;
    const GeometryKernels* geometry;
    const DescriptorKernels* descriptors;
    const PatchKernels* patches;

    //! Positions along a Hilbert curve of 2^CURVE_BITS x 2^CURVE_BITS cells.
    void (*curveKeys)(const float* x, const float* y, int size, float left, float top, float scale,
                      int* keys);

    //! Counts the entries within `window` places whose rank differs by 1 to `reach`, and those of
    //! them whose angle also differs by under `maxAngle`. Reads `window` entries before the arrays.
    void (*countSupport)(const ushort* rank, const ushort* angle, int size, int window, int reach,
                         int maxAngle, ushort* all, ushort* aligned);

    //! Lists the places from -window to window whose rank and angle are close to those at place 0.
    int (*listSupport)(const ushort* rank, const ushort* angle, int window, int reach, int maxAngle,
                       int* offsets);

    //! Tries linear maps through the origin: for each offset, the similarity, the mirrored one, and
    //! the maps that it fixes with each of the next two. Returns the best score and its 2 x 2 map.
    float (*bestLinearMap)(const PairSpan& offsets, const float* inverseTolerance2, float* map);

    //! Gives the cell of each pair's complex ratio scale x (q - seed's q) / (p - seed's p), or a
    //! spare one if its squared length is under `least2`. Returns the sum of |p - seed's p|^2.
    float (*ratioCells)(const PairSpan& pairs, const float* seed, float scale, float least2,
                        int* cells);

    //! Lists the pairs with a source in the box and a target within the radius of the homography's
    //! prediction. Returns their number; `inBox` counts all with a source in the box.
    //! A negative radius only counts.
    int (*selectNear)(const PairSpan& pairs, const Box& box, const float* homography, float radius2,
                      int* selected, int* inBox);

    //! Counts the points within the radius of (x0, y0).
    int (*countNear)(const float* x, const float* y, int size, float x0, float y0, float radius2);

    Box (*bounds)(const float* x, const float* y, int size);

    //! `centre` holds the x, y, u and v to subtract.
    void (*moments)(const PairSpan& pairs, const float* weight, const float* centre, Moments& out);

    //! The basis function between all anchors of the view, in rows of `view.size`.
    void (*gram)(const ViewSpan& view, float* matrix);

    //! Maps points, and gives each one's squared distance from the nearest anchor.
    void (*predict)(const ViewSpan& view, const float* x, const float* y, int size, float* u,
                    float* v, float* distance2);

    //! Turns predictions into errors (target - prediction) and their squared lengths, in place.
    void (*subtract)(const PairSpan& pairs, float* u, float* v, float* error2);

    //! With t = max(distance2 / spacing2 - slack, 0), s = scale2 + growth t and w = 1 / (1 + error2
    //! / 4 s), gives the odds factor x s (1 + t)^2 / w^3 against Student's t, and the weights w.
    void (*studentOdds)(const float* error2, const float* distance2, int size, float spacing2,
                        float slack, float scale2, float growth, float factor, float* odds,
                        float* weight);

    //! Writes `size` finite pairs (u, v), and nothing past them.
    void (*mapRow)(const MapRow& row, int size, float* map);

    const ChannelKernels* channels;
};

enum InstructionSet
{
    ISA_PLAIN,
    ISA_BASELINE, //!< SSE2, NEON, or whatever else the compiler may assume
    ISA_AVX2,
    ISA_AVX512,
    ISA_COUNT
};

//! Null if this build or this processor lacks the instruction set.
CV_EXPORTS const Kernels* kernelsFor(int instructionSet);

//! The widest kernels that run here.
CV_EXPORTS const Kernels& kernels();

namespace plain {
extern const Kernels KERNELS;
}
namespace baseline {
extern const Kernels KERNELS;
}
namespace avx2 {
extern const Kernels KERNELS;
}
namespace avx512 {
extern const Kernels KERNELS;
}

} // namespace svmcv
} // namespace cv

#endif
