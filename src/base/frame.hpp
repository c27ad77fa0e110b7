// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_FRAME_HPP
#define OPENCV_SVMCV_FRAME_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! The working coordinates of an image: centred on its points, in units of about a pixel. Every
//! length inside the library is in these units.
struct Frame
{
    Point2d origin;
    double unit = 1; //!< in the caller's coordinates
    Size2f extent;   //!< of the points, wild ones aside

    //! Clamps the result, so that its square and every prediction from it stay finite.
    Point2f toWorking(const Point2d& point) const
    {
        const double limit = 1e9, scale = 1 / unit;
        return Point2f(
            static_cast<float>(std::min(std::max((point.x - origin.x) * scale, -limit), limit)),
            static_cast<float>(std::min(std::max((point.y - origin.y) * scale, -limit), limit)));
    }
    Point2d toCaller(float x, float y) const { return origin + Point2d(x, y) * unit; }
};

//! Points from which an image's extent is estimated. They span 97% of an even spread.
constexpr int FRAME_SAMPLE = 64;

//! From at most FRAME_SAMPLE finite points, which it reorders.
Frame estimateFrame(Point2d* sample, int sampled);

} // namespace svmcv
} // namespace cv

#endif
