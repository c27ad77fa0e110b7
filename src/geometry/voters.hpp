// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The matches that decide on the epipolar geometry.

#ifndef OPENCV_SVMCV_VOTERS_HPP
#define OPENCV_SVMCV_VOTERS_HPP

#include "plausibility.hpp"

namespace cv {
namespace svmcv {

//! In working units: the scale of the Sampson errors of ordinary detectors, until it is measured.
const float USUAL_NOISE = 0.7f;

struct Voters
{
    Pairs pairs;
    std::vector<float> weight;    //!< what a match on its line adds to the log likelihood
    std::vector<float> precision; //!< see Hints::precisionOf
    std::vector<int> owner;       //!< its piece, or NO_PIECE

    int size() const { return pairs.size(); }
    VoteSpan span() const { return {pairs.span(), weight.data(), precision.data()}; }

    //! At most `limit` voters that vote as these would if they had the given weights. The light
    //! ones are thinned out, and the rest of them made heavier.
    Voters delegates(const std::vector<float>& weights, int limit) const;

    //! Squared Sampson errors, times the precision.
    std::vector<float> errorsOf(const Matx33d& fundamental) const;
};

//! The sample's members, and those of its other matches that are plausible.
struct Electorate : Voters
{
    Electorate(const Matches& matches, const Array<int>& owners, const Sample& sample,
               const Plausibility& plausibility);

    std::vector<float> odds;  //!< see Rating
    std::vector<float> share; //!< of a vote: less for copies, and for pieces of little credit
};

} // namespace svmcv
} // namespace cv

#endif
