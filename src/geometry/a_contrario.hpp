// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Tells a geometry from chance where no sheet vouches for it.

#ifndef OPENCV_SVMCV_A_CONTRARIO_HPP
#define OPENCV_SVMCV_A_CONTRARIO_HPP

#include "../base/matches.hpp"
#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

struct Significance
{
    float nats = -FLT_MAX; //!< -ln NFA: of how many matrices as good chance would give

    bool suffices(const GeometricModel& model, const Hypothesis& hypothesis, int matches) const;
};

//! As in ORSA (Moisan and Stival, 2004), the best over every number of inliers. It also tries the
//! likelier half of the matches, the likelier half of those, and so on, so their odds must not
//! depend on where they are.
Significance testAgainstChance(const GeometricModel& model, const Hypothesis& hypothesis,
                               const WeightedMatches& weighted, const Matches& matches);

} // namespace svmcv
} // namespace cv

#endif
