// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Finds the geometry of two views: general, planar or a rotation, whichever the matches prove.

#ifndef OPENCV_SVMCV_MODEL_CHOICE_HPP
#define OPENCV_SVMCV_MODEL_CHOICE_HPP

#include "a_contrario.hpp"
#include "map_search.hpp"

namespace cv {
namespace svmcv {

struct Estimate
{
    int kind = GEOMETRY_NONE;
    Hypothesis hypothesis;
    std::vector<Pose> poses;
    float reach = 0; //!< in working units: among few matches, the largest error of an inlier
    Significance significance; //!< measured only where no sheet vouches for the matches
};

//! How far to look.
struct Budget
{
    Effort epipole, plane, pose, general; //!< samples of two, four, five and seven matches
};

//! The matches are undistorted.
Estimate estimateGeometry(const Matches& matches, const Verdict& sheets, WeightedMatches weighted,
                          const Cameras& cameras, const Budget& budget);

} // namespace svmcv
} // namespace cv

#endif
