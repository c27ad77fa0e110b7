// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Sums up a sheet's matches as a few dozen anchors, so that training takes microseconds.

#ifndef OPENCV_SVMCV_ANCHORS_HPP
#define OPENCV_SVMCV_ANCHORS_HPP

#include "../base/view.hpp"

namespace cv {
namespace svmcv {

//! Each anchor is the robust mean of the matches in one cell of a grid. If a match alone in its
//! cell makes none, no wrong match can bend the view towards itself.
class Anchors
{
public:
    //! Aims at `wanted` anchors of `least` matches or more. `errors` relates the members to `view`,
    //! and holds their weights.
    void place(const PairSpan& members, const View& view, const Errors& errors, int wanted,
               int least);

    Pairs samples;
    std::vector<float> matches; //!< how many each anchor sums up
    float spacing = 0;          //!< the side of a cell

    Point2f centre; //!< of the anchors

private:
    struct Cell
    {
        float weight, x, y, u, v;
        int count;
    };

    int fillCells(const PairSpan& members, const Errors& errors, const Box& box);

    std::vector<Cell> cells_;
    Errors scratch_;
};

} // namespace svmcv
} // namespace cv

#endif
