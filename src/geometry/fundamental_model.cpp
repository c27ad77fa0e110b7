// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "fundamental_model.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A smaller pivot is rounding: two matches of the sample are the same.
const double MIN_PIVOT = 1e-9;

//! The same geometry, for coordinates divided by `unit`.
Matx33d inUnit(const Matx33d& f, double unit)
{
    const double area = unit * unit;
    return Matx33d(f(0, 0) * area, f(0, 1) * area, f(0, 2) * unit, f(1, 0) * area, f(1, 1) * area,
                   f(1, 2) * unit, f(2, 0) * unit, f(2, 1) * unit, f(2, 2));
}

//! Newton's method on the determinant: near rank 2 it does the work of an SVD in a tenth of the
//! time.
Matx33d ofRankTwo(Matx33d matrix)
{
    for (int step = 0; step < 3; ++step)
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

//! Points in front of both cameras give epipole x target the same sign along their lines (Chum and
//! others, 2004).
bool isOriented(const Matx33d& matrix, const Vec3d* sources, const Vec3d* targets)
{
    const Vec3d epipole = epipoleOf(matrix);
    int positive = 0;
    for (int i = 0; i < 7; ++i)
        positive += epipole.cross(targets[i]).dot(matrix * sources[i]) > 0;
    return positive == 0 || positive == 7;
}

void solveSevenPoints(const PairSpan& pairs, const int* sample, std::vector<Matx33d>& matrices)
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
        return;

    // The coefficients of det(t a + b).
    const Vec4d coefficients(determinant(a), cofactors(a).dot(b), cofactors(b).dot(a),
                             determinant(b));
    Vec3d roots;
    const int rootCount = solveCubic(coefficients, roots);
    for (int k = 0; k < rootCount; ++k)
    {
        const Matx33d matrix = normalised(a * roots[k] + b);
        if (isOriented(matrix, sources, targets))
            matrices.push_back(inUnit(matrix, 1 / SPREAD));
    }
}

} // namespace

void FundamentalModel::generate(const PairSpan& pairs, const int* samples, int count,
                                std::vector<Matx33d>& matrices) const
{
    for (int k = 0; k < count; ++k)
        solveSevenPoints(pairs, samples + 7 * k, matrices);
}

void FundamentalModel::adopt(const WeightedMatches&, Hypothesis& hypothesis) const
{
    move(Step(), hypothesis);
}

void FundamentalModel::move(const Step& step, Hypothesis& hypothesis) const
{
    const Matx33d moved = normalised(inUnit(hypothesis.matrix, SPREAD)) + Matx33d(step.val);
    hypothesis.matrix = inUnit(normalised(ofRankTwo(moved)), 1 / SPREAD);
}

PlaneAndParallaxModel::PlaneAndParallaxModel(const Matx33d& homography)
    : GeometricModel({2, 1, 3, 2, 1}), homography_(homography)
{
}

void PlaneAndParallaxModel::generate(const PairSpan& pairs, const int* samples, int count,
                                     std::vector<Matx33d>& matrices) const
{
    const auto parallaxLine = [&](int i) {
        return (homography_ * sourceOf(pairs, i)).cross(targetOf(pairs, i));
    };
    for (const int* s = samples; s < samples + 2 * count; s += 2)
    {
        const Matx33d matrix =
            crossMatrix(parallaxLine(s[0]).cross(parallaxLine(s[1]))) * homography_;
        if (matrix.dot(matrix) > 0)
            matrices.push_back(inUnit(normalised(inUnit(matrix, SPREAD)), 1 / SPREAD));
    }
}

void PlaneAndParallaxModel::move(const Step& step, Hypothesis& hypothesis) const
{
    const Matx33d change = crossMatrix(Vec3d(step[0], step[1], step[2] / SPREAD)) * homography_;
    const Matx33d moved =
        normalised(inUnit(hypothesis.matrix, SPREAD)) +
        inUnit(change, SPREAD) * (1 / (SPREAD * norm(homography_.get_minor<2, 2>(0, 0))));
    hypothesis.matrix = inUnit(normalised(moved), 1 / SPREAD);
}

} // namespace svmcv
} // namespace cv
