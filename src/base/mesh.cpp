// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "mesh.hpp"

namespace cv {
namespace svmcv {
namespace {

void predict(const View& view, const float* x, const float* y, int size, float* u, float* v,
             std::vector<float>& scratch)
{
    kernels().predict(leanSpan(view), x, y, size, u, v, roomFor(scratch, size));
    for (int i = 0; view.mesh && i < size; ++i)
    {
        const Point2f offset = view.mesh->at(x[i], y[i]);
        u[i] += offset.x;
        v[i] += offset.y;
    }
}

} // namespace

void applyView(const View& view, Pairs& pairs, std::vector<float>& scratch)
{
    predict(view, pairs.x(), pairs.y(), pairs.size(), pairs.u(), pairs.v(), scratch);
}

void measureErrors(const View& view, const PairSpan& pairs, Errors& errors)
{
    float *u = roomFor(errors.u, pairs.size), *v = roomFor(errors.v, pairs.size);
    predict(view, pairs.x, pairs.y, pairs.size, u, v, errors.distance2);
    kernels().subtract(pairs, u, v, roomFor(errors.error2, pairs.size));
}

ViewSpan leanSpan(const View& view)
{
    ViewSpan span = view.span();
    span.size = view.flat ? 0 : span.size;
    return span;
}

View offsetView(float gamma)
{
    View view;
    view.homography = Matx33f(0, 0, 0, 0, 0, 0, 0, 0, 1);
    view.basis = BASIS_GAUSSIAN;
    view.gamma = gamma;
    return view;
}

void listNodes(const Point2f& corner, float step, Size size, Pairs& nodes)
{
    nodes.resize(size.area());
    float *x = nodes.x(), *y = nodes.y();
    for (int row = 0; row < size.height; ++row, x += size.width, y += size.width)
    {
        for (int column = 0; column < size.width; ++column)
            x[column] = corner.x + static_cast<float>(column) * step;
        std::fill_n(y, size.width, corner.y + static_cast<float>(row) * step);
    }
}

} // namespace svmcv
} // namespace cv
