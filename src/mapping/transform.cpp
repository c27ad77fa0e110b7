// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "transform.hpp"

#include "../base/parallel.hpp"
#include "../base/view.hpp"

namespace cv {
namespace svmcv {
namespace {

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
            const bool sound = isFinite(point);
            const Point2f source = sound ? frame1.toWorking(point) : Point2f();
            x[i] = source.x;
            y[i] = source.y;
            if (!sound)
                lost_.push_back(i);
        }
        for (int i = 0; valid && i < size; ++i)
            valid[i] = territory_->valid(territory_->grid().rowOf(y[i]),
                                         territory_->grid().columnOf(x[i]));
        if (model_.pieces.size() == 1)
            predict(0, pairs_);
        else
            predictByPiece();
        for (int i = 0; i < size; ++i)
            mapped[i] = finite<T>(frame2.toCaller(u[i], v[i]));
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
        model_.pieces[piece].forward.apply(pairs, scratch_);
    }

    void predictByPiece()
    {
        const PairSpan all = pairs_.span();
        for (int i = 0; i < all.size; ++i)
            rows_[territory_->piece(territory_->grid().rowOf(all.y[i]),
                                    territory_->grid().columnOf(all.x[i]))]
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
    std::vector<std::vector<int>> rows_; //!< of the block, for each piece
    std::vector<int> lost_;              //!< the rows that are not finite
    Pairs pairs_, part_;
    std::vector<float> scratch_;
};

} // namespace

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
        for (int start = run.start; start < run.end; start += MATCH_BLOCKS.size)
        {
            const Range block(start, std::min(start + MATCH_BLOCKS.size, run.end));
            uchar* flags = valid.empty() ? nullptr : valid.data + start;
            if (mapped.depth() == CV_64F)
                mapper.map(points, block, mapped.ptr<Point2d>(start), flags);
            else
                mapper.map(points, block, mapped.ptr<Point2f>(start), flags);
        }
    });
}

} // namespace svmcv
} // namespace cv
