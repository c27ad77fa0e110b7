// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "epipolar.hpp"

#include "../base/judge.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Linear systems are solved in this unit, about the spread of working coordinates.
const double SPREAD = 512;

//! As a share of the normal matrix's trace: the rounding error of its sums.
const double DAMPING = 1e-7;

//! A smaller pivot is rounding: two matches of the sample are the same.
const double MIN_PIVOT = 1e-9;

using Vec9d = Vec<double, 9>;

//! The same geometry, for coordinates divided by `unit`.
Matx33d inUnit(const Matx33d& f, double unit)
{
    const double area = unit * unit;
    return Matx33d(f(0, 0) * area, f(0, 1) * area, f(0, 2) * unit, f(1, 0) * area, f(1, 1) * area,
                   f(1, 2) * unit, f(2, 0) * unit, f(2, 1) * unit, f(2, 2));
}

Matx33d normalised(const Matx33d& matrix)
{
    return matrix * (1 / std::sqrt(matrix.dot(matrix) + DBL_MIN));
}

Vec3d rowOf(const Matx33d& matrix, int row)
{
    return Vec3d(&matrix.val[3 * row]);
}

//! Newton's method on the determinant: near rank 2 it does the work of an SVD in a tenth of the
//! time.
Matx33d ofRankTwo(Matx33d matrix)
{
    for (int step = 0; step < 4; ++step)
    {
        const Matx33d slope = cofactors(matrix);
        matrix -= slope * (determinant(matrix) / (slope.dot(slope) + DBL_MIN));
    }
    return matrix;
}

//! Gauss-Jordan elimination, on the largest entry of each row.
bool findNullSpace(double (&rows)[7][9], Matx33d& first, Matx33d& second)
{
    int pivots[7];
    bool used[9] = {};
    for (int r = 0; r < 7; ++r)
    {
        double largest = 0;
        for (const double entry : rows[r])
            largest = std::max(largest, std::abs(entry));
        if (!(largest > MIN_PIVOT))
            return false;
        int pivot = 0;
        for (int c = 1; c < 9; ++c)
            pivot = std::max(pivot, c * (std::abs(rows[r][c]) == largest));
        pivots[r] = pivot;
        used[pivot] = true;
        double row[9];
        const double inverse = 1 / rows[r][pivot];
        for (int c = 0; c < 9; ++c)
            row[c] = rows[r][c] * inverse;
        for (double* other : rows)
        {
            const double factor = other[pivot];
            for (int c = 0; c < 9; ++c)
                other[c] -= factor * row[c];
        }
        std::copy(row, row + 9, rows[r]);
    }
    Matx33d* solution = &first;
    for (int c = 0; c < 9; ++c)
        if (!used[c])
        {
            solution->val[c] = 1;
            for (int r = 0; r < 7; ++r)
                solution->val[pivots[r]] = -rows[r][c];
            solution = &second;
        }
    return true;
}

//! Points in front of both cameras give epipole x target the same sign along their lines.
bool isOriented(const Matx33d& matrix, const Vec3d* sources, const Vec3d* targets)
{
    // Every column of the cofactors is the epipole of image 2, but some may vanish.
    const Matx33d columns = cofactors(matrix).t();
    Vec3d epipole;
    for (int c = 0; c < 3; ++c)
        if (rowOf(columns, c).dot(rowOf(columns, c)) > epipole.dot(epipole))
            epipole = rowOf(columns, c);
    int positive = 0;
    for (int i = 0; i < 7; ++i)
        positive += epipole.cross(targets[i]).dot(matrix * sources[i]) > 0;
    return positive == 0 || positive == 7;
}

Matx33d toCaller(const Frame& frame)
{
    return Matx33d(frame.unit, 0, frame.origin.x, 0, frame.unit, frame.origin.y, 0, 0, 1);
}

//! The inverse of toCaller(), up to scale.
Matx33d toWorking(const Frame& frame)
{
    return Matx33d(1, 0, -frame.origin.x, 0, 1, -frame.origin.y, 0, 0, frame.unit);
}

} // namespace

Matx33d cofactors(const Matx33d& m)
{
    const Vec3d a = rowOf(m, 1).cross(rowOf(m, 2)), b = rowOf(m, 2).cross(rowOf(m, 0));
    const Vec3d c = rowOf(m, 0).cross(rowOf(m, 1));
    return Matx33d(a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]);
}

int solveSevenPoints(const PairSpan& pairs, const int* sample, Matx33d* matrices)
{
    Vec3d sources[7], targets[7];
    double rows[7][9];
    for (int r = 0; r < 7; ++r)
    {
        const int i = sample[r];
        sources[r] = Vec3d(pairs.x[i] / SPREAD, pairs.y[i] / SPREAD, 1);
        targets[r] = Vec3d(pairs.u[i] / SPREAD, pairs.v[i] / SPREAD, 1);
        for (int c = 0; c < 9; ++c)
            rows[r][c] = targets[r][c / 3] * sources[r][c % 3];
    }
    Matx33d a, b;
    if (!findNullSpace(rows, a, b))
        return 0;

    // The coefficients of det(t a + b).
    const Vec4d coefficients(determinant(a), cofactors(a).dot(b), cofactors(b).dot(a),
                             determinant(b));
    Vec3d roots;
    const int rootCount = solveCubic(coefficients, roots);
    int count = 0;
    for (int k = 0; k < rootCount; ++k)
    {
        const Matx33d matrix = normalised(a * roots[k] + b);
        if (isOriented(matrix, sources, targets))
            matrices[count++] = inUnit(matrix, 1 / SPREAD);
    }
    return count;
}

Matx33d solvePlaneAndParallax(const Matx33d& homography, const PairSpan& pairs, int first,
                              int second)
{
    const auto parallaxLine = [&](int i) {
        return (homography * Vec3d(pairs.x[i], pairs.y[i], 1))
            .cross(Vec3d(pairs.u[i], pairs.v[i], 1));
    };
    const Vec3d e = parallaxLine(first).cross(parallaxLine(second));
    const Matx33d matrix = Matx33d(0, -e[2], e[1], e[2], 0, -e[0], -e[1], e[0], 0) * homography;
    return inUnit(normalised(inUnit(matrix, SPREAD)), 1 / SPREAD);
}

Matx33d improveFundamental(const Matx33d& matrix, const VoteSpan& votes, float radius2)
{
    EpipolarSums sums;
    kernels().epipolar->sumStep(votes, Matx33f(matrix).val, radius2, sums);

    const int product[3][3] = {{0, 1, 2}, {1, 3, 4}, {2, 4, 5}};
    const Matx33d scale = inUnit(Matx33d::ones(), 1 / SPREAD);
    Matx<double, 9, 9> normal;
    Vec9d step;
    for (int i = 0; i < 9; ++i)
    {
        step[i] = sums.gradient[i] * scale.val[i];
        for (int j = 0; j < 9; ++j)
            normal(i, j) = sums.normal[product[i / 3][j / 3]][product[i % 3][j % 3]] *
                           scale.val[i] * scale.val[j];
    }

    // Stiff springs keep the step from changing the matrix's norm and determinant.
    const double size = trace(normal), stiffness = 1e3;
    const Matx33d current = inUnit(matrix, SPREAD), slope = normalised(cofactors(current));
    for (int i = 0; i < 9; ++i)
    {
        step[i] /= size;
        for (int j = 0; j < 9; ++j)
            normal(i, j) =
                normal(i, j) / size + (i == j ? DAMPING : 0) +
                stiffness * (current.val[i] * current.val[j] + slope.val[i] * slope.val[j]);
    }
    if (!(size > 0 && size < DBL_MAX) ||
        !Cholesky(normal.val, 9 * sizeof(double), 9, step.val, sizeof(double), 1))
        return matrix;
    return inUnit(normalised(ofRankTwo(current - Matx33d(step.val))), 1 / SPREAD);
}

Mat toCallerFundamental(const Matx33d& matrix, const Frame& frame1, const Frame& frame2)
{
    const Matx33d exact = inUnit(ofRankTwo(inUnit(matrix, SPREAD)), 1 / SPREAD);
    const Matx33d result = normalised(toWorking(frame2).t() * exact * toWorking(frame1));
    return Mat(std::abs(result(2, 2)) > FLT_EPSILON ? result / result(2, 2) : result, true);
}

void measureSampsonErrors(const PairSpan& pairs, const Mat& fundamental, const Frame& frame1,
                          const Frame& frame2, float* residuals)
{
    const Matx33f matrix =
        normalised(toCaller(frame2).t() * Matx33d(fundamental) * toCaller(frame1));
    const float ratio = static_cast<float>(frame1.unit / frame2.unit);
    forEachRun(pairs.size, [&](const Range& run) {
        const int block = 1024;
        float error2[block + PADDING];
        for (int start = run.start; start < run.end; start += block)
        {
            const int size = std::min(block, run.end - start);
            kernels().epipolar->sampsonErrors(slice(pairs, start, size), matrix.val, ratio, 1,
                                              error2);
            for (int i = 0; i < size; ++i)
                residuals[start + i] = static_cast<float>(
                    std::min<double>(FLT_MAX, std::sqrt(error2[i]) * frame2.unit));
        }
    });
}

} // namespace svmcv
} // namespace cv
