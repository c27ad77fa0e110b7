// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Tells which piece each place of image 1 follows, and whether matches vouch for it.

#ifndef OPENCV_SVMCV_TERRITORY_HPP
#define OPENCV_SVMCV_TERRITORY_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! A raster over the kept matches. Its border cells, which are never valid, stand for all beyond.
class Territory
{
public:
    //! The model has a piece.
    explicit Territory(const Model& model);

    int columnOf(float x) const { return cellOf(x - corner_.x, cells_.cols); }
    int rowOf(float y) const { return cellOf(y - corner_.y, cells_.rows); }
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

    int cellOf(float offset, int count) const
    {
        return static_cast<int>(
            std::min(std::max(offset * cellsPerUnit_, 0.f), static_cast<float>(count - 1)));
    }

    void layOut(const std::vector<Region>& regions, int matches);
    bool isLayer(const std::vector<Region>& regions, int piece) const;
    Raster missesOf(const Region& region, const Rect& cells) const;
    void claim(const Region& region, int piece, bool layer);

    Point2f corner_;
    float cellsPerUnit_ = 1;
    Raster cells_;
    Mat_<uchar> valid_;
};

} // namespace svmcv
} // namespace cv

#endif
