// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// What the filter takes for granted of detectors and surfaces. Lengths are in working units.

#ifndef OPENCV_SVMCV_ASSUMPTIONS_HPP
#define OPENCV_SVMCV_ASSUMPTIONS_HPP

namespace cv {
namespace svmcv {

//! Points this close are one: a corner that was found at several scales or angles.
const float SAME_POINT = 2.5f;

//! The same with each point's error at its tail, as on the coarse levels of a pyramid.
const float SAME_CORNER = 3 * SAME_POINT;

//! Keypoints closer than this describe mostly the same pixels, and so err together.
const float SAME_PIXELS = 20;

//! No noise is taken to be smaller: the rounding of a float coordinate, with a margin.
const float LEAST_NOISE = 0.001f;

//! No detector has a larger deviation, and none misplaces a keypoint by more than its error.
const float DETECTOR_NOISE = 1.3f;
const float DETECTOR_ERROR = 5;

//! Trackers and sub-pixel detectors have a smaller deviation than this.
const float PRECISE_NOISE = 0.5f;

//! Detectors err grossly or hardly at all. Trackers and dense matchers err nearby, so that at least
//! this share of their matches lie near a surface's coarse view.
const float TRACKED_SHARE = 0.8f;

//! Neither noise nor a coarse view's misfit gives this share of matches an error unlike their
//! neighbours'.
const float MANY_NEAR_MISSES = 0.2f;

//! A surface leaves the map that fits one part of it by up to this share of the distance from
//! there.
const float BENDING = 0.15f;

//! An error within this many deviations is noise, and one beyond that many is not even its tail.
const float NOISE_DEVIATIONS = 3;
const float TAIL_DEVIATIONS = 6;

//! A view reaches no further than this many spacings from an anchor.
const int MAX_REACH = 5;

//! Errors up to this many times a view's radius may be its own, since it drifts off its anchors.
const float DRIFT_RADII = 2.5f;

//! With fewer members, each new match still changes a view much, and near misses look like bends.
constexpr int FEW_MEMBERS = 120;

//! Less than this share of the matches, or of their significance, is a small part.
const float SMALL_SHARE = 0.05f;

//! A raster over an image has up to this many cells.
const int RASTER_CELLS = 1 << 16;

//! The sample sizes that estimate a share or a median to about a tenth, and to a hundredth.
constexpr int SMALL_SAMPLE = 32;
constexpr int LARGE_SAMPLE = 4096;

} // namespace svmcv
} // namespace cv

#endif
