// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Applies the forward views to points and to pixels, and predicts their errors.

#ifndef OPENCV_SVMCV_TRANSFORM_HPP
#define OPENCV_SVMCV_TRANSFORM_HPP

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

//! Tells which piece each place of image 1 follows, and whether matches support it. It is a raster
//! over the kept matches. Its border cells, which are never valid, stand for all beyond.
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
    void claim(const Region& region, int piece, bool layer, const Raster& missed);

    Grid grid_;
    Raster cells_;
    Mat1b valid_ = Mat1b::zeros(1, 1);
};

template <typename T>
Point_<T> finite(const Point2d& point)
{
    return Point_<T>(finite<T>(point.x), finite<T>(point.y));
}

//! Sets an entry of CV_32FC2 or CV_64FC2.
inline void setPoint(Mat& points, int i, const Point2d& point)
{
    if (points.depth() == CV_64F)
        *points.ptr<Point2d>(i) = finite<double>(point);
    else
        *points.ptr<Point2f>(i) = finite<float>(point);
}

//! Some of the points, as sources in working coordinates. Those that are not finite become 0.
Pairs sourcesOf(const Frame& frame, const PointList& points, const Range& some);

//! Sorts sources by the piece that they follow. Without a territory, that is the first.
Buckets sortByPiece(const Model& model, const Territory* territory, const PairSpan& sources);

//! `mapped` has an entry of CV_32FC2 or CV_64FC2 per point; `valid` one of CV_8U, or is empty.
//! `territory` may be null if the model has no piece, or one and `valid` is empty. Without a piece,
//! every point stays where it is.
void mapPoints(const Model& model, const Territory* territory, const PointList& points, Mat& mapped,
               Mat& valid);

//! Fills `map`, of CV_32FC2, and `valid`, which is of CV_8U and the same size, or empty.
//! Their first pixel is that at `origin`. `territory` is as for mapPoints().
void mapPixels(const Model& model, const Territory* territory, const Point& origin, Mat& map,
               Mat& valid);

//! As CorrespondenceViews::computeDeviations. `territory` may be null for fewer than two pieces.
Mat1f predictDeviations(const Model& model, const Territory* territory, const PointList& points);

} // namespace svmcv
} // namespace cv

#endif
