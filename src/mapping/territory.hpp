// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The valid region: tells which piece each place of image 1 follows, and whether matches support
// it.

#ifndef OPENCV_SVMCV_TERRITORY_HPP
#define OPENCV_SVMCV_TERRITORY_HPP

#include "../base/grid.hpp"
#include "../base/model.hpp"
#include "../base/pairs.hpp"

namespace cv {
namespace svmcv {

//! The convex hull of the sources, in the order of cv::convexHull. That function sorts all
//! points, and so takes over ten times as long on 200,000.
std::vector<Point2f> hullOf(const PairSpan& pairs);

//! The kept matches of each piece.
std::vector<Pairs> matchesOfPieces(const Model& model);

struct Support
{
    Pairs members; //!< the matches that support a piece's view
    Pairs misses;  //!< those around which it is known to be wrong
};

//! Sorts out the kept matches of a piece. Usually all are members. But a view need not predict
//! the inliers of a fundamental matrix, nor a seamless one those of the sheets that it
//! leaves out. A rough view misses wherever it fails to predict most of them.
Support supportOf(const Model& model, const Piece& piece, Pairs matches);

//! A raster over the kept matches. Its border cells, which are never valid, stand for all beyond.
class Territory
{
public:
    //! The model has a piece.
    explicit Territory(const Model& model);

    const Grid& grid() const { return grid_; }
    int piece(int row, int column) const { return cells_(row, column).piece; }
    bool valid(int row, int column) const { return valid_(row, column) != 0; }

private:
    struct Cell
    {
        float distance;
        int piece;
    };

    struct Raster
    {
        Raster() = default;
        Raster(int height, int width, int piece);
        Cell& operator()(int row, int column) { return cells[row * cols + column]; }
        const Cell& operator()(int row, int column) const { return cells[row * cols + column]; }

        //! Gives each cell the piece of the nearest one at distance 0, and its distance in cells.
        void spread();

        int rows = 0, cols = 0;
        std::vector<Cell> cells;
    };

    struct Region;

    void layOut(const std::vector<Region>& regions, int matches);
    bool isLayer(const std::vector<Region>& regions, int piece) const;
    Raster missesOf(const Region& region, const Rect& cells) const;
    void claim(const Region& region, int piece, bool layer);

    Grid grid_;
    Raster cells_;
    Mat_<uchar> valid_;
};

} // namespace svmcv
} // namespace cv

#endif
