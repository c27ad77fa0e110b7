// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "lattice.hpp"

#include "../base/mesh.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The error of interpolation that a lattice aims at, in pixels. cv::remap rounds by as much.
const double MAP_ERROR = 1. / 64;

} // namespace

void Lattice::build(const Model& model, const View& view, const Rect& pixels)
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

void Lattice::evaluate(const Frame& frame, const View& view)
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
    const Matx33f nothing(0, 0, 0, 0, 0, 0, 0, 0, 1);
    ViewSpan span = leanSpan(view);
    span.homography = nothing.val;
    kernels().predict(span, nodes_.x(), nodes_.y(), nodes_.size(), nodes_.u(), nodes_.v(),
                      roomFor(unused_, nodes_.size()));
}

//! Bilinear interpolation errs by an eighth of the second differences along both axes.
double Lattice::worstError() const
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
void Lattice::widen(const float* nodes, std::vector<float>& lines) const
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

} // namespace svmcv
} // namespace cv
