// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// From an estimate to a verdict: the matches that it keeps, and their views.

#ifndef OPENCV_SVMCV_GEOMETRY_VERDICT_HPP
#define OPENCV_SVMCV_GEOMETRY_VERDICT_HPP

#include "answer.hpp"
#include "match_prior.hpp"
#include "model_choice.hpp"

namespace cv {
namespace svmcv {

//! Smooth views through scattered matches, which predict only some of them to within their noise.
Piece fitRoughPiece(const PairSpan& members, float noise, const Matches& matches);

//! The views of a homography between undistorted working coordinates.
Piece makeMatrixPiece(const Matx33d& homography, const PairSpan& members, float noise,
                      const Matches& matches, const Cameras& cameras);

//! The most that a working unit of a residual may be in the caller's pixels.
double unitOf(int kind, const Matches& matches);

//! In the caller's pixels: how far a right match may lie from the estimate's matrix.
double automaticThreshold(const Estimate& estimate, const Matches& matches);

//! Each match's residual under the geometry, in the caller's pixels.
std::vector<float> residualsOf(const Matches& matches, const TwoViewGeometry& geometry);

//! For each piece, whether at least half of its matches have a residual within the bound.
std::vector<bool> findObeyingPieces(const Verdict& verdict, const std::vector<float>& residuals,
                                    double bound);

//! Gives the listed matches to a new piece, which is sheet 1.
void addFirstSheet(Piece piece, const Estimate& estimate, const std::vector<int>& members,
                   Verdict& verdict);

//! One sheet, whose views are the estimate's map and whose matches are its inliers.
//! `straight` are the matches without their lens distortion.
Verdict keepMapInliers(const Matches& matches, const Matches& straight, const Settings& settings,
                       const Estimate& estimate, const TwoViewGeometry& geometry);

//! Keeps the strongest of the sheets that own matches, or all if `maxSheets` is 0.
void limitSheets(int maxSheets, Verdict& verdict);

//! No piece, and no match kept.
Verdict rejectAll(const Matches& matches);

} // namespace svmcv
} // namespace cv

#endif
