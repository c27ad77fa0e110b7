// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "transform.hpp"

#include "../base/parallel.hpp"

namespace cv {
namespace svmcv {
namespace {

//! `valid` may be null.
template <typename T>
void mapBlock(const Model& model, const Territory* territory, const PointList& points,
              const Range& block, Point_<T>* mapped, uchar* valid)
{
    Pairs pairs = sourcesOf(model.frame1, points, block), part;
    std::vector<float> scratch;
    if (model.pieces.size() == 1)
        model.pieces[0].forward.apply(pairs, scratch);
    else
    {
        const Buckets rows = sortByPiece(model, territory, pairs.span());
        for (int p = 0; p < static_cast<int>(model.pieces.size()); ++p)
        {
            part.gather(pairs.span(), rows.of(p), rows.sizeOf(p));
            model.pieces[p].forward.apply(part, scratch);
            for (int k = 0; k < part.size(); ++k)
                pairs.set(rows.of(p)[k], part.x()[k], part.y()[k], part.u()[k], part.v()[k]);
        }
    }
    // A copy of the frame can stay in registers.
    const Frame frame = model.frame2;
    const PairSpan all = pairs.span();
    for (int i = 0; i < all.size; ++i)
        mapped[i] = isFinite(points[block.start + i])
                        ? finite<T>(frame.toCaller(all.u[i], all.v[i]))
                        : Point_<T>();
    for (int i = 0; valid && i < all.size; ++i)
        valid[i] = isFinite(points[block.start + i]) &&
                   territory->valid(territory->grid().cellOf(all.x[i], all.y[i]));
}

} // namespace

Pairs sourcesOf(const Frame& frame, const PointList& points, const Range& some)
{
    Pairs sources;
    sources.resize(some.size());
    for (int i = 0; i < some.size(); ++i)
    {
        const Point2d point = points[some.start + i];
        const Point2f source = isFinite(point) ? frame.toWorking(point) : Point2f();
        sources.set(i, source.x, source.y, 0, 0);
    }
    return sources;
}

Buckets sortByPiece(const Model& model, const Territory* territory, const PairSpan& sources)
{
    return Buckets(sources.size, static_cast<int>(model.pieces.size()), [&](int i) {
        return territory ? territory->piece(territory->grid().cellOf(sources.x[i], sources.y[i]))
                         : 0;
    });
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
    forEachBlock(points.size(), [&](const Range& block, int) {
        uchar* flags = valid.empty() ? nullptr : valid.data + block.start;
        if (mapped.depth() == CV_64F)
            mapBlock(model, territory, points, block, mapped.ptr<Point2d>(block.start), flags);
        else
            mapBlock(model, territory, points, block, mapped.ptr<Point2f>(block.start), flags);
    });
}

} // namespace svmcv
} // namespace cv
