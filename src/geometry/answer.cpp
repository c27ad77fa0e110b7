// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "answer.hpp"

#include "epipolar.hpp"

namespace cv {
namespace svmcv {

void measureResiduals(const PairSpan& pairs, const TwoViewGeometry& geometry, const Frame& frame1,
                      const Frame& frame2, float* residuals)
{
    measureSampsonErrors(pairs, Mat(geometry.matrix), frame1, frame2, residuals);
}

TwoViewGeometry invertGeometry(TwoViewGeometry geometry)
{
    geometry.matrix = geometry.matrix.t();
    return geometry;
}

} // namespace svmcv
} // namespace cv
