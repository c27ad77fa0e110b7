// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Aligns many tracks, each at the scale that suits it, and finds further ones around them.

#ifndef OPENCV_SVMCV_TRACKER_HPP
#define OPENCV_SVMCV_TRACKER_HPP

#include "patch_alignment.hpp"

namespace cv {
namespace svmcv {

//! In samples. Patches this close show much the same, so it is the least side of a cell, and the
//! most that a match is moved: if its patch lies further off, it was wrong.
const float HALF_PATCH = PATCH_SIDE / 2.f;

//! Two results within this many samples are the same maximum of the correlation.
const float NEAR = 1.5f;

class Tracker
{
public:
    //! Both pyramids have a level. Tracks start within a few times `unit` pixels of the truth.
    Tracker(const Pyramid& image1, const Pyramid& image2, double unit);

    //! The pixels between the samples of the first patch that is tried.
    float pitch() const { return static_cast<float>(1 << octave_); }
    Size size1() const { return image1_.size(); }

    //! Each sets the outcome of every track, and the rest only if it is aligned. A match may start
    //! several pixels off, and a corner about one.
    void alignMatches(std::vector<Track>& tracks) const;
    void alignCorners(std::vector<Track>& tracks) const;

    //! The distance between the targets of two tracks of one source, in steps of pitch().
    float gapBetween(const Track& a, const Track& b) const;

private:
    Track alignAt(const Track& start, int octave) const;
    Track alignMatch(const Track& start) const;
    Track alignCorner(const Track& start) const;
    Track sharpen(Track track) const;

    const PatchKernels& kernel_;
    const Pyramid &image1_, &image2_;
    int octave_ = 0;
};

//! Spreads from the aligned matches, of which there is at least one, and returns the corners that
//! it finds. Matches that their aligned neighbours do not confirm get another try.
std::vector<Track> propagate(const Tracker& tracker, std::vector<Track>& matches);

} // namespace svmcv
} // namespace cv

#endif
