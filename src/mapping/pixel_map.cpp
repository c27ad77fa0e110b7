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

//! What a view adds to its homography, over a rectangle of pixels. It is smooth, so it is evaluated
//! on a lattice and interpolated. The homography, which may have a horizon, is left exact.
class Lattice
{
public:
    //! The widest step, in pixels.
    static constexpr int MAX_STEP = 16;

    //! Pixels are counted from `origin`, in the caller's coordinates.
    explicit Lattice(const Point2d& origin) : origin_(origin) {}

    void build(const Model& model, const View& view, const Rect& pixels)
    {
        pixels_ = pixels;
        // The lattice must resolve the kernel before its differences can be trusted.
        step_ = MAX_STEP;
        while (step_ > 1 && !view.flat && square(2 * step_ / model.frame1.unit) * view.gamma > 1)
            step_ /= 2;
        evaluate(model.frame1, view);
        const int first = step_;
        for (double error = worstError() * model.frame2.unit; step_ > 1 && error > MAP_ERROR;
             error /= 4)
            step_ /= 2;
        if (step_ < first)
            evaluate(model.frame1, view);
        widen(nodes_.u(), u_);
        widen(nodes_.v(), v_);
    }

    //! Sets what `row` needs to interpolate from this pixel on.
    void locate(int x, int y, MapRow& row) const
    {
        const int down = y - pixels_.y, above = down / step_ * stride() + x - pixels_.x;
        row.bendU = &u_[above];
        row.bendV = &v_[above];
        row.below = stride();
        row.share = static_cast<float>(down % step_) / static_cast<float>(step_);
    }

private:
    int stride() const { return (columns_ - 1) * step_; }

    void evaluate(const Frame& frame, const View& view)
    {
        columns_ = std::max(divUp(pixels_.width, step_), 2) + 1;
        rows_ = std::max(divUp(pixels_.height, step_), 2) + 1;
        nodes_.resize(rows_ * columns_);
        for (int c = 0; c < columns_; ++c)
            nodes_.x()[c] = frame.toWorking(Point2d(origin_.x + pixels_.x + c * step_, 0)).x;
        for (int r = 0; r < rows_; ++r)
        {
            if (r > 0)
                std::copy_n(nodes_.x(), columns_, nodes_.x() + r * columns_);
            std::fill_n(nodes_.y() + r * columns_, columns_,
                        frame.toWorking(Point2d(0, origin_.y + pixels_.y + r * step_)).y);
        }
        if (view.throughLenses)
        {
            view.apply(nodes_, unused_);
            Errors bends;
            bends.measure(view.homography, nodes_.span());
            std::copy_n(bends.u.begin(), nodes_.size(), nodes_.u());
            std::copy_n(bends.v.begin(), nodes_.size(), nodes_.v());
            return;
        }
        View bend = view;
        bend.homography = offsetView(0).homography;
        bend.mesh = nullptr;
        bend.apply(nodes_, unused_);
    }

    //! Bilinear interpolation errs by an eighth of the second differences along both axes.
    double worstError() const
    {
        const PairSpan nodes = nodes_.span();
        const auto bend2 = [&](int i, int apart) {
            return square(nodes.u[i - apart] - 2 * nodes.u[i] + nodes.u[i + apart]) +
                   square(nodes.v[i - apart] - 2 * nodes.v[i] + nodes.v[i + apart]);
        };
        float worst2 = 0;
        for (int r = 1; r + 1 < rows_; ++r)
            for (int i = r * columns_ + 1; i + 1 < (r + 1) * columns_; ++i)
                worst2 = std::max(worst2, bend2(i, 1) + bend2(i, columns_));
        return std::sqrt(2 * worst2) / 8;
    }

    //! Interpolates each row of nodes to every pixel.
    void widen(const float* nodes, std::vector<float>& lines) const
    {
        float shares[MAX_STEP];
        for (int k = 0; k < MAX_STEP; ++k)
            shares[k] = static_cast<float>(k) / static_cast<float>(step_);
        float* line = roomFor(lines, rows_ * stride());
        for (int r = 0; r < rows_; ++r, ++nodes)
            for (int c = 1; c < columns_; ++c, ++nodes, line += step_)
            {
                // A fixed count vectorises. The next node overwrites the excess.
                const float start = nodes[0], rise = nodes[1] - start;
                for (int k = 0; k < MAX_STEP; ++k)
                    line[k] = start + rise * shares[k];
            }
    }

    Point2d origin_;
    Rect pixels_;
    int step_ = 1, rows_ = 0, columns_ = 0;
    Pairs nodes_;
    std::vector<float> u_, v_, unused_;
};

//! A map is built in tiles of this many pixels, each with lattices of its own. Two steps of a
//! lattice show its curvature.
constexpr int TILE_WIDTH = 1024;
constexpr int TILE_HEIGHT = 2 * Lattice::MAX_STEP;

class TileMapper
{
public:
    TileMapper(const Model& model, const Territory* territory, const Point2d& origin)
        : model_(model), territory_(territory), origin_(origin), lattice_(origin)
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
            lattice_.build(model_, model_.pieces[plots_[first].piece].forward, all);
            for (size_t p = first; p < last; ++p)
                fill(plots_[p], map);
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

    void fill(const Plot& plot, Mat& map)
    {
        const Rect& pixels = plot.pixels;
        MapRow row = {};
        row.homography = model_.pieces[plot.piece].forward.homography.val;
        row.x = &x_[pixels.x - tile_.x];
        row.unit = finite<float>(model_.frame2.unit);
        row.originU = finite<float>(model_.frame2.origin.x);
        row.originV = finite<float>(model_.frame2.origin.y);
        for (int y = pixels.y; y < pixels.br().y; ++y)
        {
            row.y = workingY(y);
            lattice_.locate(pixels.x, y, row);
            simd_.mapRow(row, pixels.width, map.ptr<float>(y, pixels.x));
        }
        if (model_.pieces[plot.piece].forward.mesh)
            addMesh(*model_.pieces[plot.piece].forward.mesh, pixels, map);
    }

    //! Interpolates two rows of the mesh to every column, and then between them.
    void addMesh(const Mesh& mesh, const Rect& pixels, Mat& map)
    {
        const float unit = finite<float>(model_.frame2.unit);
        const int size = 2 * pixels.width;
        columns_.clear();
        for (int x = pixels.x; x < pixels.br().x; ++x)
            columns_.push_back(mesh.columnOf(x_[x - tile_.x]));
        const auto widen = [&](int row, std::vector<float>& line) {
            float* entry = roomFor(line, size);
            for (const Mesh::Position& column : columns_)
            {
                const Point2f offset = mesh.along(row, column);
                *entry++ = offset.x;
                *entry++ = offset.y;
            }
        };
        for (int y = pixels.y, cell = -2; y < pixels.br().y; ++y)
        {
            const Mesh::Position row = mesh.rowOf(workingY(y));
            if (row.cell == cell + 1)
                above_.swap(below_);
            else if (row.cell != cell)
                widen(row.cell, above_);
            if (row.cell != cell)
                widen(row.cell + 1, below_);
            cell = row.cell;
            float* entries = map.ptr<float>(y, pixels.x);
            const float *above = above_.data(), *below = below_.data();
            for (int i = 0; i < size; ++i)
                entries[i] =
                    clamped(entries[i] + unit * (above[i] + (below[i] - above[i]) * row.share),
                            -FLT_MAX, FLT_MAX);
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
    Lattice lattice_;
    std::vector<Mesh::Position> columns_;
    std::vector<float> above_, below_; //!< pairs (u, v)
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
    const int down = divUp(map.rows, TILE_HEIGHT), across = divUp(map.cols, TILE_WIDTH);
    const auto work = [&](const Range& tiles) {
        TileMapper mapper(model, territory, origin);
        for (int t = tiles.start; t < tiles.end; ++t)
            mapper.map(
                Rect(t / down * TILE_WIDTH, t % down * TILE_HEIGHT, TILE_WIDTH, TILE_HEIGHT) &
                    Rect(Point(), map.size()),
                map, valid);
    };
    forEachRun(down * across, work, {1, 2});
}

} // namespace svmcv
} // namespace cv
