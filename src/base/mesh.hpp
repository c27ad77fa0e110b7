// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The detail of a refined view, as offsets on a square grid.

#ifndef OPENCV_SVMCV_MESH_HPP
#define OPENCV_SVMCV_MESH_HPP

#include "view.hpp"

namespace cv {
namespace svmcv {

//! Bilinear between its nodes. The outermost nodes are 0, and so is all beyond them.
struct Mesh
{
    Point2f corner; //!< the place of the first node
    float step = 1;
    Mat_<Point2f> offsets; //!< at least 2 x 2

    //! A cell, and how far across it a coordinate lies, from 0 to 1.
    struct Position
    {
        int cell;
        float share;
    };

    Position columnOf(float x) const { return locate(x - corner.x, offsets.cols); }
    Position rowOf(float y) const { return locate(y - corner.y, offsets.rows); }

    Point2f along(int row, const Position& column) const
    {
        const Point2f* left = &offsets(row, column.cell);
        return left[0] + (left[1] - left[0]) * column.share;
    }

    Point2f at(float x, float y) const
    {
        const Position row = rowOf(y), column = columnOf(x);
        const Point2f above = along(row.cell, column);
        return above + (along(row.cell + 1, column) - above) * row.share;
    }

private:
    Position locate(float offset, int nodes) const
    {
        const float place = clamped(offset / step, 0, static_cast<float>(nodes - 1));
        const int cell = std::min(static_cast<int>(place), nodes - 2);
        return {cell, place - static_cast<float>(cell)};
    }
};

//! Maps the sources of `pairs` to its targets, by the view and its mesh.
void applyView(const View& view, Pairs& pairs, std::vector<float>& scratch);

//! As Errors::measure, but it heeds the mesh, and leaves `distance2` without meaning.
void measureErrors(const View& view, const PairSpan& pairs, Errors& errors);

//! The view without the anchors that it has no use for in mapping.
ViewSpan leanSpan(const View& view);

//! A view that maps every place to 0, until it is trained on offsets with a Gaussian kernel.
View offsetView(float gamma);

//! Makes the nodes of a grid the sources of `nodes`, row after row.
void listNodes(const Point2f& corner, float step, Size size, Pairs& nodes);

} // namespace svmcv
} // namespace cv

#endif
