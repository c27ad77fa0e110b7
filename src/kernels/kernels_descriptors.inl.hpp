// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Part of kernels.inl.hpp.

#include "kernels_descriptors_scan.inl.hpp"

inline float bitCost(const uchar* a, const uchar* b, int width)
{
    int64 cost = 0;
    int k = 0;
    for (; k + 8 <= width; k += 8)
    {
        uint64 first, second;
        memcpy(&first, a + k, 8);
        memcpy(&second, b + k, 8);
        cost += countBits(first ^ second);
    }
    for (; k < width; ++k)
        cost += countBits(a[k] ^ b[k]);
    return static_cast<float>(cost);
}

//! Exact up to 2^24, which 256 bytes cannot exceed.
inline float byteCost(const uchar* a, const uchar* b, int width)
{
    Floats sums = all(0.f);
    int k = 0, rest = 0;
    for (; k + BYTE_LANES <= width; k += BYTE_LANES)
        sums = sums + squaredDifferences(a + k, b + k);
    for (; k < width; ++k)
        rest += (a[k] - b[k]) * (a[k] - b[k]);
    return sum(sums) + static_cast<float>(rest);
}

inline float floatCost(const uchar* first, const uchar* second, int width)
{
    const float *a = reinterpret_cast<const float*>(first),
                *b = reinterpret_cast<const float*>(second);
    Floats sums[2] = {all(0.f), all(0.f)};
    int k = 0;
    for (; k + 2 * LANES <= width; k += 2 * LANES)
        for (int v = 0; v < 2; ++v)
        {
            const Floats difference = load(a + k + v * LANES) - load(b + k + v * LANES);
            sums[v] = fma(difference, difference, sums[v]);
        }
    float cost = sum(sums[0] + sums[1]);
    for (; k < width; ++k)
        cost += (a[k] - b[k]) * (a[k] - b[k]);
    return cost;
}

template <float (*COST)(const uchar*, const uchar*, int)>
void descriptorCosts(const uchar* const* first, const uchar* const* second, int count, int width,
                     float* costs)
{
    for (int k = 0; k < count; ++k)
        costs[k] = COST(first[k], second[k], width);
}

template <typename T>
float centreDescriptor(const uchar* descriptor, const float* mean, float scale, int width,
                       float* centred)
{
    const T* values = reinterpret_cast<const T*>(descriptor);
    Floats sums = all(0.f);
    int k = 0;
    for (; k + LANES <= width; k += LANES)
    {
        const Floats value = (loadFloats(values + k) - load(mean + k)) * all(scale);
        store(centred + k, value);
        sums = fma(value, value, sums);
    }
    float length2 = sum(sums);
    for (; k < width; ++k)
    {
        centred[k] = (static_cast<float>(values[k]) - mean[k]) * scale;
        length2 += centred[k] * centred[k];
    }
    return length2;
}

//! MATRIX_ROWS rows of a product, and VECTORS vectors of its columns.
template <int VECTORS>
inline void multiplyTile(const float* left, const float* right, int depth, size_t columns,
                         float* product)
{
    Floats sums[MATRIX_ROWS][VECTORS];
    for (auto& row : sums)
        setToZero(row);
    for (int k = 0; k < depth; ++k, right += columns)
        for (int r = 0; r < MATRIX_ROWS; ++r)
            for (int v = 0; v < VECTORS; ++v)
                sums[r][v] = fma(all(left[static_cast<size_t>(r) * depth + k]),
                                 load(right + v * LANES), sums[r][v]);
    for (int r = 0; r < MATRIX_ROWS; ++r)
        for (int v = 0; v < VECTORS; ++v)
            store(product + r * columns + v * LANES, sums[r][v]);
}

void multiplyMatrices(const FloatMatrix& left, const FloatMatrix& right, float* product)
{
    const int depth = left.columns, columns = right.columns;
    for (int r = 0; r < left.rows; r += MATRIX_ROWS)
    {
        const float* rows = left.data + static_cast<size_t>(r) * depth;
        float* out = product + static_cast<size_t>(r) * columns;
        int c = 0;
        for (; c + 2 * LANES <= columns; c += 2 * LANES)
            multiplyTile<2>(rows, right.data + c, depth, columns, out + c);
        if (c < columns)
            multiplyTile<1>(rows, right.data + c, depth, columns, out + c);
    }
}

inline float dotRows(const float* a, const float* b, int columns)
{
    Floats sums = all(0.f);
    for (int k = 0; k < columns; k += LANES)
        sums = fma(load(a + k), load(b + k), sums);
    return sum(sums);
}

void orthonormalise(const FloatMatrix& rows)
{
    // What is left of a row at this share of the first one's squared length is rounding.
    const float negligible = 1e-9f;
    const size_t columns = rows.columns;
    const float least2 = negligible * dotRows(rows.data, rows.data, rows.columns) + FLT_MIN;
    float* const end = rows.data + rows.rows * columns;
    for (float* row = rows.data; row < end; row += columns)
    {
        const float length2 = dotRows(row, row, rows.columns);
        const Floats scale = all(length2 > least2 ? 1 / sqrtf(length2) : 0.f);
        for (size_t k = 0; k < columns; k += LANES)
            store(row + k, load(row + k) * scale);
        for (float* later = row + columns; later < end; later += columns)
        {
            const Floats along = all(-dotRows(row, later, rows.columns));
            for (size_t k = 0; k < columns; k += LANES)
                store(later + k, fma(along, load(row + k), load(later + k)));
        }
    }
}

void shorten(const FloatMatrix& rows, int count)
{
    for (int i = 0; i < count; ++i)
    {
        float* row = rows.data + i * rows.columns;
        const float length2 = dotRows(row, row, rows.columns);
        if (length2 <= MAX_CODE_LENGTH * MAX_CODE_LENGTH)
            continue;
        const float scale = MAX_CODE_LENGTH / sqrtf(length2);
        for (int k = 0; k < rows.columns; k += LANES)
            store(row + k, scale > 0 ? load(row + k) * all(scale) : all(0.f));
    }
}

const DescriptorKernels DESCRIPTORS = {
    {packedSize<VectorScan>, packTargets<VectorScan>, scanCodes<VectorScan>},
    {packedSize<BitScan>, packTargets<BitScan>, scanCodes<BitScan>},
    {descriptorCosts<bitCost>, descriptorCosts<byteCost>, descriptorCosts<floatCost>},
    centreDescriptor<uchar>,
    centreDescriptor<float>,
    multiplyMatrices,
    orthonormalise,
    shorten};
