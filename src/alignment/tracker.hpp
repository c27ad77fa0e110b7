// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Aligns the patch around a point of image 1 with image 2.

#ifndef OPENCV_SVMCV_TRACKER_HPP
#define OPENCV_SVMCV_TRACKER_HPP

#include "pyramid.hpp"

namespace cv {
namespace svmcv {

enum class Outcome
{
    UNTESTED,  //!< a patch has no texture, or lies outside its image
    DISAGREES, //!< the patches show different things
    DOUBTFUL,  //!< they are alike, but not enough to move the match
    ALIGNED
};

//! A match and the affine map around it, in the caller's pixels.
struct Track
{
    Point2d source, target;
    Matx22f shape; //!< the derivative of the target by the source
    Outcome outcome = Outcome::UNTESTED;

    // Of an aligned track:
    float correlation = 0;
    float deviation = 0; //!< of the target in its worst direction, in pixels of the coarser image
    Point2f focus;       //!< from the source to the centre of the patch's texture

    //! The same affine map, around another source.
    Track movedTo(const Point2d& place) const
    {
        Track moved = *this;
        moved.source = place;
        moved.target += Point2d(shape * Point2f(place - source));
        moved.focus -= Point2f(place - source);
        return moved;
    }
};

class Tracker
{
public:
    //! Both pyramids have a level. At `coarsest`, 2^coarsest pixels span the error of a match.
    Tracker(const Pyramid& image1, const Pyramid& image2, int coarsest);

    //! Sets the outcome of each track, and the rest only if it is aligned.
    void align(std::vector<Track>& tracks, bool corners) const;

private:
    Track alignAt(const Track& start, int octave) const;
    Track alignOne(const Track& start, bool corners) const;

    const Pyramid &image1_, &image2_;
    int coarsest_;
};

} // namespace svmcv
} // namespace cv

#endif
