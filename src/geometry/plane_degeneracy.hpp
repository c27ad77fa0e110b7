// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Matches on one plane obey a fundamental matrix with any epipole. So a matrix counts only if the
// matches off the dominant plane fix its epipole, as in DEGENSAC (Chum and others, 2005).

#ifndef OPENCV_SVMCV_PLANE_DEGENERACY_HPP
#define OPENCV_SVMCV_PLANE_DEGENERACY_HPP

#include "geometric_model.hpp"

namespace cv {
namespace svmcv {

//! The matches with more parallax than noise, at most `limit` of them.
WeightedMatches selectOffPlane(const WeightedMatches& matches, const std::vector<float>& parallax2,
                               float noise, int limit);

//! Lowers the shares of the matches that may be a window's copy by their piece's prior.
void doubtCopies(WeightedMatches& matches, const std::vector<float>& parallax2);

//! If the epipole rests on doubted pieces, it is that of a repeated pattern. Then this lowers the
//! shares of those pieces, and returns true if that could change the result of a search.
bool discountRepeats(WeightedMatches& matches, const std::vector<float>& parallax2,
                     const Hypothesis& general);

//! The log likelihood ratio of parallax along the matrix's lines against parallax in random
//! directions, less what a search would find by luck and what lenses and detectors feign. Given the
//! plane, the epipole has a `freedom` of 2, or of 1 with ordinary cameras, or of 0 with known ones.
float evidenceOfDepth(const WeightedMatches& matches, const std::vector<float>& parallax2,
                      const Hypothesis& general, int freedom);

} // namespace svmcv
} // namespace cv

#endif
