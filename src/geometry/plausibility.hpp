// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// How likely each match is to be right, before any epipolar line is looked at.

#ifndef OPENCV_SVMCV_PLAUSIBILITY_HPP
#define OPENCV_SVMCV_PLAUSIBILITY_HPP

#include "hints.hpp"
#include "landmarks.hpp"

namespace cv {
namespace svmcv {

//! A bounded sample of the matches that the sheets kept, and one of the rest.
struct Sample
{
    explicit Sample(const Array<int>& owner);

    std::vector<int> members, others;
    float membersPerOther; //!< among all matches
};

struct Rating
{
    int match;
    int piece;  //!< its owner, or else the one that predicts it best
    float odds; //!< times the density of a right match's Sampson error: the odds of being right
    float precision; //!< see Hints::precisionOf
};

class Plausibility
{
public:
    //! The sample must have members. Later calls see the owners that `sheets` has by then.
    Plausibility(const Matches& matches, const Verdict& sheets, const Sample& sample);

    //! Appends the ratings of the listed matches whose odds exceed `minOdds`.
    void rate(const std::vector<int>& list, float minOdds, std::vector<Rating>& ratings) const;

    Landmarks landmarks;

private:
    const Matches& matches_;
    const Array<int>& owner_;
    Hints hints_;
    float loneOdds_;
};

} // namespace svmcv
} // namespace cv

#endif
