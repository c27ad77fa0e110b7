// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The dominant plane, and whether the matches off it fix an epipole.

#ifndef OPENCV_SVMCV_PARALLAX_HPP
#define OPENCV_SVMCV_PARALLAX_HPP

#include "voters.hpp"

namespace cv {
namespace svmcv {

struct Plane
{
    Matx33f homography;

    //! Each voter's squared distance from it, in the measure of Voters::errorsOf.
    std::vector<float> parallax2;
};

//! The homography with most votes, among those that the largest pieces lead to.
Plane findDominantPlane(const Voters& voters, const std::vector<Piece>& pieces);

//! The squared parallax from which on noise cannot explain it.
float leastParallax2(float noise);

//! If most members that are off the plane and on their lines have little credit, the epipole is
//! that of a row of windows, and the others are likely to be windows too. This takes their votes,
//! and tells whether those were enough to swing the search.
bool discountRepeats(Electorate& voters, const Plane& plane, const Matx33d& fundamental,
                     float noise);

//! Whether more voters off the plane lie on their lines than any epipole would gather by chance.
bool fixesEpipole(const Electorate& voters, const Plane& plane, const Matx33d& fundamental,
                  float noise);

} // namespace svmcv
} // namespace cv

#endif
