// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_HOMOGRAPHY_HPP
#define OPENCV_SVMCV_HOMOGRAPHY_HPP

#include "pairs.hpp"

namespace cv {
namespace svmcv {

//! The perspective of an ordinary pair of photographs: the scale changes by half across one.
const float USUAL_PERSPECTIVE = 5e-4f;

//! No prior to speak of. Near its horizon a homography squeezes one direction without limit, so no
//! fit under this one counts as collapsed unless it is singular.
const float ANY_PERSPECTIVE = 1;

//! Fits a homography by weighted least squares, with a denominator of 1 amid the matches. It has
//! as much perspective as the matches prove: `perspective` is the change of the denominator per
//! unit of length that would be no surprise, and 0 gives an affine map. False if the fit has
//! collapsed.
bool fitHomography(const PairSpan& pairs, const float* weights, float perspective,
                   Matx33f& homography);

//! The inverse, with a denominator of 1 at the image of `point`.
Matx33f invertHomography(const Matx33f& homography, const Point2f& point);

inline Point2f project(const Matx33f& h, const Point2f& p)
{
    return Point2f(h(0, 0) * p.x + h(0, 1) * p.y + h(0, 2),
                   h(1, 0) * p.x + h(1, 1) * p.y + h(1, 2)) *
           (1 / (h(2, 0) * p.x + h(2, 1) * p.y + h(2, 2)));
}

//! By how much it multiplies areas around a point.
float squaredScaleAt(const Matx33f& homography, const Point2f& point);

//! The derivative at a point.
Matx22f jacobian(const Matx33f& homography, const Point2f& point);

//! Well above the kernels' floor, so that the map also holds some way beyond the matches.
const double CLEAR_DENOMINATOR = 0.1;

//! Relative to 1 amid the matches. A float resolves a smaller one to less than three digits.
const double RESOLVED_DENOMINATOR = 1e-4;

//! The least denominator at a source, or 1 if that is less. Sources on the horizon or beyond it do
//! not count, since no scale maps them.
inline double leastDenominator(const Matx33d& h, const PairSpan& pairs)
{
    double least = 1;
    for (int i = 0; i < pairs.size; ++i)
    {
        const double w = h(2, 0) * pairs.x[i] + h(2, 1) * pairs.y[i] + h(2, 2);
        least = std::min(least, w > RESOLVED_DENOMINATOR ? w : 1);
    }
    return least;
}

//! The same homography, scaled up if its denominator is under CLEAR_DENOMINATOR at a source.
inline Matx33d clearOfHorizon(const Matx33d& h, const PairSpan& pairs)
{
    return h * std::max(CLEAR_DENOMINATOR / leastDenominator(h, pairs), 1.0);
}

} // namespace svmcv
} // namespace cv

#endif
