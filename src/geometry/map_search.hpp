// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Finds and polishes a similarity, an affine map or a homography.

#ifndef OPENCV_SVMCV_MAP_SEARCH_HPP
#define OPENCV_SVMCV_MAP_SEARCH_HPP

#include "noise_ranges.hpp"
#include "ransac.hpp"

namespace cv {
namespace svmcv {

//! The best map of a kind, not yet polished. It may not exist.
Hypothesis findMap(const GeometricModel& model, const WeightedMatches& weighted,
                   const Verdict& sheets, const NoiseRanges& noise, const Effort& effort);

//! For a few matches. Points picked by hand err in both images, and a steep map stretches the
//! errors of image 1.
WeightedMatches weighByStretch(const Matx33f& map, WeightedMatches weighted);

//! Among a few matches it returns the largest error of an inlier, which may be many noise scales
//! where the map stretches. Else it returns 0.
float polishMap(const GeometricModel& model, const WeightedMatches& weighted,
                const NoiseRange& noise, Hypothesis& map);

//! False if the map's inliers lie along a line in either image, and so fix no more than a
//! similarity.
bool spansPlane(const GeometricModel& model, const WeightedMatches& weighted,
                const Hypothesis& map);

} // namespace svmcv
} // namespace cv

#endif
