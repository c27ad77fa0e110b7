// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// A track, and the alignment of its patch at one scale.

#ifndef OPENCV_SVMCV_PATCH_ALIGNMENT_HPP
#define OPENCV_SVMCV_PATCH_ALIGNMENT_HPP

#include "../base/numeric.hpp"
#include "pyramid.hpp"

namespace cv {
namespace svmcv {

//! What the pixels say of a match, from the least to the most favourable test.
enum class Outcome
{
    UNTESTED,  //!< a patch has no texture, or lies outside its image
    DISAGREES, //!< the patches show different things
    SIMILAR,   //!< they are alike, but not enough to move the match
    ALIGNED
};

//! A match and the affine map around it, in the caller's pixels.
struct Track
{
    Point2d source, target;
    Matx22f shape; //!< the derivative of the target by the source
    int piece = 0; //!< of the match, or of the one from which a corner was reached
    Outcome outcome = Outcome::UNTESTED;

    // Of an aligned track:
    float correlation = 0;
    float deviation = 0; //!< of its error in the worst direction, in the coarser image
    Matx22f covariance;  //!< of the target, with the errors that its neighbours share
    Point2f focus;       //!< from the source to the centre of the patch's texture

    bool aligned() const { return outcome == Outcome::ALIGNED; }

    //! Pixels of image 2 for each one of image 1.
    float scale() const
    {
        return std::sqrt(std::abs(shape(0, 0) * shape(1, 1) - shape(0, 1) * shape(1, 0)));
    }

    //! The same affine map, around another source.
    Track movedTo(const Point2d& place) const
    {
        const Point2f step = place - source;
        Track moved = *this;
        moved.source = place;
        moved.target += Point2d(shape * step);
        moved.focus -= step;
        return moved;
    }
};

//! The median of a measure of the aligned tracks, of which there is at least one.
template <typename Measure>
float medianOfAligned(const std::vector<Track>& tracks, const Measure& measure)
{
    std::vector<float> values;
    for (const Track& track : tracks)
        if (track.aligned())
            values.push_back(measure(track));
    return median(std::move(values));
}

//! Samples lie 2^octave pixels apart in the coarser image. The result has an outcome, and is
//! otherwise `start` unless it is aligned. Both pyramids have a level.
Track alignPatch(const PatchKernels& kernel, const Pyramid& image1, const Pyramid& image2,
                 const Track& start, int octave);

} // namespace svmcv
} // namespace cv

#endif
