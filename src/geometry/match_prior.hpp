// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The odds that each match is right, before any geometry is known. The sheets are a prior on all
// matches, and no gate: they miss right ones, and keep near misses.

#ifndef OPENCV_SVMCV_MATCH_PRIOR_HPP
#define OPENCV_SVMCV_MATCH_PRIOR_HPP

#include "appearance_prior.hpp"
#include "local_affine.hpp"
#include "weighted_matches.hpp"

namespace cv {
namespace svmcv {

struct RatedMatch
{
    int match;
    int piece;  //!< its owner, or the piece that predicts it best, or NO_PIECE without sheets
    float odds; //!< if it lies on its epipolar line, at a noise of 1
};

class MatchPrior
{
public:
    //! There is a match. Both arguments outlive it.
    MatchPrior(const Matches& matches, const Verdict& sheets);

    //! A bounded sample of the matches that could count.
    WeightedMatches weigh() const;

    //! Appends those of the list whose odds are above `minOdds`.
    void rate(const std::vector<int>& list, float minOdds, std::vector<RatedMatch>& rated) const;

    //! Takes the sheets' pieces of sheet 0 for wrong.
    void forgetDropped() { predictors_.forgetDropped(sheets_.pieces); }

    //! How many right matches the odds expect outside the sheets.
    float expectedMisses() const;

private:
    struct Sample
    {
        explicit Sample(const Array<int>& owner);

        std::vector<int> members, others;
        float rejected;    //!< how many the others stand for
        float missedShare; //!< the odds that one of the others is right
    };

    const Matches& matches_;
    const Verdict& sheets_;
    const Sample sample_;
    LocalAffinePredictors predictors_;
    const AppearancePrior appearance_;
};

//! The listed matches, each with MAX_ODDS.
WeightedMatches weighEqually(const Matches& matches, const Array<int>& owner,
                             const std::vector<int>& list);

} // namespace svmcv
} // namespace cv

#endif
