// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Tells which piece each place of image 1 follows, and whether matches support it.

#ifndef OPENCV_SVMCV_TERRITORY_HPP
#define OPENCV_SVMCV_TERRITORY_HPP

#include "../base/grid.hpp"
#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The convex hull of the sources, in the order of cv::convexHull. That function sorts all
//! points, and so takes over ten times as long on 200,000.
std::vector<Point2f> hullOf(const PairSpan& pairs);

//! A list of indices for each piece or sheet.
using Rows = std::vector<std::vector<int>>;

//! The kept matches of each piece.
Rows rowsOfPieces(const Model& model);

//! The kept matches that support each piece's view. Usually all do. But a view need not predict the
//! inliers of a fundamental matrix, nor a seamless one those of the sheets that it leaves out. A
//! rough view is no judge of its matches.
Rows membersOfPieces(const Model& model);

//! A raster over the kept matches. Its border cells, which are never valid, stand for all beyond.
class Territory
{
public:
    //! The model has a piece.
    explicit Territory(const Model& model);

    const Grid& grid() const { return grid_; }
    int piece(int cell) const { return cells_.cells[cell].piece; }
    bool valid(int cell) const { return valid_.data[cell] != 0; }

private:
    struct Cell
    {
        float distance;
        int piece;
    };

    struct Raster
    {
        explicit Raster(Size size = Size(1, 1), int piece = 0);
        Cell& operator()(int row, int column) { return cells[row * cols + column]; }
        const Cell& operator()(int row, int column) const { return cells[row * cols + column]; }

        //! Gives each cell the piece of the nearest one at distance 0, and its distance in cells.
        void spread();

        int rows, cols;
        std::vector<Cell> cells;
    };

    struct Region;

    void layOut(const std::vector<Region>& regions, int matches);
    bool isLayer(const std::vector<Region>& regions, int piece) const;
    void claim(const Region& region, int piece, bool layer);

    Grid grid_;
    Raster cells_;
    Mat1b valid_ = Mat1b::zeros(1, 1);
};

} // namespace svmcv
} // namespace cv

#endif
