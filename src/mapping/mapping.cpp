// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "mapping.hpp"

#include "../base/parallel.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Points are mapped in blocks that stay in the processor's cache, yet fill the vectors of hundreds
//! of pieces.
constexpr int POINT_BLOCK = 8192;

//! A map is built in tiles of so many pixels, each with lattices of its own.
constexpr int TILE_WIDTH = 1024;
constexpr int TILE_HEIGHT = 32;

//! The widest step of a lattice, in pixels. A tile holds two, which show the curvature.
constexpr int MAX_STEP = TILE_HEIGHT / 2;

//! The error of interpolation that a lattice aims at, in pixels. cv::remap rounds by as much.
const double MAP_ERROR = 1. / 64;

template <typename T>
T clamped(double value)
{
    const double limit = std::numeric_limits<T>::max();
    return static_cast<T>(std::min(std::max(value, -limit), limit));
}

template <typename T>
Point_<T> clamped(const Point2d& point)
{
    return Point_<T>(clamped<T>(point.x), clamped<T>(point.y));
}

//! The view without the anchors that it has no use for in mapping.
ViewSpan leanSpan(const View& view)
{
    ViewSpan span = view.span();
    span.size = view.flat ? 0 : span.size;
    return span;
}

class PointMapper
{
public:
    PointMapper(const Model& model, const Territory* territory)
        : model_(model), territory_(territory), rows_(model.pieces.size())
    {
    }

    //! `valid` may be null.
    template <typename T>
    void map(const PointList& points, const Range& block, Point_<T>* mapped, uchar* valid)
    {
        // Copies of the frames let the compiler keep them in registers.
        const Frame frame1 = model_.frame1, frame2 = model_.frame2;
        const int size = block.size();
        pairs_.resize(size);
        float *x = pairs_.x(), *y = pairs_.y(), *u = pairs_.u(), *v = pairs_.v();
        lost_.clear();
        for (int i = 0; i < size; ++i)
        {
            const Point2d point = points[block.start + i];
            const bool finite = isFinite(point);
            const Point2f source = finite ? frame1.toWorking(point) : Point2f();
            x[i] = source.x;
            y[i] = source.y;
            if (!finite)
                lost_.push_back(i);
        }
        for (int i = 0; valid && i < size; ++i)
            valid[i] = territory_->valid(territory_->rowOf(y[i]), territory_->columnOf(x[i]));
        if (model_.pieces.size() == 1)
            predict(0, pairs_);
        else
            predictByPiece();
        for (int i = 0; i < size; ++i)
            mapped[i] = clamped<T>(frame2.toCaller(u[i], v[i]));
        for (const int i : lost_)
        {
            mapped[i] = Point_<T>();
            if (valid)
                valid[i] = 0;
        }
    }

private:
    void predict(size_t piece, Pairs& pairs)
    {
        simd_.predict(leanSpan(model_.pieces[piece].forward), pairs.x(), pairs.y(), pairs.size(),
                      pairs.u(), pairs.v(), roomFor(unused_, pairs.size()));
    }

    void predictByPiece()
    {
        const PairSpan all = pairs_.span();
        for (int i = 0; i < all.size; ++i)
            rows_[territory_->piece(territory_->rowOf(all.y[i]), territory_->columnOf(all.x[i]))]
                .push_back(i);
        for (size_t piece = 0; piece < rows_.size(); ++piece)
        {
            std::vector<int>& rows = rows_[piece];
            part_.gather(all, rows.data(), static_cast<int>(rows.size()));
            predict(piece, part_);
            for (size_t k = 0; k < rows.size(); ++k)
            {
                pairs_.u()[rows[k]] = part_.u()[k];
                pairs_.v()[rows[k]] = part_.v()[k];
            }
            rows.clear();
        }
    }

    const Model& model_;
    const Territory* territory_;
    const Kernels& simd_ = kernels();
    std::vector<std::vector<int>> rows_; //!< of the block, for each piece
    std::vector<int> lost_;              //!< the rows that are not finite
    Pairs pairs_, part_;
    std::vector<float> unused_;
};

//! What a view adds to its homography, over a rectangle of pixels. It is smooth, so it is evaluated
//! on a lattice and interpolated. The homography, which may have a horizon, is left exact.
class Lattice
{
public:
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
            nodes_.x()[c] = frame.toWorking(Point(pixels_.x + c * step_, 0)).x;
        for (int r = 0; r < rows_; ++r)
        {
            if (r > 0)
                std::copy_n(nodes_.x(), columns_, nodes_.x() + r * columns_);
            std::fill_n(nodes_.y() + r * columns_, columns_,
                        frame.toWorking(Point(0, pixels_.y + r * step_)).y);
        }
        const Matx33f nothing(0, 0, 0, 0, 0, 0, 0, 0, 1);
        ViewSpan span = leanSpan(view);
        span.homography = nothing.val;
        kernels().predict(span, nodes_.x(), nodes_.y(), nodes_.size(), nodes_.u(), nodes_.v(),
                          roomFor(unused_, nodes_.size()));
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

    Rect pixels_;
    int step_ = 1, rows_ = 0, columns_ = 0;
    Pairs nodes_;
    std::vector<float> u_, v_, unused_;
};

class TileMapper
{
public:
    TileMapper(const Model& model, const Territory* territory)
        : model_(model), territory_(territory)
    {
    }

    void map(const Rect& tile, Mat& map, Mat& valid)
    {
        if (tile.x != tile_.x || x_.empty())
            locateColumns(tile);
        tile_ = tile;
        divide(valid);
        std::stable_sort(patches_.begin(), patches_.end(),
                         [](const Patch& a, const Patch& b) { return a.piece < b.piece; });
        for (size_t first = 0, last = 0; first < patches_.size(); first = last)
        {
            Rect all = patches_[first].pixels;
            for (; last < patches_.size() && patches_[last].piece == patches_[first].piece; ++last)
                all |= patches_[last].pixels;
            lattice_.build(model_, model_.pieces[patches_[first].piece].forward, all);
            for (size_t p = first; p < last; ++p)
                fill(patches_[p], map);
        }
    }

private:
    //! Pixels that follow one piece.
    struct Patch
    {
        Rect pixels;
        int piece;
    };

    //! Neighbouring columns of pixels that fall in one column of the territory.
    struct Strip
    {
        int x, width, column;
    };

    float workingY(int y) const { return model_.frame1.toWorking(Point(0, y)).y; }

    void locateColumns(const Rect& tile)
    {
        float* x = roomFor(x_, tile.width);
        strips_.clear();
        for (int i = 0; i < tile.width; ++i)
        {
            x[i] = model_.frame1.toWorking(Point(tile.x + i, 0)).x;
            const int column = territory_ ? territory_->columnOf(x[i]) : 0;
            if (strips_.empty() || strips_.back().column != column)
                strips_.push_back({tile.x + i, 0, column});
            ++strips_.back().width;
        }
    }

    //! Cuts the tile into patches, and writes its part of `valid`.
    void divide(Mat& valid)
    {
        patches_.assign(territory_ ? 0 : 1, {tile_, 0});
        for (int top = tile_.y, bottom = top; territory_ && top < tile_.br().y; top = bottom)
        {
            const int row = territory_->rowOf(workingY(top));
            while (bottom < tile_.br().y && territory_->rowOf(workingY(bottom)) == row)
                ++bottom;
            for (const Strip& strip : strips_)
            {
                const int piece = territory_->piece(row, strip.column);
                if (strip.x == tile_.x || patches_.back().piece != piece)
                    patches_.push_back({Rect(strip.x, top, 0, bottom - top), piece});
                patches_.back().pixels.width += strip.width;
                if (valid.data)
                    std::fill_n(valid.ptr(top, strip.x), strip.width,
                                territory_->valid(row, strip.column));
            }
            for (int y = top + 1; valid.data && y < bottom; ++y)
                std::copy_n(valid.ptr(top, tile_.x), tile_.width, valid.ptr(y, tile_.x));
        }
    }

    void fill(const Patch& patch, Mat& map) const
    {
        const Rect& pixels = patch.pixels;
        MapRow row = {};
        row.homography = model_.pieces[patch.piece].forward.homography.val;
        row.x = &x_[pixels.x - tile_.x];
        row.unit = clamped<float>(model_.frame2.unit);
        row.originU = clamped<float>(model_.frame2.origin.x);
        row.originV = clamped<float>(model_.frame2.origin.y);
        for (int y = pixels.y; y < pixels.br().y; ++y)
        {
            row.y = workingY(y);
            lattice_.locate(pixels.x, y, row);
            simd_.mapRow(row, pixels.width, map.ptr<float>(y, pixels.x));
        }
    }

    const Model& model_;
    const Territory* territory_;
    const Kernels& simd_ = kernels();
    Rect tile_;
    std::vector<float> x_; //!< of each column of the tile, in working coordinates
    std::vector<Strip> strips_;
    std::vector<Patch> patches_;
    Lattice lattice_;
};

} // namespace

void setPoint(Mat& points, int i, const Point2d& point)
{
    if (points.depth() == CV_64F)
        *points.ptr<Point2d>(i) = clamped<double>(point);
    else
        *points.ptr<Point2f>(i) = clamped<float>(point);
}

void mapPoints(const Model& model, const Territory* territory, const PointList& points, Mat& mapped,
               Mat& valid)
{
    if (model.pieces.empty())
    {
        for (int i = 0; i < points.size(); ++i)
            setPoint(mapped, i, isFinite(points[i]) ? points[i] : Point2d());
        std::fill_n(valid.data, valid.total(), 0);
        return;
    }
    forEachRun(points.size(), [&](const Range& run) {
        PointMapper mapper(model, territory);
        for (int start = run.start; start < run.end; start += POINT_BLOCK)
        {
            const Range block(start, std::min(start + POINT_BLOCK, run.end));
            uchar* flags = valid.empty() ? nullptr : valid.data + start;
            if (mapped.depth() == CV_64F)
                mapper.map(points, block, mapped.ptr<Point2d>(start), flags);
            else
                mapper.map(points, block, mapped.ptr<Point2f>(start), flags);
        }
    });
}

void mapPixels(const Model& model, const Territory* territory, Mat& map, Mat& valid)
{
    if (model.pieces.empty())
    {
        map.forEach<Point2f>([](Point2f& entry, const int* at) { entry = Point(at[1], at[0]); });
        valid.setTo(0);
        return;
    }
    const int down = divUp(map.rows, TILE_HEIGHT), across = divUp(map.cols, TILE_WIDTH);
    const auto work = [&](const Range& tiles) {
        TileMapper mapper(model, territory);
        for (int t = tiles.start; t < tiles.end; ++t)
            mapper.map(
                Rect(t / down * TILE_WIDTH, t % down * TILE_HEIGHT, TILE_WIDTH, TILE_HEIGHT) &
                    Rect(Point(), map.size()),
                map, valid);
    };
    parallel_for_(Range(0, down * across), work, 4.0 * getNumThreads());
}

} // namespace svmcv
} // namespace cv
