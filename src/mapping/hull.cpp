// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "hull.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Quickhull: appends `from`, and the corners beyond the edge from there to `to`. Reorders points.
void appendCorners(Point2f from, Point2f to, Point2f* first, Point2f* last,
                   std::vector<Point2f>& hull)
{
    const Point2d start = from, edge = Point2d(to) - start;
    Point2f corner;
    double furthest = 0;
    Point2f* beyond = first;
    for (Point2f* point = first; point != last; ++point)
    {
        const double height = (Point2d(*point) - start).cross(edge);
        if (height > furthest && *point != to)
        {
            furthest = height;
            corner = *point;
        }
        std::swap(*point, *beyond);
        beyond += height > 0;
    }
    if (furthest == 0)
        return hull.push_back(from);
    appendCorners(from, corner, first, beyond, hull);
    appendCorners(corner, to, first, beyond, hull);
}

} // namespace

std::vector<Point2f> hullOf(const PairSpan& pairs)
{
    std::vector<Point2f> points(pairs.size), hull;
    if (points.empty())
        return hull;
    for (int i = 0; i < pairs.size; ++i)
        points[i] = Point2f(pairs.x[i], pairs.y[i]);
    const auto ends = std::minmax_element(points.begin(), points.end(), [](Point2f a, Point2f b) {
        return a.x < b.x || (a.x == b.x && a.y < b.y);
    });
    const Point2f left = *ends.first, right = *ends.second;
    appendCorners(right, left, points.data(), points.data() + pairs.size, hull);
    if (left != right)
        appendCorners(left, right, points.data(), points.data() + pairs.size, hull);
    return hull;
}

} // namespace svmcv
} // namespace cv
