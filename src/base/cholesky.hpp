// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The one solver of positive definite systems.

#ifndef OPENCV_SVMCV_CHOLESKY_HPP
#define OPENCV_SVMCV_CHOLESKY_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! Turns the rows [A B] into [L' L^-1 B], where A = L L' is `size` x `size`. It reads only the
//! upper triangle of A. Returns ln det A, or infinity if A is not positive definite.
//! cv::Cholesky holds its pivots to an absolute bound, and is ten times slower on 200 rows.
template <typename T>
double factorise(T* rows, int size, int width)
{
    double logDeterminant = 0;
    T* row = rows;
    for (int i = 0; i < size; ++i, row += width)
    {
        const T rounding = std::numeric_limits<T>::epsilon() * row[i];
        // Four rows at a time keep the sums in registers.
        const T* a = rows;
        for (; row - a >= 4 * width; a += 4 * width)
        {
            const T *b = a + width, *c = b + width, *d = c + width;
            const T wa = a[i], wb = b[i], wc = c[i], wd = d[i];
            for (int j = i; j < width; ++j)
                row[j] -= (wa * a[j] + wb * b[j]) + (wc * c[j] + wd * d[j]);
        }
        for (; a != row; a += width)
        {
            const T wa = a[i];
            for (int j = i; j < width; ++j)
                row[j] -= wa * a[j];
        }
        if (!(row[i] > std::abs(rounding)))
            return HUGE_VAL;
        logDeterminant += std::log(row[i]);
        const T scale = 1 / std::sqrt(row[i]);
        for (int j = i; j < width; ++j)
            row[j] *= scale;
    }
    return logDeterminant;
}

//! Solves the first `size` equations of a x = b in place of b. Returns as factorise() does.
template <int N>
double solvePositiveDefinite(const Matx<double, N, N>& a, Vec<double, N>& b, int size = N)
{
    double rows[N * (N + 1)];
    const int width = size + 1;
    for (int i = 0; i < size; ++i)
        *std::copy_n(&a(i, 0), size, rows + i * width) = b[i];
    const double logDeterminant = factorise(rows, size, width);
    for (int i = size; i-- > 0 && logDeterminant < HUGE_VAL;)
    {
        const double* row = rows + i * width;
        b[i] =
            (row[size] - std::inner_product(row + i + 1, row + size, b.val + i + 1, 0.)) / row[i];
    }
    return logDeterminant;
}

} // namespace svmcv
} // namespace cv

#endif
