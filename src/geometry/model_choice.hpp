// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Finds the geometry of two views: general, planar or a rotation, whichever the matches prove.

#ifndef OPENCV_SVMCV_MODEL_CHOICE_HPP
#define OPENCV_SVMCV_MODEL_CHOICE_HPP

#include "../base/verdict.hpp"
#include "a_contrario.hpp"
#include "ransac.hpp"

namespace cv {
namespace svmcv {

struct Estimate
{
    int kind = GEOMETRY_NONE;
    Hypothesis hypothesis;
    std::vector<Pose> poses;
    Significance significance; //!< measured only where no sheet vouches for the matches
};

//! How far to look.
struct Budget
{
    Effort epipole, plane, pose, general; //!< samples of two, four, five and seven matches
};

//! The noise that right matches may have: a sharp range in which hypotheses compete, and a wide one
//! in which the winner is polished. With a wide one, wrong matrices win by taking in near misses.
struct NoiseRanges
{
    NoiseRanges(const Matches& matches, const Verdict& sheets, const WeightedMatches& weighted);

    NoiseRange search, polish;
};

//! The best map of a kind, not yet polished. It may not exist.
Hypothesis findMap(const GeometricModel& model, const WeightedMatches& weighted,
                   const Verdict& sheets, const NoiseRanges& noise, const Effort& effort);

//! The matches are undistorted.
Estimate estimateGeometry(const Matches& matches, const Verdict& sheets, WeightedMatches weighted,
                          const Cameras& cameras, const Budget& budget);

} // namespace svmcv
} // namespace cv

#endif
