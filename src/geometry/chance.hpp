// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The tests against chance. Each gives a significance: -ln of the number of false alarms, that is,
// of how many matrices as good a search would find in matches that are wrong.

#ifndef OPENCV_SVMCV_GEOMETRY_CHANCE_HPP
#define OPENCV_SVMCV_GEOMETRY_CHANCE_HPP

#include "../sheets/pool.hpp"
#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

//! Whether there is an answer at all: the a-contrario test of ORSA (Moisan and Stival, 2004), at
//! the best number of inliers.
class ChanceTest
{
public:
    //! The matches outlive it. If they may be `tracked`, it expects wrong ones near their sources.
    ChanceTest(const Matches& matches, bool tracked);

    //! It is exactly 0 if the matches just fix a map: they prove nothing, and none contradicts it.
    float significanceOf(const GeometricModel& model, const Hypothesis& hypothesis) const;

    //! The bound rises with the number of matches. A handful cannot prove much, and is rarely
    //! offered unless it is right.
    bool passes(const Hypothesis& hypothesis) const;

private:
    bool areCopies(int i, int j, float reach) const;
    float outlierDensity(const GeometricModel& model, const Hypothesis& hypothesis) const;

    const Matches& matches_;
    const PairSpan pairs_;
    const bool tracked_;
    const float strictness_; //!< from 0 for a handful of matches to 1
    const Vec2f pixels_;     //!< of each image
    TrackerPrior tracker_;
    Pairs crossed_; //!< one match's source with another's target
};

//! Whether a general matrix explains more than the dominant plane: the log likelihood ratio of
//! parallax along its epipolar lines against parallax in random directions, less what a search
//! finds by luck. Given the plane, the matrix has `freedom` degrees of freedom.
float significanceOfDepth(const WeightedMatches& matches, const std::vector<float>& parallax2,
                          const Hypothesis& general, int freedom);

} // namespace svmcv
} // namespace cv

#endif
