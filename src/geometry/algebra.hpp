// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Small matrices, without the allocations of cv::Mat.

#ifndef OPENCV_SVMCV_ALGEBRA_HPP
#define OPENCV_SVMCV_ALGEBRA_HPP

#include "../base/matches.hpp"

namespace cv {
namespace svmcv {

//! Linear systems are solved in this unit, about the spread of working coordinates.
const double SPREAD = 512;

//! [v]x, for which [v]x w = v x w.
inline Matx33d crossMatrix(const Vec3d& v)
{
    return Matx33d(0, -v[2], v[1], v[2], 0, -v[0], -v[1], v[0], 0);
}

inline Vec3d rowOf(const Matx33d& matrix, int row)
{
    return Vec3d(matrix(row, 0), matrix(row, 1), matrix(row, 2));
}

inline Matx33d fromRows(const Vec3d& a, const Vec3d& b, const Vec3d& c)
{
    return Matx33d(a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]);
}

//! The derivative of the determinant, and a multiple of the inverse's transpose.
inline Matx33d cofactors(const Matx33d& m)
{
    const Vec3d a = rowOf(m, 0), b = rowOf(m, 1), c = rowOf(m, 2);
    return fromRows(b.cross(c), c.cross(a), a.cross(b));
}

template <typename Matrix>
Matrix normalised(const Matrix& matrix)
{
    return matrix * (1 / std::sqrt(matrix.dot(matrix) + DBL_MIN));
}

//! A unit vector at a right angle to another.
inline Vec3d acrossOf(const Vec3d& t)
{
    return normalised(t.cross(std::abs(t[0]) < 0.5 ? Vec3d(1, 0, 0) : Vec3d(0, 1, 0)));
}

//! The rotation of Cayley's formula. It rotates about the vector by its length, if that is small.
inline Matx33d rotationBy(const Vec3d& axis)
{
    const Matx33d half = crossMatrix(axis * 0.5);
    return Matx33d::eye() + (half + half * half) * (2 / (1 + axis.dot(axis) / 4));
}

//! The rotation nearest to a matrix of positive determinant, by Higham's iteration.
inline Matx33d nearestRotation(Matx33d matrix)
{
    for (int step = 0; step < 6; ++step)
        matrix = (normalised(matrix) + normalised(cofactors(matrix))) * (std::sqrt(3.) / 2);
    return matrix;
}

//! The unit vector e with e' F = 0. Every column of the cofactors is a multiple of it.
inline Vec3d epipoleOf(const Matx33d& fundamental)
{
    const Matx33d columns = cofactors(fundamental).t();
    Vec3d epipole;
    for (int c = 0; c < 3; ++c)
        if (rowOf(columns, c).dot(rowOf(columns, c)) > epipole.dot(epipole))
            epipole = rowOf(columns, c);
    return normalised(epipole);
}

inline Matx33d toCaller(const Frame& frame)
{
    return Matx33d(frame.unit, 0, frame.origin.x, 0, frame.unit, frame.origin.y, 0, 0, 1);
}

inline Matx33d toWorking(const Frame& frame)
{
    const double scale = 1 / frame.unit;
    return Matx33d(scale, 0, -frame.origin.x * scale, 0, scale, -frame.origin.y * scale, 0, 0, 1);
}

} // namespace svmcv
} // namespace cv

#endif
