// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Interpolates the bend of a view, for dense maps.

#ifndef OPENCV_SVMCV_LATTICE_HPP
#define OPENCV_SVMCV_LATTICE_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! What a view adds to its homography, over a rectangle of pixels. It is smooth, so it is evaluated
//! on a lattice and interpolated. The homography, which may have a horizon, is left exact.
class Lattice
{
public:
    //! The widest step, in pixels.
    static constexpr int MAX_STEP = 16;

    //! Pixels are counted from `origin`, in the caller's coordinates.
    explicit Lattice(const Point2d& origin) : origin_(origin) {}

    void build(const Model& model, const View& view, const Rect& pixels);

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

    void evaluate(const Frame& frame, const View& view);
    double worstError() const;
    void widen(const float* nodes, std::vector<float>& lines) const;

    Point2d origin_;
    Rect pixels_;
    int step_ = 1, rows_ = 0, columns_ = 0;
    Pairs nodes_;
    std::vector<float> u_, v_, unused_;
};

} // namespace svmcv
} // namespace cv

#endif
