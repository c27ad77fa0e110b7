// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Tracks: the alignment of one patch at one scale, and of many at the scales that suit them.

#ifndef OPENCV_SVMCV_TRACKER_HPP
#define OPENCV_SVMCV_TRACKER_HPP

#include "../base/assumptions.hpp"
#include "../base/grid.hpp"
#include "pyramid.hpp"

namespace cv {
namespace svmcv {

//! In samples. Patches this close show much the same, so it is the least side of a cell, and the
//! most that a match is moved: if its patch lies further off, it was wrong.
const float HALF_PATCH = PATCH_SIDE / 2.f;

//! Two results within this many samples are the same maximum of the correlation.
const float NEAR = 1.5f;

//! What no patch can tell, in samples: the errors of the lens, and of a surface that is not flat.
const float MIN_DEVIATION = 0.1f;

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
    bool refuted() const { return outcome != Outcome::UNTESTED && !aligned(); }

    //! Pixels of image 2 for each one of image 1.
    float scale() const { return std::sqrt(std::abs(static_cast<float>(determinant(shape)))); }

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

//! Of a symmetric matrix.
inline float largestEigenvalue(const Matx22f& a)
{
    return (a(0, 0) + a(1, 1)) / 2 + std::sqrt(square(a(0, 0) - a(1, 1)) / 4 + square(a(0, 1)));
}

//! The unit vector along which a covariance is largest.
inline Vec2f vaguestAxis(const Matx22f& covariance)
{
    const float angle = std::atan2(2 * covariance(0, 1), covariance(0, 0) - covariance(1, 1)) / 2;
    return Vec2f(std::cos(angle), std::sin(angle));
}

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
Track alignPatch(const Pyramid& image1, const Pyramid& image2, const Track& start, int octave);

//! Square cells over image 1. Each holds its most precise track, or one that is not aligned.
class TrackGrid : public Grid
{
public:
    //! The cells are at least `side` pixels wide.
    TrackGrid(const Size2f& image, float side);

    const Track& operator[](int cell) const { return tracks_[cell]; }

    void offer(int cell, const Track& aligned)
    {
        if (!tracks_[cell].aligned() || aligned.deviation < tracks_[cell].deviation)
            tracks_[cell] = aligned;
    }

private:
    std::vector<Track> tracks_;
};

struct Tracking
{
    bool confirmed; //!< enough matches have aligned
    float pitch;    //!< the pixels between the samples of the first patch that is tried
    std::vector<Track> corners;
};

//! Aligns the matches, which start within a few times `unit` pixels of the truth. If enough do, it
//! spreads from them to further corners, and gives another try to those that their neighbours miss.
Tracking trackMatches(const Pyramid& image1, const Pyramid& image2, double unit,
                      std::vector<Track>& matches);

} // namespace svmcv
} // namespace cv

#endif
