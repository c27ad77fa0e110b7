// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Applies the forward views to every pixel of a rectangle.

#include "../precomp.hpp"

#include "../base/parallel.hpp"
#include "transform.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The error of interpolation that a lattice aims at, in pixels. cv::remap rounds by as much.
const double MAP_ERROR = 1. / 64;

//! The widest step of a lattice, in pixels.
constexpr int MAX_STEP = 16;

//! A map is built in tiles of this many pixels, each with lattices of its own. Two steps of a
//! lattice show its curvature.
const Size TILE = {1024, 2 * MAX_STEP};

//! What a view adds to its homography, but for its own mesh, on a lattice over a rectangle.
Mesh sampleBend(const View& view, const Frame& frame, const Rect2d& pixels, int step)
{
    Mesh lattice;
    lattice.corner = frame.toWorking(pixels.tl());
    lattice.step = frame.toWorking(frame.origin + Point2d(step, 0)).x;
    lattice.offsets.create(std::max(cvCeil(pixels.height / step), 2) + 1,
                           std::max(cvCeil(pixels.width / step), 2) + 1);
    View bend = view;
    bend.mesh = nullptr;
    if (!view.throughLenses)
        bend.homography = offsetView(0).homography;
    Pairs nodes;
    std::vector<float> scratch;
    listNodes(lattice.corner, lattice.step, lattice.offsets.size(), nodes);
    bend.apply(nodes, scratch);
    Errors errors;
    errors.measure(bend.homography, nodes.span());
    std::transform(errors.u.begin(), errors.u.begin() + nodes.size(), errors.v.begin(),
                   lattice.offsets[0], [](float u, float v) { return Point2f(u, v); });
    return lattice;
}

//! Bilinear interpolation errs by an eighth of the second differences along both axes.
double worstError(const Mat_<Point2f>& nodes)
{
    float worst2 = 0;
    for (int r = 1; r + 1 < nodes.rows; ++r)
        for (int c = 1; c + 1 < nodes.cols; ++c)
        {
            const Point2f across = nodes(r, c - 1) - 2 * nodes(r, c) + nodes(r, c + 1),
                          down = nodes(r - 1, c) - 2 * nodes(r, c) + nodes(r + 1, c);
            worst2 = std::max(worst2, across.dot(across) + down.dot(down));
        }
    return std::sqrt(2 * worst2) / 8;
}

//! The bend is smooth, so it is interpolated. The homography, which may have a horizon, is not.
Mesh makeLattice(const Model& model, const View& view, const Rect2d& pixels)
{
    // The lattice must resolve the kernel before its differences can be trusted.
    int first = MAX_STEP;
    while (first > 1 && !view.flat && square(2 * first / model.frame1.unit) * view.gamma > 1)
        first /= 2;
    const Mesh lattice = sampleBend(view, model.frame1, pixels, first);
    int step = first;
    for (double error = worstError(lattice.offsets) * model.frame2.unit;
         step > 1 && error > MAP_ERROR; error /= 4)
        step /= 2;
    return step < first ? sampleBend(view, model.frame1, pixels, step) : lattice;
}

//! The two rows of a mesh between which a row of pixels lies, interpolated to every column.
class MeshRows
{
public:
    void start(const Mesh& mesh, const float* x, int width)
    {
        mesh_ = &mesh;
        cell_ = INT_MIN;
        columns_.resize(width);
        std::transform(x, x + width, columns_.begin(), [&](float at) { return mesh.columnOf(at); });
        roomFor(lines_, 4 * width);
    }

    //! From a column on. The result lasts until the next call.
    RowOffsets at(int column, float y)
    {
        const int width = static_cast<int>(columns_.size());
        const Mesh::Position place = mesh_->rowOf(y);
        // Even and odd rows each have a line, so a step down to the next cell needs one new row.
        const auto lineOf = [&](int node) { return lines_.data() + node % 2 * 2 * width; };
        for (const int node : {place.cell, place.cell + 1})
        {
            float* line = lineOf(node);
            const Point2f* nodes = mesh_->offsets[node];
            for (int i = node == cell_ || node == cell_ + 1 ? width : 0; i < width; ++i)
            {
                const Point2f offset = Mesh::along(nodes, columns_[i]);
                line[i] = offset.x;
                line[width + i] = offset.y;
            }
        }
        cell_ = place.cell;
        const float* above = lineOf(cell_) + column;
        return {above, above + width, static_cast<int>(lineOf(cell_ + 1) - lineOf(cell_)),
                place.share};
    }

private:
    const Mesh* mesh_ = nullptr;
    int cell_ = 0;
    std::vector<Mesh::Position> columns_;
    std::vector<float> lines_;
};

class TileMapper
{
public:
    TileMapper(const Model& model, const Territory* territory, const Point2d& origin)
        : model_(model), territory_(territory), origin_(origin)
    {
    }

    void map(const Rect& tile, Mat& map, Mat& valid)
    {
        if (tile.x != tile_.x || x_.empty())
            locateColumns(tile);
        tile_ = tile;
        divide(valid);
        std::stable_sort(plots_.begin(), plots_.end(),
                         [](const Plot& a, const Plot& b) { return a.piece < b.piece; });
        for (size_t first = 0, last = 0; first < plots_.size(); first = last)
        {
            Rect all = plots_[first].pixels;
            for (; last < plots_.size() && plots_[last].piece == plots_[first].piece; ++last)
                all |= plots_[last].pixels;
            const View& view = model_.pieces[plots_[first].piece].forward;
            const Mesh lattice = makeLattice(model_, view, Rect2d(all) + origin_);
            bend_.start(lattice, &x_[all.x - tile.x], all.width);
            if (view.mesh)
                detail_.start(*view.mesh, &x_[all.x - tile.x], all.width);
            for (size_t p = first; p < last; ++p)
                fill(plots_[p].pixels, plots_[p].pixels.x - all.x, view, map);
        }
    }

private:
    //! Pixels that follow one piece.
    struct Plot
    {
        Rect pixels;
        int piece;
    };

    //! Neighbouring columns of pixels that fall in one column of the territory.
    struct Strip
    {
        int x, width, column;
    };

    float workingY(int y) const { return model_.frame1.toWorking(Point2d(0, origin_.y + y)).y; }

    void locateColumns(const Rect& tile)
    {
        float* x = roomFor(x_, tile.width);
        strips_.clear();
        for (int i = 0; i < tile.width; ++i)
        {
            x[i] = model_.frame1.toWorking(Point2d(origin_.x + tile.x + i, 0)).x;
            const int column = territory_ ? territory_->grid().columnOf(x[i]) : 0;
            if (strips_.empty() || strips_.back().column != column)
                strips_.push_back({tile.x + i, 0, column});
            ++strips_.back().width;
        }
    }

    //! Cuts the tile into plots, and writes its part of `valid`.
    void divide(Mat& valid)
    {
        plots_.assign(territory_ ? 0 : 1, {tile_, 0});
        for (int top = tile_.y, bottom = top; territory_ && top < tile_.br().y; top = bottom)
        {
            const int row = territory_->grid().rowOf(workingY(top));
            while (bottom < tile_.br().y && territory_->grid().rowOf(workingY(bottom)) == row)
                ++bottom;
            for (const Strip& strip : strips_)
            {
                const int cell = row * territory_->grid().columns + strip.column;
                const int piece = territory_->piece(cell);
                if (strip.x == tile_.x || plots_.back().piece != piece)
                    plots_.push_back({Rect(strip.x, top, 0, bottom - top), piece});
                plots_.back().pixels.width += strip.width;
                if (valid.data)
                    std::fill_n(valid.ptr(top, strip.x), strip.width, territory_->valid(cell));
            }
            for (int y = top + 1; valid.data && y < bottom; ++y)
                std::copy_n(valid.ptr(top, tile_.x), tile_.width, valid.ptr(y, tile_.x));
        }
    }

    void fill(const Rect& pixels, int firstColumn, const View& view, Mat& map)
    {
        MapRow row = {};
        row.homography = view.homography.val;
        row.x = &x_[pixels.x - tile_.x];
        row.unit = finite<float>(model_.frame2.unit);
        row.originU = finite<float>(model_.frame2.origin.x);
        row.originV = finite<float>(model_.frame2.origin.y);
        for (int y = pixels.y; y < pixels.br().y; ++y)
        {
            row.y = workingY(y);
            row.bend = bend_.at(firstColumn, row.y);
            if (view.mesh)
                row.detail = detail_.at(firstColumn, row.y);
            simd_.mapRow(row, pixels.width, map.ptr<float>(y, pixels.x));
        }
    }

    const Model& model_;
    const Territory* territory_;
    const Point2d origin_;
    const Kernels& simd_ = kernels();
    Rect tile_;
    std::vector<float> x_; //!< of each column of the tile, in working coordinates
    std::vector<Strip> strips_;
    std::vector<Plot> plots_;
    MeshRows bend_, detail_;
};

} // namespace

void mapPixels(const Model& model, const Territory* territory, const Point& origin, Mat& map,
               Mat& valid)
{
    if (model.pieces.empty())
    {
        map.forEach<Point2f>([&](Point2f& entry, const int* at) {
            entry = Point2d(origin) + Point2d(at[1], at[0]);
        });
        valid.setTo(0);
        return;
    }
    const int down = divUp(map.rows, TILE.height), across = divUp(map.cols, TILE.width);
    const auto work = [&](const Range& tiles) {
        TileMapper mapper(model, territory, origin);
        for (int t = tiles.start; t < tiles.end; ++t)
            mapper.map(Rect(Point(t / down * TILE.width, t % down * TILE.height), TILE) &
                           Rect(Point(), map.size()),
                       map, valid);
    };
    forEachRun(down * across, work, {1, 2});
}

} // namespace svmcv
} // namespace cv
