// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Finds the geometry of two views: general, planar or a rotation, whichever the matches prove.

#ifndef OPENCV_SVMCV_MODEL_CHOICE_HPP
#define OPENCV_SVMCV_MODEL_CHOICE_HPP

#include "estimator.hpp"

namespace cv {
namespace svmcv {

//! How far to look.
struct Budget
{
    Effort epipole, plane, pose, general; //!< samples of two, four, five and seven matches
};

//! The estimator is that of the matches, which are undistorted.
Estimate estimateGeometry(Estimator& estimator, const Matches& matches, const Cameras& cameras,
                          const Budget& budget);

// Matches on one plane obey a fundamental matrix with any epipole, so only those off the dominant
// plane tell of depth, as in DEGENSAC (Chum and others, 2005). Lenses, repeated structure, movers
// and bending take matches off a plane too.

//! In pixels: half of the matches of a compact thing lie this near its middle.
const float COMPACT_RADIUS = 130;

//! Each match's squared distance from a plane, comparable to its Sampson error times its precision.
std::vector<float> measureParallax(const WeightedMatches& matches, const Matx33d& plane);

//! The same, from the plane as seen through a lens of unknown radial distortion, whose axis is that
//! of the cameras.
std::vector<float> measureParallaxThroughLens(const WeightedMatches& matches,
                                              const Hypothesis& plane, const Matx33d& camera1,
                                              const Matx33d& camera2);

//! Windows that are matched to their copies form pieces as smooth as true ones, far off the plane.
//! This down-weights them. `onPlane` lists the plane's matches.
void discountCopies(WeightedMatches& matches, const std::vector<float>& parallax2,
                    const std::vector<int>& onPlane);

//! If the plane leads a third of the lone inliers' targets back to a source among `all` matches,
//! they have their true partners there, and are repeats. This then gives them no weight.
void discountRepeats(WeightedMatches& matches, const std::vector<float>& parallax2,
                     const Matx33f& toImage1, const Hypothesis& general, const PairSpan& all);

//! Before a still camera, one mover looks like depth before a distant background. So this gives
//! no weight to the compact pieces off the plane, unless they obey the matrix at varied depths.
void discountMovers(WeightedMatches& matches, const std::vector<float>& parallax2,
                    const Hypothesis& general);

//! The median error of the piece that supports a matrix most, or 0 without sheets.
float medianError(const WeightedMatches& matches, const GeometricModel& model,
                  const Hypothesis& hypothesis);

//! Whether the errors of that piece are large and not far below the scene's parallax, and all
//! errors near the lines are smooth. A matrix may cut such a band out of a surface that deforms.
bool bends(const WeightedMatches& matches, Hypothesis plane, const Hypothesis& general);

} // namespace svmcv
} // namespace cv

#endif
