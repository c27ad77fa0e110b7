// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Decides how far from a view a match is still more likely right than wrong.

#ifndef OPENCV_SVMCV_TOLERANCE_HPP
#define OPENCV_SVMCV_TOLERANCE_HPP

#include "../kernels/kernels.hpp"
#include "robust.hpp"

namespace cv {
namespace svmcv {

struct Matches;
struct View;

//! An anchor's own cell reaches about this far, in squared spacings.
const float CELL_REACH2 = 0.3f;

//! A radius and the noise within it settle after this many estimates of each.
const int RADIUS_STEPS = 4;

//! A mixture of right and wrong matches around a view, as in MLESAC (Torr and Zisserman 2000). At a
//! squared distance of CELL_REACH2 + t squared spacings from the nearest anchor, right matches thin
//! out as (1 + t)^-2, and their error e follows Student's t with 4 degrees of freedom and the
//! squared scale s = noise2 + drift2 t. Wrong ones spread evenly. So the odds that a match is wrong
//! are chance x s (1 + t)^2 (1 + e^2 / 4 s)^3.
struct Tolerance
{
    float noise2, drift2, spacing2;
    float chance; //!< 2 pi x the outlier density around the view, per right match
};

//! The deviation that rounding alone would cause, in image 2.
float leastNoise(const Matches& matches);

//! Tolerance::chance, given the density of wrong matches around a view and the right ones' number.
inline float chanceOf(float wrongDensity, float right)
{
    return 2 * static_cast<float>(CV_PI) * wrongDensity / right;
}

//! The squared error at which the odds are even, `t` squared spacings beyond an anchor's cell.
CV_EXPORTS float squaredRadius(const Tolerance& tolerance, float t);

//! Where a view may accept a match: a source in the box, a target near the homography's prediction.
struct Reach
{
    Box box;
    float radius;
};

Reach reachOf(const View& view);

//! What is known of a view's matches before their errors are looked at.
struct TolerancePrior
{
    float radius2;    //!< the last estimate of squaredRadius() at an anchor
    float minNoise2;  //!< what rounding alone would cause
    float maxNoise2;  //!< beyond it, the matches are scattered, and no surface
    float misplaced2; //!< the largest error that a detector may cause, in either image
    float seen2;      //!< errors beyond it were not counted
    float freedom;    //!< how many matches the view could fit exactly
    float candidates; //!< matches with a source among the anchors
    float targetArea; //!< over which a wrong one may fall
    bool keepsNearMisses;
};

//! The Tolerance::chance at which the odds are even for this error at an anchor.
float chanceAt(float error2, float noise2);

//! The noise of the matches with the least errors, of which `right` are right.
float noise2Among(const ErrorHistogram& errors, float right);

//! Sets the noise and the chance from the errors of the matches among the anchors.
CV_EXPORTS void estimateTolerance(const ErrorHistogram& errors, const TolerancePrior& prior,
                                  Tolerance& tolerance);

} // namespace svmcv
} // namespace cv

#endif
